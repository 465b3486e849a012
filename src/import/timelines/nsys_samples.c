/* Finds the GPU and SoC metrics of an export, in each of the layouts that nsys has had. */
#include "import/timelines/nsys_track.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_TRACKS = 256,
    MOST_SERIES = 1000,
};

#define EVENT_COLUMNS "typeId timestamp|rawTimestamp "

/* Each layout as two queries. */
struct layout {
    /* Of typeId, a series' id and its label, by type. */
    char *labels;
    /* Of typeId, timestamp, a series' id or label, and its value. */
    char *values;
    /* Where it is unknown, the events may be anything, and their labels tell. */
    enum wm_nsys_subject subject;
};

struct reading {
    struct wm_nsys *nsys;
    /* Those of the layout that is being read start at `first`. */
    struct wm_nsys_track *tracks;
    size_t count;
    size_t first;
};

static struct layout in_own_tables(struct wm_foreign_db *file, const char *labels,
                                   const char *values, enum wm_nsys_subject subject)
{
    return (struct layout){wm_format("SELECT * FROM %s ORDER BY 1, 2",
                                     wm_foreign_rows(file, labels, "typeId metricId metricName")),
                           wm_format("SELECT * FROM %s",
                                     wm_foreign_rows(file, values, EVENT_COLUMNS "metricId value")),
                           subject};
}

static struct layout in_gpu_tables(struct wm_foreign_db *file)
{
    return in_own_tables(file, "TARGET_INFO_GPU_METRICS", "GPU_METRICS", WM_NSYS_GPU);
}

static struct layout in_soc_tables(struct wm_foreign_db *file)
{
    return in_own_tables(file, "TARGET_INFO_SOC_METRICS", "SOC_METRICS", WM_NSYS_SOC);
}

static struct layout in_event_fields(struct wm_foreign_db *file)
{
    return (struct layout){
        wm_format(
            "SELECT typeId, fieldIdx, value FROM %s JOIN %s ON id = fieldNameId ORDER BY 1, 2",
            wm_foreign_rows(file, "GENERIC_EVENT_TYPE_FIELDS", "typeId fieldIdx fieldNameId"),
            wm_foreign_rows(file, "StringIds", "id value")),
        wm_format("SELECT typeId, timestamp, fieldIdx, intVal FROM %s CROSS JOIN %s USING "
                  "(genericEventId)",
                  wm_foreign_rows(file, "GENERIC_EVENT_DATA",
                                  "genericEventId fieldIdx intVal|uintVal|floatVal|doubleVal"),
                  wm_foreign_rows(file, "GENERIC_EVENTS", EVENT_COLUMNS "genericEventId")),
        WM_NSYS_UNKNOWN};
}

static struct layout in_event_json(struct wm_foreign_db *file)
{
    static const char members[] = "json_each(iif(json_valid(data), data, NULL))";
    const char *events = wm_foreign_rows(file, "GENERIC_EVENTS", EVENT_COLUMNS "data");
    return (struct layout){
        wm_format("SELECT typeId, 0, key FROM (SELECT typeId, min(timestamp), data FROM %s WHERE "
                  "data NOT NULL GROUP BY 1) CROSS JOIN %s",
                  events, members),
        wm_format("SELECT typeId, timestamp, key, value FROM %s CROSS JOIN %s", events, members),
        WM_NSYS_UNKNOWN};
}

static struct wm_nsys_track *find_track(const struct reading *reading, size_t first, int64_t type)
{
    for (size_t i = first; i < reading->count; i++)
        if (reading->tracks[i].type == type)
            return &reading->tracks[i];
    return NULL;
}

/* Some versions export the same samples in two layouts. */
static void keep_or_clear(struct reading *reading, struct wm_nsys_track *track)
{
    bool told = track->subject != WM_NSYS_UNKNOWN;
    if (!told)
        track->subject = wm_nsys_subject_of(&track->labels);
    bool wanted =
        track->labels.count && track->subject && (told || !find_track(reading, 0, track->type));
    if (wanted && reading->count < MOST_TRACKS) {
        *WM_APPEND(reading->tracks, reading->count) = *track;
        return;
    }
    if (wanted)
        wm_foreign_note_damage(&reading->nsys->file, "it has too many sources of samples");
    wm_nsys_track_clear(track);
}

