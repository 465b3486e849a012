/* Times are written from their nanoseconds, since a double would round a raw one. */
#include "output/common/timelines.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/units.h"

struct point_writer {
    FILE *out;
    const struct wm_track *track;
    size_t series;
    bool any;
};

static json_t *number_or_null(double number)
{
    return !isfinite(number)     ? json_null()
           : wm_is_whole(number) ? json_integer((json_int_t)number)
                                 : json_real(number);
}

/* Leaves the object open for more members. */
static void dump_members(FILE *out, json_t *object)
{
    fputc('{', out);
    json_dumpf(object, out, JSON_REAL_PRECISION(15) | JSON_EMBED);
    json_decref(object);
}

static void write_time(FILE *out, const char *before, const struct wm_track *track, int64_t time_ns)
{
    fprintf(out, "%s%s", before,
            time_ns == WM_NO_ORIGIN
                ? "null"
                : wm_format_seconds(time_ns - track->origins[track->origin]).text);
}

static void write_timeline(FILE *out, const struct wm_report *report, const struct wm_track *track)
{
    const struct wm_timeline *timeline = track->timeline;
    const struct wm_outline *outline = &track->outline;
    dump_members(
        out,
        json_pack("{sI so so so so sf ss sb sI sI sI}", "id", (json_int_t)track->id, "from",
                  wm_json_text(wm_track_source(report, track)), "source",
                  wm_json_text(timeline->source), "gpu",
                  timeline->gpu == WM_WHOLE_SOC ? json_null() : json_integer(timeline->gpu),
                  "launch", timeline->launch ? json_integer(timeline->launch) : json_null(),
                  "interval", (double)timeline->interval_ns / 1e9, "origin",
                  wm_origin_name(track->origin), "filtered", track->filtered, "samples",
                  (json_int_t)outline->samples, "removed", (json_int_t)track->samples[WM_OTHER],
                  "set_apart", (json_int_t)track->samples[WM_STRADDLING]));
    for (enum wm_origin origin = 0; origin < WM_ORIGIN_COUNT; origin++) {
        fprintf(out, "%s\"%s\"", origin ? ", " : ", \"offsets\": {", wm_origin_name(origin));
        write_time(out, ": ", track, track->origins[origin]);
    }
    write_time(out, "}, \"start\": ", track, outline->samples ? outline->start_ns : WM_NO_ORIGIN);
    write_time(out, ", \"end\": ", track, outline->samples ? outline->end_ns : WM_NO_ORIGIN);
    fputs(", \"gaps\": [", out);
    for (size_t i = 0; i < outline->gap_count; i++) {
        fputs(i ? ", " : "", out);
        dump_members(out, json_pack("{so}", "cause", wm_json_text(outline->gaps[i].cause)));
        write_time(out, ", \"start\": ", track, outline->gaps[i].start_ns);
        write_time(out, ", \"end\": ", track, outline->gaps[i].end_ns);
        fputc('}', out);
    }
    fputs("]}", out);
}

static json_t *numbers_to_json(const struct wm_series *series, bool shown)
{
    return json_pack("{so so so}", "total", number_or_null(shown ? series->totals[WM_OWN] : NAN),
                     "mean", number_or_null(shown ? series->mean.number : NAN), "max",
                     number_or_null(shown ? series->max : NAN));
}

static json_t *series_to_json(const struct wm_track *track, const struct wm_series *series)
{
    const struct wm_value *mean = &series->mean;
    json_t *object =
        json_pack("{so so ss}", "name", wm_json_text(series->metric->request), "unit",
                  wm_json_text(series->metric->unit), "state", wm_state_name(mean->state));
    wm_problem_to_json(mean->problem ? mean->problem
                                     : &(struct wm_problem){.message = (char *)mean->remark},
                       object);
    json_object_set_new(object, "samples", json_integer((json_int_t)series->samples));
    json_object_update_new(object, numbers_to_json(series, wm_has_number(mean->state)));
    if (mean->state == WM_SUSPECT)
        json_object_set_new(object, "raw", numbers_to_json(series, true));
    json_t *notes = json_array();
    for (size_t i = 0; i < series->metric->notes.count; i++)
        json_array_append_new(notes, wm_json_text(series->metric->notes.items[i]));
    json_object_update_new(object,
                           json_pack("{so so so sI so}", "coverage", number_or_null(mean->coverage),
                                     "removed", number_or_null(series->totals[WM_OTHER]),
                                     "set_apart", number_or_null(series->totals[WM_STRADDLING]),
                                     "timeline", (json_int_t)track->id, "notes", notes));
    return object;
}

static void write_point(void *argument, const struct wm_point *point)
{
    struct point_writer *writer = argument;
    double value = point->values[writer->series];
    if (point->owner != WM_OWN || isnan(value))
        return;
    write_time(writer->out, writer->any ? ", [" : "[", writer->track, point->start_ns);
    if (writer->track->series[writer->series].mean.state == WM_SUSPECT)
        fputs(", null]", writer->out);
    else
        fprintf(writer->out, wm_is_whole(value) ? ", %.0f]" : ", %.15g]", value);
    writer->any = true;
}

struct list_writer {
    FILE *out;
    const struct wm_report *report;
    bool any;
};

static bool list_timeline(void *argument, const struct wm_track *track, struct wm_problem *error)
{
    (void)error;
    struct list_writer *writer = argument;
    if (writer->any)
        fputs(",\n  ", writer->out);
    else
        fprintf(writer->out, " \"origin\": \"%s\",\n \"timelines\": [\n  ",
                wm_origin_name(track->origin));
    writer->any = true;
    write_timeline(writer->out, writer->report, track);
    return true;
}

static bool list_series(void *argument, const struct wm_track *track, struct wm_problem *error)
{
    struct list_writer *writer = argument;
    FILE *out = writer->out;
    bool read = true;
    for (size_t series = 0; read && series < track->series_count; series++) {
        fputs(writer->any ? ",\n  " : "\n  ", out);
        writer->any = true;
        dump_members(out, series_to_json(track, &track->series[series]));
        if (writer->report->options.samples) {
            fputs(", \"points\": [", out);
            read = wm_track_visit(track, write_point,
                                  &(struct point_writer){out, track, series, false}, error);
            fputc(']', out);
        }
        fputc('}', out);
    }
    return read;
}

bool wm_write_tracks_json(FILE *out, const struct wm_report *report, struct wm_problem *error)
{
    struct list_writer timelines = {out, report, false}, series = timelines;
    bool read = wm_report_visit_tracks(report, list_timeline, &timelines, error);
    fputs(timelines.any ? "],\n \"series\": [" : " \"timelines\": [],\n \"series\": [", out);
    read = read && wm_report_visit_tracks(report, list_series, &series, error);
    fputs("],\n", out);
    return read;
}
