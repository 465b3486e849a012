/* libwarpmeter: an NVIDIA GPU's hardware counters, from inside a program.
 *
 *     struct warpmeter_session *session = warpmeter_open("dram_read_bytes,sm_active", NULL);
 *     if (!session)
 *         fprintf(stderr, "%s\n", warpmeter_error()->message);
 *     warpmeter_begin(session, "copy");
 *     launch_kernels();
 *     warpmeter_end(session);
 *     struct warpmeter_results *results = warpmeter_read(session, NULL);
 *     const struct warpmeter_value *read = warpmeter_find(results, "copy", "dram_read_bytes");
 *     printf("%g %s, %s\n", read->number, read->unit, warpmeter_state_name(read->state));
 *     warpmeter_free(results);
 *     warpmeter_close(session);
 *
 * Errors. A call that fails gives NULL or -1, and warpmeter_error tells why. Every function accepts
 * a NULL handle, and then keeps the earlier error. A counter that cannot be had is no error: its
 * value is missing, with the reason. The library prints nothing and never ends the process. If it
 * runs out of memory, the call fails and leaks what it held, and from then on only
 * warpmeter_close, warpmeter_free and the functions that look at results work.
 *
 * Threads. Any thread may call any function. Calls on one session must not overlap. Results never
 * change, so threads may share them. warpmeter_open, warpmeter_read, warpmeter_read_file and
 * warpmeter_check take one lock and so wait for each other. Nothing is async-signal-safe, and a
 * forked child cannot use its parent's session.
 *
 * Structs. Options start with their size. Zero one, set .size = sizeof, and pass it, or pass NULL:
 * a field that is zero or beyond the size takes its default. All other structs belong to the
 * library and may grow at their end, except warpmeter_alternative. */
#ifndef WARPMETER_WARPMETER_H
#define WARPMETER_WARPMETER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WARPMETER_API __attribute__((visibility("default")))

/* Such as "0.1.0". */
WARPMETER_API const char *warpmeter_version(void);

/* Problems */

/* What to try instead. Either metric and mode ("kernel" or "sample") are set, or command is. */
struct warpmeter_alternative {
    const char *metric;
    const char *mode;
    const char *command;
    const char *note;
};

struct warpmeter_problem {
    /* A stable code, as in the JSON: "not_on_chip", "no_permission", "counters_busy"... */
    const char *reason;
    const char *message;
    const struct warpmeter_alternative *alternatives;
    size_t alternative_count;
};

/* Why this thread's last failed call failed, or NULL if none has. It lasts until the next does. */
WARPMETER_API const struct warpmeter_problem *warpmeter_error(void);

/* Counting regions */

struct warpmeter_session;
struct warpmeter_results;

struct warpmeter_session_options {
    size_t size;
    /* A CUPTI library or its folder. The default is $WARPMETER_CUPTI, else the one that the process
     * has mapped, else the best that is found. The first choice serves the whole process. */
    const char *cupti;
    /* How many regions share one pass, up to 4096; 128 by default. Each takes about 1.5 MB of the
     * host's memory and 1.1 MB of the GPU's. */
    size_t batch;
    /* The CUDA device whose primary context is counted, if the thread has no current context. */
    int device;
    /* Non-zero: begin and end do not wait for the context's streams, and only queue their marks.
     * The duration is tighter, and a little of the neighbouring work's traffic may be counted. */
    int no_wait;
};

/* Takes the counters of the calling thread's CUDA context, until warpmeter_close. `metrics` is a
 * list as for `warpmeter stat -m`, or NULL for the default set; "duration" is added unless
 * that takes a second pass, as it does beside "flops_fp32".
 *
 * A GPU's counters serve one session, so a second on that GPU fails with "counters_busy". Under
 * `warpmeter stat` or `record` the command keeps them: every call works, and values are missing. */
