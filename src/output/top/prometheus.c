#include "output/top/prometheus.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "model/definition.h"
#include "output/prometheus/labels.h"

#define OTHER_FAMILY "warpmeter_value"
#define STATE_FAMILY "warpmeter_metric_state"
#define TIME_FAMILY "warpmeter_refresh_timestamp_seconds"

/* Up to where further labels may follow. */
static void begin_series(FILE *out, const char *family, const struct wm_sampler *sampler)
{
    if (sampler->timeline.gpu == WM_WHOLE_SOC)
        fprintf(out, "%s{gpu=\"soc\"", family);
    else
        fprintf(out, "%s{gpu=\"%d\"", family, sampler->timeline.gpu);
    wm_prometheus_label(out, "device", sampler->device);
    const char *uuid = sampler->uuid;
    if (strlen(uuid) == sizeof(sampler->uuid) - 1)
        fprintf(out, ",uuid=\"GPU-%.8s-%.4s-%.4s-%.4s-%s\"", uuid, uuid + 8, uuid + 12, uuid + 16,
                uuid + 20);
}

/* Only a portable name is sure to make a name that Prometheus's rules allow. NULL for others. */
static const struct wm_definition *portable_of(const struct wm_live_row *row)
{
    const struct wm_definition *definition = wm_definition_find(row->metric->request);
    return definition && definition->portable && !row->metric->named ? definition : NULL;
}

static char *family_of(const struct wm_live_row *row)
{
    if (!portable_of(row))
        return wm_strdup(OTHER_FAMILY);
    const char *name = row->metric->request;
    bool lacks_bytes = strcmp(row->unit, "B/s") == 0 && !wm_ends_with(name, "_bytes");
    return wm_format("warpmeter_%s%s", name,
                     strcmp(row->unit, "%") == 0         ? "_percent"
                     : strcmp(row->unit, "cycle/s") == 0 ? "_hertz"
                     : lacks_bytes                       ? "_bytes_per_second"
                     : wm_ends_with(row->unit, "/s")     ? "_per_second"
                                                         : "");
}

static void print_family(FILE *out, const struct wm_view *view, const char *family)
{
    for (size_t i = 0; i < view->panel_count; i++) {
        const struct wm_live_panel *panel = &view->panels[i];
        for (const struct wm_live_row *row = panel->rows; row < panel->rows + panel->row_count;
             row++) {
            char *own = family_of(row);
            if (wm_has_number(row->value.state) && strcmp(own, family) == 0) {
                begin_series(out, family, panel->sampler);
                if (!portable_of(row)) {
                    wm_prometheus_label(out, "metric", row->metric->request);
                    wm_prometheus_label(out, "unit", row->unit);
                }
                fprintf(out, "} %.12g\n", row->value.number);
            }
            free(own);
        }
    }
}

/* A family's series must stand together, whichever devices they are of. */
static void print_values(FILE *out, const struct wm_view *view)
{
    struct wm_strings printed = {0};
    for (size_t i = 0; i < view->panel_count; i++) {
        for (size_t n = 0; n < view->panels[i].row_count; n++) {
            const struct wm_live_row *row = &view->panels[i].rows[n];
            char *family = family_of(row);
            if (wm_has_number(row->value.state) && wm_strings_find(&printed, family) < 0) {
                wm_strings_add(&printed, family);
                wm_prometheus_head(out, family,
                                   portable_of(row) ? portable_of(row)->about
                                                    : "a metric that has no portable name");
                print_family(out, view, family);
            }
            free(family);
        }
    }
    wm_strings_clear(&printed);
}

static void print_states(FILE *out, const struct wm_view *view)
{
    wm_prometheus_head(out, STATE_FAMILY, "1, with each metric's state and the reason for it");
    for (size_t i = 0; i < view->panel_count; i++) {
        const struct wm_live_panel *panel = &view->panels[i];
        for (const struct wm_live_row *row = panel->rows; row < panel->rows + panel->row_count;
             row++) {
            const struct wm_problem *problem = row->value.problem;
            begin_series(out, STATE_FAMILY, panel->sampler);
            wm_prometheus_label(out, "metric", row->metric->request);
            wm_prometheus_label(out, "state", wm_state_name(row->value.state));
            wm_prometheus_label(out, "reason", problem ? wm_reason_name(problem->reason) : "");
            fputs("} 1\n", out);
        }
    }
}

/* Gives 0 or an errno. */
static int write_new_file(const char *path, const struct wm_view *view)
{
    /* One that a killed process with our number left behind. */
    unlink(path);
    FILE *out = fopen(path, "wxe");
    if (!out)
        return errno;
    print_values(out, view);
    print_states(out, view);
    wm_prometheus_head(out, TIME_FAMILY, "when this file was written");
    fprintf(out, TIME_FAMILY " %.3f\n", (double)wm_real_time() / WM_SECOND);
    int failure = fflush(out) != 0 || ferror(out) ? (errno ? errno : EIO) : 0;
    return fclose(out) != 0 && !failure ? errno : failure;
}

bool wm_prometheus_write(const char *path, const struct wm_view *view, struct wm_problem *error)
{
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return wm_fail(error, WM_BAD_FILE, "%s is not a plain file, so it cannot be replaced",
                       path);
    /* The collector reads only names that end in .prom. */
    char *temporary = wm_format("%s.%d.tmp", path, getpid());
    int failure = write_new_file(temporary, view);
    if (!failure && rename(temporary, path) != 0)
        failure = errno;
    if (failure) {
        unlink(temporary);
        unlink(path);
        wm_fail(error, WM_BAD_FILE, "cannot write %s: %s", path, strerror(failure));
    }
    free(temporary);
    return !failure;
}
