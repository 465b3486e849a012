#include "import/kineto/stream.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <yajl/yajl_parse.h>

#include "base/alloc.h"

#define UTF8_MARK "\xEF\xBB\xBF"
#define EVENTS_KEY "traceEvents"
#define EVENT_START "{\"ph\""

enum {
    CHUNK_BYTES = 1 << 16,
    LONGEST_NAME = 1 << 16,
    LONGEST_WORD = 160,
    MOST_COUNTERS = 1024,
};

#define KEY(text, field, in_arguments)                                                             \
    {                                                                                              \
        text, sizeof(text) - 1, field, in_arguments                                                \
    }

enum field {
    OTHER,
    PHASE,
    CATEGORY,
    NAME,
    START,
    DURATION,
    PID,
    THREAD,
    ARGUMENTS,
    CORRELATION,
    SEQUENCE,
    DEVICE,
    STREAM,
    SHARED_MEMORY,
    GRID,
    BLOCK,
    COUNTER,
};

static const struct {
    const char *text;
    size_t length;
    enum field field;
    bool in_arguments;
} keys[] = {
    KEY("ph", PHASE, false),
    KEY("cat", CATEGORY, false),
    KEY("name", NAME, false),
    KEY("pid", PID, false),
    KEY("tid", THREAD, false),
    KEY("ts", START, false),
    KEY("dur", DURATION, false),
    KEY("args", ARGUMENTS, false),
    KEY("correlation", CORRELATION, true),
    KEY("Sequence number", SEQUENCE, true),
    KEY("device", DEVICE, true),
    KEY("stream", STREAM, true),
    KEY("shared memory", SHARED_MEMORY, true),
    KEY("grid", GRID, true),
    KEY("block", BLOCK, true),
};

struct reading {
    const struct wm_kineto_handler *handler;
    struct wm_kineto_progress progress;
    yajl_handle parser;
    /* The objects and arrays that are open; and that number inside the events' array, or 0. */
    size_t depth;
    size_t events_depth;
    /* After a damage: how much of EVENT_START has come. */
    bool is_lost;
    size_t found;

    char top[LONGEST_WORD];
    char key[LONGEST_WORD];
    size_t index;

    struct wm_kineto_event event;
    enum field field;
    enum field argument;
    size_t axis;
    bool is_complete;
    char category[LONGEST_WORD];
    char name[LONGEST_NAME];
};

static void copy_text(char *to, size_t room, const void *text, size_t length)
{
    *(char *)mempcpy(to, text, MIN(length, room - 1)) = 0;
}

/* A double would round the microseconds since 1970 to a quarter. */
static int64_t nanoseconds_of(const char *text, size_t length)
{
    char copy[LONGEST_WORD], *rest;
    copy_text(copy, sizeof(copy), text, length);
    int64_t whole = strtoll(copy, &rest, 10), fraction = 0;
    if (strpbrk(rest, "eE")) {
        double time_ns = 1000 * strtod(copy, NULL);
        return time_ns >= 0 && time_ns < (double)WM_KINETO_LATEST_NS ? llround(time_ns) : -1;
    }
    if (rest == copy || *copy == '-' || whole < 0 || whole >= WM_KINETO_LATEST_NS / 1000)
        return -1;
    for (int place = 10000, i = 1; *rest == '.' && place > 1 && isdigit((unsigned char)rest[i]);
         i++)
        fraction += (int64_t)(place /= 10) * (rest[i] - '0');
    return 1000 * whole + (fraction + 5) / 10;
}

static int64_t whole_of(const char *text, size_t length)
{
    uint64_t number = 0;
    for (size_t i = 0; i < length && text[i] != '.'; i++)
        if (text[i] >= '0' && text[i] <= '9')
            number = 10 * number + (uint64_t)(text[i] - '0');
    return (int64_t)(number & INT64_MAX);
}