WARPMETER_API struct warpmeter_session *
warpmeter_open(const char *metrics, const struct warpmeter_session_options *options);
/* Drops what has not been read. Call it before the context is destroyed. */
WARPMETER_API void warpmeter_close(struct warpmeter_session *session);

/* A region counts all that the context runs between these two, from any thread and on any stream.
 * Each waits for the context's streams, so no call on a session may be made while one of them is
 * being captured. Regions nest: an inner one is named "outer/inner" and counts towards both.
 *
 * SASS counters, as behind "flops_fp32", are missing in a region that launches a CUDA graph.
 *
 * The work runs once, so it gets one pass. That goes to the first metric and those that fit with
 * it. The others are missing, and need warpmeter_measure. Both give 0 unless they are misused, even
 * where counting fails. */
WARPMETER_API int warpmeter_begin(struct warpmeter_session *session, const char *name);
WARPMETER_API int warpmeter_end(struct warpmeter_session *session);

/* Makes a region of `work`, which it calls once for each pass that the metrics need, and at least
 * once. The work must be the same each time and restore what it depends on. It must not use the
 * session or throw. It returns 0, or else stops the measurement, which then fails.
 * No region may be open. */
WARPMETER_API int warpmeter_measure(struct warpmeter_session *session, const char *name,
                                    int (*work)(void *argument), void *argument);

/* Getting results */

enum warpmeter_rows {
    /* A file's kernels, or a session's regions. */
    WARPMETER_ROWS_KERNELS,
    WARPMETER_ROWS_COPIES,
    WARPMETER_ROWS_NVTX_RANGES
};

enum warpmeter_origin {
    WARPMETER_ORIGIN_KERNEL,
    WARPMETER_ORIGIN_FIRST_SAMPLE,
    WARPMETER_ORIGIN_RAW
};

/* What `warpmeter report --json` and `--html` write. */
enum warpmeter_form {
    WARPMETER_FORM_JSON = 1,
    /* A library that was built without the program lacks it. */
    WARPMETER_FORM_HTML = 2
};

/* These are the options of `warpmeter report`. */
struct warpmeter_read_options {
    size_t size;
    /* Evaluate this list over the stored counters, in place of the stored metrics. */
    const char *metrics;
    /* For a file that does not name them. */
    const char *chip;
    const char *board;
    /* Also save what was read, as a recording with this name. */
    const char *output;
    /* An enum warpmeter_rows. */
    int rows;
    /* Non-zero: a row for each launch or region, in order. Else one for each name, longest first.
     */
    int per_launch;
    /* Non-zero: fill in the points of each series. */
    int samples;
    /* Non-zero: keep the samples of other contexts. */
    int unfiltered;
    /* An enum warpmeter_origin, the zero of the points' times. */
    int origin;
    /* A sum of enum warpmeter_form: the texts to put in the summary. */
    int forms;
    /* What a row stands for, as --by names it, such as "shape". */
    const char *by;
};

/* Takes the regions that have ended since the last read. None may be open. It ends the pass, at the
 * cost of many regions, and uses a temporary file in $TMPDIR. If it fails, the regions are kept. */
WARPMETER_API struct warpmeter_results *
warpmeter_read(struct warpmeter_session *session, const struct warpmeter_read_options *options);

/* Reads a recording, or any other file that `warpmeter report` reads. Needs no GPU. */
WARPMETER_API struct warpmeter_results *
warpmeter_read_file(const char *path, const struct warpmeter_read_options *options);

struct warpmeter_check_options {
    size_t size;
    /* As in warpmeter_session_options. */
    const char *cupti;
    /* A chip, product or architecture, which needs no GPU. The default is the first GPU's. */
    const char *chip;
    /* "kernel", which regions count in too, or "sample". */
    const char *mode;
};

/* As `warpmeter check -m`. The results have metrics and passes, and no rows. */
WARPMETER_API struct warpmeter_results *
warpmeter_check(const char *metrics, const struct warpmeter_check_options *options);

