#include "output/top/screen.h"

#include <curses.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/param.h>
#include <term.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "output/top/page.h"

enum {
    /* With fewer lines, the values need them all. */
    LINES_FOR_FOOTER = 5
};

struct wm_screen {
    SCREEN *terminal;
    FILE *out;
    FILE *in;
    /* The page's first line that is shown. */
    int first;
};

static bool can_place_cursor(void)
{
    if (setupterm(NULL, STDOUT_FILENO, &(int){0}) != OK)
        return false;
    bool can = cursor_address;
    del_curterm(cur_term);
    return can;
}

struct wm_screen *wm_screen_open(void)
{
    if (!isatty(STDOUT_FILENO) || !can_place_cursor())
        return NULL;
    /* Our text is UTF-8 whatever the locale says, which sudo and containers often drop. */
    setlocale(LC_CTYPE, "C.UTF-8");
    struct wm_screen *screen = wm_alloc(1, sizeof(*screen));
    /* A stream of its own, so that a terminal that hangs up is no error of standard output. */
    screen->out = fdopen(dup(STDOUT_FILENO), "w");
    screen->in = isatty(STDIN_FILENO) ? stdin : freopen("/dev/null", "r", stdin);
    if (screen->out && screen->in)
        screen->terminal = newterm(NULL, screen->out, screen->in);
    if (!screen->terminal) {
        wm_screen_close(screen);
        return NULL;
    }
    cbreak();
    noecho();
    nodelay(stdscr, true);
    keypad(stdscr, true);
    set_escdelay(25);
    curs_set(0);
    return screen;
}

static void put_line(int row, const char *text, attr_t attributes)
{
    char *fitted = wm_text_fit(text, (size_t)COLS);
    attrset((int)attributes);
    mvaddstr(row, 0, fitted);
    free(fitted);
}

static int page_height(void)
{
    return LINES >= LINES_FOR_FOOTER ? LINES - 1 : LINES;
}

void wm_screen_draw(struct wm_screen *screen, const struct wm_view *view)
{
    struct wm_screenful page;
    wm_page_write(&page, view, (size_t)COLS);
    int count = (int)page.count, height = page_height();
    screen->first = MAX(0, MIN(screen->first, count - height));
    int shown = MIN(height, count - screen->first);
    erase();
    for (int row = 0; row < shown; row++) {
        const struct wm_page_line *line = &page.items[screen->first + row];
        put_line(row, line->text, line->is_heading ? A_BOLD : A_NORMAL);
    }
    char *position = wm_format("; lines %d-%d of %d, arrows scroll", screen->first + 1,
                               screen->first + shown, count);
    char *footer = wm_format("q quits; every %s%s",
                             wm_format_quantity((double)view->interval_ns / 1e9, "s").text,
                             shown < count ? position : "");
    if (height < LINES)
        put_line(LINES - 1, footer, A_REVERSE);
    refresh();
    free(footer);
    free(position);
    wm_page_clear(&page);
}

bool wm_screen_react(struct wm_screen *screen, const struct wm_view *view)
{
    for (int key; (key = getch()) != ERR;) {
        if (key == 'q' || key == 'Q')
            return false;
        screen->first += key == KEY_DOWN || key == 'j'    ? 1
                         : key == KEY_UP || key == 'k'    ? -1
                         : key == KEY_NPAGE || key == ' ' ? page_height()
                         : key == KEY_PPAGE               ? -page_height()
                                                          : 0;
        /* Control-L, as everywhere. */
        if (key == '\f')
            clear();
        wm_screen_draw(screen, view);
    }
    return true;
}

void wm_screen_close(struct wm_screen *screen)
{
    if (!screen)
        return;
    if (screen->terminal) {
        endwin();
        delscreen(screen->terminal);
    }
    if (screen->out)
        fclose(screen->out);
    free(screen);
}
