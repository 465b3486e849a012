/* The logs of DCGM and nvidia-smi. A first reading finds the GPUs, their columns and the interval,
 * and a second stores the samples. */
#include "import/timelines/readers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/units.h"
#include "import/builder/steps.h"
#include "import/text/margins.h"
#include "import/text/messages.h"
#include "import/text/readers.h"
#include "import/timelines/monitor_series.h"

#define LATEST_NS (INT64_MAX / 2)

enum {
    MOST_ENTITIES = 256,
    /* Of a log that does not name them. */
    MOST_UNNAMED_GPUS = 16,
};

/* A GPU, or a MIG instance. */
struct entity {
    int gpu;
    char *suffix;
    struct wm_monitor_series series;
    struct wm_steps steps;
    int64_t timeline;
    int64_t interval_ns;
    /* Of its last sample, and what is added to the stamps since they went back. */
    int64_t end_ns;
    int64_t offset_ns;
};

struct log {
    struct wm_margins *lines;
    struct wm_monitor_table table;
    struct wm_notation notation;
    struct wm_line line;
    struct wm_monitor_row row;
    /* Where the errors among the other lines go, or NULL. */
    struct wm_messages *messages;
    uint64_t rows;
    uint64_t broken_lines;
    uint64_t first_broken;

    /* Rows that name no GPU go round so many. */
    size_t round;
    struct entity *entities;
    size_t entity_count;
    struct wm_index *by_name;
    int last_gpu;
};

static bool next_row(struct log *log)
{
    while (wm_margins_next(log->lines, &log->line)) {
        enum wm_monitor_line kind = wm_monitor_take(&log->table, &log->line, &log->row);
        if (kind == WM_MONITOR_ROW) {
            log->rows++;
            return true;
        }
        if (kind == WM_MONITOR_BROKEN && !log->broken_lines++)
            log->first_broken = log->line.number;
        if (kind == WM_MONITOR_OTHER && log->messages)
            wm_messages_add(log->messages, log->line.text);
    }
    return false;
}

static void start_again(struct log *log)
{
    wm_margins_rewind(log->lines);
    wm_monitor_rewind(&log->table);
    log->rows = log->broken_lines = 0;
}

/* nvidia-smi asks all GPUs at once, so the first long step between stamps ends a round. */
static size_t find_round(struct log *log)
{
    const int64_t least_pause_ns = 20 * WM_MILLISECOND;
    int64_t last_ns = 0, longest_ns = 0;
    while (log->rows <= MOST_UNNAMED_GPUS && next_row(log) && !*log->row.entity &&
           log->row.time_ns >= 0) {
        int64_t step_ns = log->row.time_ns - last_ns;
        if (log->rows > 2 && step_ns > 4 * longest_ns + least_pause_ns &&
            longest_ns < 10 * least_pause_ns)
            return log->row.has_whole_seconds ? 1 : log->rows - 1;
        longest_ns = log->rows > 1 ? MAX(longest_ns, step_ns) : 0;
        last_ns = log->row.time_ns;
    }
    return 1;
}

static struct entity *entity_of(struct log *log)
{
    const struct wm_monitor_row *row = &log->row;
    char *name = *row->entity ? wm_format("%s%s", row->instance, row->entity)
                              : wm_format("%zu", (size_t)((log->rows - 1) % log->round));
    int64_t number = wm_index_find(log->by_name, name);
    if (!number && log->entity_count < MOST_ENTITIES) {
        uint64_t index;
        /* DCGM lists a GPU's instances below it. */
        if (!*row->instance)
            log->last_gpu = wm_read_count(name, &index) && index < MOST_ENTITIES
                                ? (int)index
                                : (int)log->entity_count;
        struct entity *entity = WM_APPEND(log->entities, log->entity_count);
        entity->gpu = log->last_gpu;
        entity->suffix = *row->instance ? wm_format(" (%s)", name) : wm_strdup("");
        number = *wm_index_at(&log->by_name, name) = (int64_t)log->entity_count;
    }
    free(name);
    if (!number && !log->broken_lines++)
        log->first_broken = log->line.number;
    return number ? &log->entities[number - 1] : NULL;
}

static void survey(struct log *log, struct wm_builder *builder)
{
    struct wm_messages messages = {0};
    log->messages = &messages;
    while (next_row(log)) {
        struct entity *entity = entity_of(log);
        if (!entity)
            continue;
        if (!entity->series.rows && *log->row.device && !*log->row.instance)
            wm_builder_context(builder, NULL, 0, entity->gpu, log->row.device, NULL);
        wm_monitor_series_survey(&entity->series, &log->table, &log->row, &log->notation,
                                 log->line.number);
        if (log->row.time_ns >= 0)
            wm_steps_add(&entity->steps, log->row.time_ns);
    }
    log->messages = NULL;
    wm_messages_store(&messages, builder, log->rows || log->broken_lines);
    wm_messages_clear(&messages);
    if (log->broken_lines)
        wm_builder_finding(
            builder, WM_BAD_FILE,
            "lines that are cut short or damaged are left out (%s, the first being line %s)",
            wm_format_count(log->broken_lines).text, wm_format_count(log->first_broken).text);
}