/* Results outlast their session. This frees them, and all that the functions below have given. */
WARPMETER_API void warpmeter_free(struct warpmeter_results *results);

/* Looking at results */

enum warpmeter_state {
    /* Counted by the hardware. A true zero is measured. */
    WARPMETER_MEASURED,
    /* Scaled up from a part, or taken from a proxy counter. */
    WARPMETER_ESTIMATED,
    /* A number came back, but other evidence contradicts it. */
    WARPMETER_SUSPECT,
    WARPMETER_MISSING
};

/* "measured", "estimated", "suspect" or "missing". */
WARPMETER_API const char *warpmeter_state_name(enum warpmeter_state state);

struct warpmeter_value {
    const char *metric;
    /* A base unit: "s", "B", "B/s", "%", "FLOP", "" and so on. */
    const char *unit;
    enum warpmeter_state state;
    /* NaN unless it is measured or estimated. */
    double number;
    /* The number that came back, also where it is suspect. */
    double raw;
    /* The share of the launches or the time that was counted, from 0 to 1. */
    double coverage;
    /* Set where it is suspect or missing, and where it is estimated over lost samples. */
    const struct warpmeter_problem *problem;
    /* Why any other estimated value is, or NULL. */
    const char *remark;
};

struct warpmeter_summary {
    /* "warpmeter", or the format of another tool's file. */
    const char *format;
    /* Such as "GH100", or NULL. */
    const char *chip;
    /* That the metrics take together, or 0 where it is not known. */
    size_t passes;
    size_t metric_count;
    size_t row_count;
    size_t series_count;
    size_t finding_count;
    /* Those that the option `forms` asked for, or NULL. */
    const char *json;
    const char *html;
};

struct warpmeter_metric {
    /* As it was asked for. */
    const char *name;
    const char *unit;
    /* Over NVIDIA's counters, or NULL. */
    const char *formula;
    /* NULL where it is available. */
    const struct warpmeter_problem *problem;
};

struct warpmeter_row {
    const char *name;
    /* The launches or regions in it. Counts are their sums, and rates are weighted by duration. */
    uint64_t launches;
};

struct warpmeter_series {
    /* Names the series. Its number is the mean of a sample, weighted by time. */
    const struct warpmeter_value *mean;
    /* Both are NaN where the mean is, and the total also for what is not a count. */
    double total;
    double max;
    uint64_t samples;
    /* With the option `samples`: each interval's start in seconds, and its value. A suspect series
     * has NaN for each. */
    const double *times;
    const double *values;
    size_t point_count;
    /* The GPU's number, or -1 for the whole SoC. */
    int gpu;
};

WARPMETER_API const struct warpmeter_summary *
warpmeter_summary_of(const struct warpmeter_results *results);

/* The value of a metric in the first row of that name. A kernel's parameters may be left out. Never
 * NULL: where there is no such value, it gives a missing one. */
WARPMETER_API const struct warpmeter_value *warpmeter_find(const struct warpmeter_results *results,
                                                           const char *row, const char *metric);

/* Each of these gives NULL past the end. */
WARPMETER_API const struct warpmeter_metric *
warpmeter_metric_at(const struct warpmeter_results *results, size_t index);
WARPMETER_API const struct warpmeter_row *warpmeter_row_at(const struct warpmeter_results *results,
                                                           size_t index);
WARPMETER_API const struct warpmeter_value *
warpmeter_value_at(const struct warpmeter_results *results, size_t row, size_t metric);
WARPMETER_API const struct warpmeter_series *
warpmeter_series_at(const struct warpmeter_results *results, size_t index);
/* What went wrong in the run as a whole, such as the cause in a failed run's log. */
WARPMETER_API const struct warpmeter_problem *
warpmeter_finding_at(const struct warpmeter_results *results, size_t index);

#ifdef __cplusplus
}
#endif

#endif