static void take_member(struct reading *reading, const char *text, size_t length)
{
    struct wm_kineto_event *event = &reading->event;
    switch (reading->field) {
    case PHASE:
        reading->is_complete = length == 1 && *text == 'X';
        break;
    case CATEGORY:
        copy_text(reading->category, sizeof(reading->category), text, length);
        break;
    case NAME:
        copy_text(reading->name, sizeof(reading->name), text, length);
        break;
    case START:
        event->start_ns = nanoseconds_of(text, length);
        break;
    case DURATION:
        event->duration_ns = nanoseconds_of(text, length);
        break;
    case PID:
        event->pid = whole_of(text, length);
        break;
    case THREAD:
        event->thread = whole_of(text, length);
        break;
    default:
        break;
    }
}

static void take_counter(struct reading *reading, const char *text, size_t length)
{
    struct wm_kineto_event *event = &reading->event;
    char copy[LONGEST_WORD], *end;
    copy_text(copy, sizeof(copy), text, length);
    double value = strtod(copy, &end);
    if (*end || end == copy || event->counters.count == MOST_COUNTERS)
        return;
    size_t count = event->counters.count;
    *WM_APPEND(event->values, count) = value;
    wm_strings_add(&event->counters, reading->key);
}

static void take_argument(struct reading *reading, const char *text, size_t length)
{
    struct wm_kineto_event *event = &reading->event;
    switch (reading->argument) {
    case CORRELATION:
        event->correlation = whole_of(text, length);
        break;
    case SEQUENCE:
        event->sequence = length && *text == '-' ? 0 : (whole_of(text, length) & INT32_MAX) + 1;
        break;
    case DEVICE:
        event->device = whole_of(text, length);
        break;
    case STREAM:
        event->stream = whole_of(text, length);
        break;
    case SHARED_MEMORY:
        event->shape.shared_bytes = (uint32_t)whole_of(text, length);
        break;
    case GRID:
    case BLOCK:
        if (reading->axis < 3)
            (reading->argument == GRID ? event->shape.grid : event->shape.block)[reading->axis++] =
                (uint32_t)whole_of(text, length);
        break;
    case COUNTER:
        take_counter(reading, text, length);
        break;
    default:
        break;
    }
}

static int on_number(void *state, const char *text, size_t length)
{
    struct reading *reading = state;
    if (!reading->events_depth) {
        char value[BUFSIZ];
        copy_text(value, sizeof(value), text, length);
        if (reading->depth <= 3)
            reading->handler->fact(reading->handler->state, reading->top, reading->index,
                                   reading->key, value);
    } else if (reading->depth == reading->events_depth + 1) {
        take_member(reading, text, length);
    } else if (reading->field == ARGUMENTS) {
        take_argument(reading, text, length);
    }
    return 1;
}

static int on_string(void *state, const unsigned char *text, size_t length)
{
    return on_number(state, (const char *)text, length);
}

static enum field field_of(const unsigned char *text, size_t length, bool in_arguments)
{
    for (size_t i = 0; i < WM_COUNT_OF(keys); i++)
        if (keys[i].length == length && keys[i].in_arguments == in_arguments &&
            memcmp(keys[i].text, text, length) == 0)
            return keys[i].field;
    return OTHER;
}

static int on_key(void *state, const unsigned char *text, size_t length)
{
    struct reading *reading = state;
    if (!reading->events_depth && reading->depth == 1) {
        copy_text(reading->top, sizeof(reading->top), text, length);
        *reading->key = 0;
        reading->index = 0;
    } else if (!reading->events_depth) {
        copy_text(reading->key, sizeof(reading->key), text, length);
    } else if (reading->depth == reading->events_depth + 1) {
        reading->field = field_of(text, length, false);
    } else if (reading->field == ARGUMENTS) {
        reading->axis = 0;
        reading->argument =
            reading->depth == reading->events_depth + 2 ? field_of(text, length, true) : OTHER;
        if (!reading->argument && memmem(text, length, "__", 2)) {
            reading->argument = COUNTER;
            copy_text(reading->key, sizeof(reading->key), text, length);
        }
    }
    return 1;
}