static void read_labels(struct reading *reading, const struct layout *layout)
{
    struct wm_foreign_db *file = &reading->nsys->file;
    struct wm_nsys_track track = {0};
    sqlite3_stmt *row = wm_foreign_query(file, "%s", layout->labels);
    while (wm_foreign_step(file, row)) {
        int64_t type = sqlite3_column_int64(row, 0);
        if (!track.labels.count || type != track.type) {
            if (track.labels.count)
                keep_or_clear(reading, &track);
            track = (struct wm_nsys_track){.type = type, .subject = layout->subject};
        }
        if (track.labels.count == MOST_SERIES)
            wm_foreign_note_damage(file, "it has too many series");
        else if (wm_foreign_text(row, 2))
            wm_nsys_track_add_label(&track, sqlite3_column_int64(row, 1), wm_foreign_text(row, 2));
    }
    sqlite3_finalize(row);
    keep_or_clear(reading, &track);
}

/* That of the next row that has one, or NULL at the end. */
static struct wm_nsys_track *next_row(struct reading *reading, const struct layout *layout,
                                      sqlite3_stmt *row, int64_t *time_ns)
{
    struct wm_foreign_db *file = &reading->nsys->file;
    while (wm_foreign_step(file, row)) {
        struct wm_nsys_track *track =
            find_track(reading, reading->first, sqlite3_column_int64(row, 0));
        if (track && wm_foreign_time(row, 1, time_ns))
            return track;
        if (track || layout->subject)
            wm_foreign_note_damage(file, "a sample lacks its time or its series' name");
    }
    return NULL;
}

/* False as soon as a track's times go back. */
static bool survey(struct reading *reading, const struct layout *layout, const char *order)
{
    for (size_t i = reading->first; i < reading->count; i++)
        reading->tracks[i].steps = (struct wm_steps){0};
    sqlite3_stmt *row = wm_foreign_query(
        &reading->nsys->file, "SELECT typeId, timestamp FROM (%s)%s", layout->values, order);
    bool in_order = true;
    int64_t time_ns;
    for (struct wm_nsys_track *track;
         in_order && (track = next_row(reading, layout, row, &time_ns));)
        in_order = wm_steps_add(&track->steps, time_ns);
    sqlite3_finalize(row);
    return in_order;
}

/* The JSON layout has its numbers as text. */
static double number_at(sqlite3_stmt *row, int column)
{
    sqlite3_value *value = sqlite3_column_value(row, column);
    int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_double(value) : NAN;
}

static void read_values(struct reading *reading, const struct layout *layout)
{
    struct wm_nsys *nsys = reading->nsys;
    const char *order = "";
    if (!survey(reading, layout, order))
        survey(reading, layout, order = " ORDER BY 2");
    for (size_t i = reading->first; i < reading->count; i++)
        wm_nsys_track_begin(&reading->tracks[i], nsys);
    sqlite3_stmt *row = wm_foreign_query(&nsys->file, "%s%s", layout->values, order);
    int64_t time_ns;
    for (struct wm_nsys_track *track; (track = next_row(reading, layout, row, &time_ns));)
        wm_nsys_track_add(track, nsys, time_ns, sqlite3_column_value(row, 2), number_at(row, 3));
    sqlite3_finalize(row);
    for (size_t i = reading->first; i < reading->count; i++)
        wm_nsys_track_end(&reading->tracks[i], nsys);
}

void wm_nsys_read_samples(struct wm_nsys *nsys)
{
    static const struct {
        const char *table;
        struct layout (*describe)(struct wm_foreign_db *);
    } layouts[] = {{"GPU_METRICS", in_gpu_tables},
                   {"SOC_METRICS", in_soc_tables},
                   {"GENERIC_EVENT_DATA", in_event_fields},
                   {"GENERIC_EVENTS", in_event_json}};
    struct reading reading = {.nsys = nsys};
    for (size_t i = 0; i < WM_COUNT_OF(layouts); i++) {
        if (!wm_foreign_has(&nsys->file, layouts[i].table, NULL))
            continue;
        struct layout layout = layouts[i].describe(&nsys->file);
        reading.first = reading.count;
        read_labels(&reading, &layout);
        if (reading.count > reading.first || layout.subject)
            read_values(&reading, &layout);
        free(layout.labels);
        free(layout.values);
    }
    for (size_t i = 0; i < reading.count; i++)
        wm_nsys_track_clear(&reading.tracks[i]);
    free(reading.tracks);
}
