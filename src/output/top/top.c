#include "output/top/top.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "output/top/plain.h"
#include "output/top/prometheus.h"
#include "output/top/screen.h"

/* A signal may reach a sampler's thread, and then interrupts no wait of ours. */
#define LONGEST_WAIT (100 * WM_MILLISECOND)
/* How long the first refresh waits for a sampler that is slow to start. */
#define WARM_UP (3 * WM_SECOND)

struct top {
    const struct wm_top_options *options;
    struct wm_view view;
    /* NULL for plain lines. */
    struct wm_screen *screen;
    struct wm_strings told;
    uint64_t poll_ns;
    bool incomplete;
    struct wm_problem *error;
};

static volatile sig_atomic_t ended;

static void end(int number)
{
    (void)number;
    ended = true;
}

static void catch_signals(void)
{
    static const int endings[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < WM_COUNT_OF(endings); i++) {
        struct sigaction before;
        sigaction(endings[i], NULL, &before);
        /* Under nohup, an exporter outlives its terminal. */
        if (endings[i] != SIGHUP || before.sa_handler != SIG_IGN)
            sigaction(endings[i], &(struct sigaction){.sa_handler = end}, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* Waits for a key, or for standard output to take these events. It ends the run if that is gone. */
static bool await(const struct top *top, short output_events, uint64_t time)
{
    struct pollfd files[] = {{STDOUT_FILENO, output_events, 0},
                             {top->screen && isatty(STDIN_FILENO) ? STDIN_FILENO : -1, POLLIN, 0}};
    ppoll(files, WM_COUNT_OF(files), &(struct timespec){.tv_nsec = (long)MIN(time, LONGEST_WAIT)},
          NULL);
    if (files[0].revents & (POLLERR | POLLHUP | POLLNVAL))
        ended = true;
    return files[0].revents & output_events;
}

/* Never blocks, so that a reader that has stopped reading cannot keep us from ending. */
static void print_plain(struct top *top)
{
    wm_plain_explain(stderr, &top->view, &top->told);
    char *lines = wm_plain_lines(&top->view);
    for (const char *rest = lines; *rest && !ended;) {
        if (!await(top, POLLOUT, LONGEST_WAIT))
            continue;
        ssize_t written = write(STDOUT_FILENO, rest, MIN(strlen(rest), PIPE_BUF));
        if (written >= 0) {
            rest += written;
        } else if (errno != EINTR && errno != EAGAIN) {
            if (errno != EPIPE)
                wm_fail(top->error, WM_SYSTEM_ERROR, "cannot write the output: %s",
                        strerror(errno));
            ended = true;
        }
    }
    free(lines);
}

static void refresh_all(struct top *top)
{
    struct wm_view *view = &top->view;
    for (struct wm_live_panel *panel = view->panels; panel < view->panels + view->panel_count;
         panel++) {
        wm_live_panel_refresh(panel);
        for (size_t i = 0; i < panel->row_count; i++)
            top->incomplete |= panel->rows[i].value.problem != NULL;
    }
    /* A full disk may pass, so the view goes on. */
    struct wm_problem problem = {0};
    if (top->options->prometheus &&
        !wm_prometheus_write(top->options->prometheus, view, &problem)) {
        wm_view_add_finding(view, &problem);
        top->incomplete = true;
    }
    wm_problem_clear(&problem);
    if (top->screen)
        wm_screen_draw(top->screen, view);
    else
        print_plain(top);
}

static bool all_have_started(const struct wm_view *view)
{
    for (size_t i = 0; i < view->panel_count; i++)
        if (!view->panels[i].heard_at)
            return false;
    return true;
}

static void watch(struct top *top)
{
    const struct wm_top_options *options = top->options;
    uint64_t interval = top->view.interval_ns, start = wm_now();
    uint64_t stop = options->duration_ns ? start + options->duration_ns : UINT64_MAX;
    uint64_t left = options->refreshes;
    for (uint64_t due = MIN(start + interval, stop); !ended && left;) {
        uint64_t now = wm_now();
        await(top, 0, due > now ? MIN(due - now, top->poll_ns) : 0);
        if (top->screen && !wm_screen_react(top->screen, &top->view))
            return;
        wm_view_poll(&top->view);
        now = wm_now();
        if (now < due || ended)
            continue;
        if (!all_have_started(&top->view) && now < start + interval + WARM_UP) {
            due = now + top->poll_ns;
            continue;
        }
        refresh_all(top);
        left--;
        if (now >= stop)
            return;
        due = MIN((now < due + interval / 2 ? due : now) + interval, stop);
    }
}

bool wm_top_run(struct wm_samplers *samplers, const struct wm_top_options *options,
                bool *incomplete, struct wm_problem *error)
{
    struct top top = {.options = options, .poll_ns = LONGEST_WAIT, .error = error};
    catch_signals();
    wm_view_open(&top.view, samplers, options->interval_ns);
    for (size_t i = 0; i < samplers->count; i++)
        top.poll_ns = MIN(top.poll_ns, samplers->items[i]->poll_ns);

    if (!options->prometheus || wm_prometheus_write(options->prometheus, &top.view, error)) {
        top.screen = wm_screen_open();
        if (top.screen)
            wm_screen_draw(top.screen, &top.view);
        watch(&top);
        wm_screen_close(top.screen);
        for (size_t i = 0; i < top.view.panel_count; i++)
            wm_live_panel_stop(&top.view.panels[i]);
        if (options->prometheus)
            wm_prometheus_write(options->prometheus, &top.view, error);
    }
    *incomplete = top.incomplete;
    wm_strings_clear(&top.told);
    wm_view_close(&top.view);
    return !error->reason;
}