static void add_timeline(struct log *log, struct entity *entity, struct wm_builder *builder)
{
    int64_t told_ns = wm_steps_median(&entity->steps, log->table.interval_ns);
    entity->interval_ns = told_ns ? told_ns : (int64_t)WM_SECOND;
    struct wm_timeline timeline = {.source = (char *)log->table.format->source,
                                   .gpu = entity->gpu,
                                   .interval_ns = entity->interval_ns};
    /* For a chip that is known, the audit tells. */
    if (!wm_builder_chip(builder))
        wm_monitor_series_doubt_zeros(&entity->series, &log->table);
    wm_monitor_series_request(&entity->series, &log->table, entity->suffix, &timeline.request);
    for (size_t i = 0; !told_ns && i < timeline.request.metric_count; i++)
        if (!timeline.request.metrics[i].problem.reason)
            wm_strings_add(&timeline.request.metrics[i].notes,
                           "the log does not tell its interval, so the default of 1 s is assumed; "
                           "means and peaks do not depend on it");
    entity->timeline = wm_writer_add_timeline(wm_builder_writer(builder), &timeline);
    wm_request_clear(&timeline.request);
}

/* A row tells of the time up to its stamp. */
static void store_row(struct log *log, struct entity *entity, struct wm_writer *writer)
{
    const struct wm_monitor_row *row = &log->row;
    int64_t start_ns = entity->end_ns, end_ns = row->time_ns + entity->offset_ns;
    if (row->time_ns < 0 || end_ns <= start_ns) {
        end_ns = start_ns + entity->interval_ns;
        if (row->time_ns >= 0 && end_ns - row->time_ns - entity->offset_ns > 2 * (int64_t)WM_SECOND)
            entity->offset_ns = end_ns - row->time_ns;
    }
    if (end_ns > LATEST_NS)
        return;
    int64_t jitter_ns = entity->interval_ns / 2 + (row->has_whole_seconds ? (int64_t)WM_SECOND : 0);
    if (!start_ns || end_ns - start_ns > entity->interval_ns + jitter_ns) {
        if (start_ns)
            wm_writer_add_gap(writer, entity->timeline, end_ns - entity->interval_ns,
                              "the log has no lines of this time");
        start_ns = end_ns - entity->interval_ns;
    }
    double values[WM_MONITOR_MOST_COLUMNS];
    wm_monitor_series_values(&entity->series, &log->table, row, &log->notation, values);
    wm_writer_add_sample(writer, entity->timeline, start_ns, end_ns, values);
    entity->end_ns = end_ns;
}

static void close_log(struct log *log)
{
    for (size_t i = 0; i < log->entity_count; i++)
        free(log->entities[i].suffix);
    free(log->entities);
    wm_index_clear(&log->by_name);
    wm_monitor_clear(&log->table);
    wm_margins_close(log->lines);
}

static bool read_log(const struct wm_input *input, struct wm_builder *builder,
                     struct wm_problem *error)
{
    (void)error;
    struct wm_writer *writer = wm_builder_writer(builder);
    struct log log = {.lines = wm_margins_open(input->stream)};
    log.round = find_round(&log);
    start_again(&log);
    survey(&log, builder);
    if (log.table.format) {
        wm_writer_set_info(writer, "format", "%s", log.table.format->name);
        for (size_t i = 0; i < log.entity_count; i++)
            add_timeline(&log, &log.entities[i], builder);
    }
    for (start_again(&log); next_row(&log);) {
        struct entity *entity = entity_of(&log);
        if (entity)
            store_row(&log, entity, writer);
    }
    close_log(&log);
    return true;
}

/* A job's log may ask nvidia-smi a question before it runs a profiler, whose results then count. */
static bool is_log(const struct wm_input *input)
{
    FILE *head = wm_looks_like_text(input->head, input->head_size)
                     ? fmemopen((char *)input->head, input->head_size, "r")
                     : NULL;
    if (!head)
        return false;
    struct log log = {.lines = wm_margins_open(head)};
    uint64_t lines = 0;
    while (next_row(&log))
        lines = log.line.number;
    bool found = log.table.format;
    bool is_long_and_pure =
        input->head_size == WM_HEAD_BYTES && log.rows > 100 && 2 * log.rows > lines;
    close_log(&log);
    fclose(head);
    return found && (is_long_and_pure || !wm_has_profiler_table(input));
}

const struct wm_reader wm_monitor_reader = {
    "log", "logs of dcgmi dmon, nvidia-smi dmon and nvidia-smi --query-gpu", is_log, read_log};