static void forget_event(struct reading *reading)
{
    wm_strings_clear(&reading->event.counters);
    free(reading->event.values);
    reading->event = (struct wm_kineto_event){
        .category = reading->category, .name = reading->name, .start_ns = -1, .duration_ns = -1};
    *reading->category = *reading->name = 0;
    reading->field = reading->argument = OTHER;
    reading->is_complete = false;
}

static void end_event(struct reading *reading)
{
    reading->progress.events++;
    if (reading->is_complete)
        reading->handler->event(reading->handler->state, &reading->event);
    forget_event(reading);
}

static int on_map(void *state)
{
    ((struct reading *)state)->depth++;
    return 1;
}

static int on_map_end(void *state)
{
    struct reading *reading = state;
    if (--reading->depth == reading->events_depth && reading->events_depth)
        end_event(reading);
    reading->index += reading->depth == 2;
    return 1;
}

static int on_array(void *state)
{
    struct reading *reading = state;
    if (++reading->depth == 1 || (reading->depth == 2 && strcmp(reading->top, EVENTS_KEY) == 0))
        reading->events_depth = reading->depth;
    return 1;
}

static int on_array_end(void *state)
{
    struct reading *reading = state;
    if (reading->depth-- == reading->events_depth)
        reading->events_depth = 0;
    return 1;
}

static void start_parser(struct reading *reading, const char *opening)
{
    static const yajl_callbacks callbacks = {.yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_map,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_map_end,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_array_end};
    reading->parser = yajl_alloc(&callbacks, NULL, reading);
    yajl_config(reading->parser, yajl_dont_validate_strings, 1);
    reading->depth = reading->events_depth = 0;
    forget_event(reading);
    yajl_parse(reading->parser, (const unsigned char *)opening, strlen(opening));
}

/* Kineto itself writes bad JSON into arguments: inf, quotes that it does not escape, and keys with
 * no value. Those come after all else that is read of an event. */
static void note_damage(struct reading *reading, uint64_t byte)
{
    if (!reading->progress.damages++)
        reading->progress.first_damage = byte;
    if (reading->events_depth && reading->field == ARGUMENTS)
        end_event(reading);
    reading->is_lost = true;
    reading->found = 0;
}

/* Gives the bytes that it has passed. */
static size_t find_event(struct reading *reading, const unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == (unsigned char)EVENT_START[reading->found])
            reading->found++;
        else if (reading->found != 1 || !isspace(bytes[i]))
            reading->found = bytes[i] == '{';
        if (reading->found == strlen(EVENT_START)) {
            yajl_free(reading->parser);
            start_parser(reading, "{\"" EVENTS_KEY "\":[" EVENT_START);
            reading->is_lost = false;
            return i + 1;
        }
    }
    return size;
}

struct wm_kineto_progress wm_kineto_stream(FILE *file, const struct wm_kineto_handler *handler)
{
    struct reading *reading = wm_alloc(1, sizeof(*reading));
    unsigned char *chunk = wm_alloc(CHUNK_BYTES, 1);
    reading->handler = handler;
    start_parser(reading, "");
    uint64_t offset = 0;
    for (size_t size; (size = fread(chunk, 1, CHUNK_BYTES, file)); offset += size)
        for (size_t at = !offset && memcmp(chunk, UTF8_MARK, 3) == 0 ? 3 : 0; at < size;) {
            if (reading->is_lost) {
                at += find_event(reading, chunk + at, size - at);
            } else if (yajl_parse(reading->parser, chunk + at, size - at) == yajl_status_ok) {
                at = size;
            } else {
                at += yajl_get_bytes_consumed(reading->parser);
                note_damage(reading, offset + at);
            }
        }
    struct wm_kineto_progress progress = reading->progress;
    progress.cut_short = reading->depth > 0;
    yajl_free(reading->parser);
    forget_event(reading);
    free(reading);
    free(chunk);
    return progress;
}
