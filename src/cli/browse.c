#include "cli/browse.h"

#include <strings.h>

#include "base/text.h"
#include "platform/board.h"

bool wm_read_mode(const struct wm_command *command, const char *text, enum wm_mode *mode)
{
    for (int each = WM_MODE_KERNEL; text && each <= WM_MODE_SAMPLE; each++) {
        if (strcasecmp(text, wm_mode_name((enum wm_mode)each)) == 0) {
            *mode = (enum wm_mode)each;
            return true;
        }
    }
    if (text)
        wm_usage_error(command, "--mode is kernel or sample, not '%s'", text);
    return !text;
}

struct wm_catalog *wm_browse(const char *chip, enum wm_mode mode, struct wm_problem *error)
{
    struct wm_catalog *catalog = wm_catalog_browse(chip, mode, error);
    struct wm_board board;
    if (catalog || chip || !wm_board_identify(&board) || !*board.chip)
        return catalog;
    wm_problem_clear(error);
    return wm_catalog_browse(board.chip, mode, error);
}

json_t *wm_json_strings(const struct wm_strings *strings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < strings->count; i++)
        json_array_append_new(array, wm_json_text(strings->items[i]));
    return array;
}

void wm_print_answer(json_t *answer)
{
    /* As ASCII, so that pasted control characters stay text in a terminal. */
    json_dumpf(answer, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    putchar('\n');
    json_decref(answer);
}
