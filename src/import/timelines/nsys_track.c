#include "import/timelines/nsys_track.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* nsys's default of 10 kHz, for a file with one sample. */
    DEFAULT_INTERVAL_NS = 100000,
    GPU_BITS_OF_TYPE = 0xFF,
};

void wm_nsys_track_add_label(struct wm_nsys_track *track, int64_t id, const char *label)
{
    size_t count = track->labels.count;
    *WM_APPEND(track->ids, count) = id;
    wm_strings_add(&track->labels, label);
}

static void forget_values(struct wm_nsys_track *track)
{
    for (size_t i = 0; i < track->labels.count; i++)
        track->values[i] = NAN;
}

void wm_nsys_track_begin(struct wm_nsys_track *track, struct wm_nsys *nsys)
{
    bool soc = track->subject == WM_NSYS_SOC;
    struct wm_timeline timeline = {
        .source = soc ? "nsys-soc" : "nsys",
        .gpu = soc ? WM_WHOLE_SOC : (int)(track->type & GPU_BITS_OF_TYPE),
        .interval_ns = wm_steps_median(&track->steps, DEFAULT_INTERVAL_NS)};
    const struct wm_nsys_gpu *gpu = soc ? NULL : wm_nsys_use_gpu(nsys, timeline.gpu);
    double peak = gpu ? gpu->peak_bandwidth : 0;
    size_t count = track->labels.count;
    track->scales = wm_alloc(count, sizeof(*track->scales));
    wm_nsys_add_series(&timeline.request, track->subject, &track->labels, peak, track->scales);

    track->overflow = wm_nsys_overflow_open(&timeline.request);
    track->values = wm_alloc(count + 1, sizeof(*track->values));
    track->values[count] = peak;
    forget_values(track);
    track->has_sample = false;
    track->interval_ns = timeline.interval_ns;
    track->timeline = wm_writer_add_timeline(wm_builder_writer(nsys->builder), &timeline);
    wm_request_clear(&timeline.request);
    nsys->timelines++;
}

static void store_sample(struct wm_nsys_track *track, struct wm_nsys *nsys, int64_t end_ns)
{
    wm_nsys_overflow_undo(track->overflow, track->values, (double)track->interval_ns / 1e9);
    wm_writer_add_sample(wm_builder_writer(nsys->builder), track->timeline, track->time_ns, end_ns,
                         track->values);
    forget_values(track);
    nsys->samples++;
}

/* Up to half an interval more is jitter. A sample that was lost leaves a whole one. */
static void store_sample_before(struct wm_nsys_track *track, struct wm_nsys *nsys, int64_t next_ns)
{
    int64_t due_ns = track->time_ns + track->interval_ns;
    bool hole = next_ns - due_ns > track->interval_ns / 2;
    store_sample(track, nsys, hole ? due_ns : next_ns);
    if (hole)
        wm_writer_add_gap(wm_builder_writer(nsys->builder), track->timeline, next_ns,
                          "the export has no samples of this time");
}

/* A sample's values mostly come in the order of the labels. */
static bool find_column(struct wm_nsys_track *track, sqlite3_value *key)
{
    const char *label =
        sqlite3_value_type(key) == SQLITE_TEXT ? (const char *)sqlite3_value_text(key) : NULL;
    int64_t id = label ? 0 : sqlite3_value_int64(key);
    for (size_t i = 0; i < track->labels.count; i++) {
        size_t column = track->last_column = (track->last_column + 1) % track->labels.count;
        if (label ? strcmp(track->labels.items[column], label) == 0 : track->ids[column] == id)
            return true;
    }
    return false;
}

void wm_nsys_track_add(struct wm_nsys_track *track, struct wm_nsys *nsys, int64_t time_ns,
                       sqlite3_value *key, double value)
{
    if (track->has_sample && time_ns < track->time_ns)
        return;
    if (track->has_sample && time_ns > track->time_ns)
        store_sample_before(track, nsys, time_ns);
    track->has_sample = true;
    track->time_ns = time_ns;
    if (find_column(track, key))
        track->values[track->last_column] = value * track->scales[track->last_column];
}

void wm_nsys_track_end(struct wm_nsys_track *track, struct wm_nsys *nsys)
{
    bool cut = false;
    for (size_t i = 0; (nsys->file.cut_short || nsys->file.damage) && i < track->labels.count; i++)
        cut |= isnan(track->values[i]);
    if (track->has_sample && !cut)
        store_sample(track, nsys, track->time_ns + track->interval_ns);
    wm_writer_end_timeline(wm_builder_writer(nsys->builder), track->timeline);
}

void wm_nsys_track_clear(struct wm_nsys_track *track)
{
    wm_strings_clear(&track->labels);
    free(track->ids);
    free(track->scales);
    wm_nsys_overflow_close(track->overflow);
    free(track->values);
}
