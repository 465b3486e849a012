/* Turns what a reader finds into a recording. It copies what it keeps. */
#ifndef WM_IMPORT_BUILDER_BUILDER_H
#define WM_IMPORT_BUILDER_BUILDER_H

#include "import/builder/naming.h"
#include "store/writer.h"

#define WM_MOST_REPEATS (UINT64_C(1) << 40)

struct wm_builder;

/* chip is for a file that names none, and may be NULL. */
struct wm_builder *wm_builder_create(struct wm_writer *writer, const char *chip);
/* Stores the metrics, explains those that never had a value, and frees the builder. */
void wm_builder_finish(struct wm_builder *builder);
void wm_builder_free(struct wm_builder *builder);

/* For info keys, ranges, spans, timelines, samples and switches. */
struct wm_writer *wm_builder_writer(struct wm_builder *builder);

/* When the run began, in nanoseconds since 1970. */
void wm_builder_set_start(struct wm_builder *builder, int64_t epoch_ns);

/* Names the file's GPU, by a product or a chip and a capability such as "8.7". Either may be NULL.
 * The first answers stay, and set the info keys device, compute_capability and chip. */
void wm_builder_set_device(struct wm_builder *builder, const char *device, const char *capability);
/* The file's chip as far as it is known yet, else the user's, else NULL. */
const char *wm_builder_chip(const struct wm_builder *builder);
/* One for each host, pid and GPU. It calls wm_builder_set_device. Each text may be NULL. */
int64_t wm_builder_context(struct wm_builder *builder, const char *host, int pid, int gpu,
                           const char *device, const char *capability);

/* One for each name, which is demangled if it needs to be. */
int64_t wm_builder_kernel(struct wm_builder *builder, const char *symbol);
/* name is for a symbol that cannot be demangled here. */
int64_t wm_builder_named_kernel(struct wm_builder *builder, const char *symbol, const char *name);
int64_t wm_builder_copy(struct wm_builder *builder, const char *name);
int64_t wm_builder_graph(struct wm_builder *builder, const char *name);

/* One for each name and unit: a name that comes again in another unit becomes "NAME (UNIT)". One
 * that never gets a value is n/a and gets its cause at the end, unless its name has values in
 * another unit. */
size_t wm_builder_metric(struct wm_builder *builder, const struct wm_foreign_metric *metric);
/* Of the launch that is added next, in the base unit. NaN is n/a. A time that is called Duration
 * or gpu__time_duration also becomes the launch's duration. */
void wm_builder_set(struct wm_builder *builder, size_t metric, double value);
/* Both of the above, for a value in a unit as ncu writes it. Gives the metric. */
size_t wm_builder_put(struct wm_builder *builder, const char *name, const char *unit, double value);
void wm_builder_set_duration(struct wm_builder *builder, double seconds);
/* Adds a launch with the values that were set since the last one, and gives its id. Context 0 is
 * one that nothing is known of. Without a duration, it lasts from start_ns to end_ns. */
int64_t wm_builder_add_launch(struct wm_builder *builder, const struct wm_launch *launch);
/* Likewise for a summary, whose values are those of an average launch. The count is at most
 * WM_MOST_REPEATS. */
int64_t wm_builder_add_launches(struct wm_builder *builder, const struct wm_launch *launch,
                                uint64_t count);

/* Gives the id for wm_launch.finding. wm_writer_add_finding takes one with alternatives. */
int64_t wm_builder_finding(struct wm_builder *builder, enum wm_reason reason, const char *format,
                           ...) WM_PRINTF(3, 4);
/* What the file tells of why values are n/a, such as "the launch failed". The first stays. */
void wm_builder_blame(struct wm_builder *builder, const char *cause);
/* The tool said that it cannot find this name. It becomes a finding, with the cause for the chip.
 */
void wm_builder_not_found(struct wm_builder *builder, const char *name, enum wm_mode mode);
/* Whether the chip is one that warpmeter cannot count on. */
bool wm_builder_needs_nvprof(const struct wm_builder *builder);
/* Offers the command that says which toolkits suit the chip. */
void wm_builder_offer_toolkits(const struct wm_builder *builder, struct wm_problem *problem);
/* Why a metric has no value, for the chip as it is known now. It serves an empty series: add that
 * with wm_add_series, and pass its problem. `told` is what the file tells, or NULL. */
void wm_builder_explain(struct wm_builder *builder, const char *name, enum wm_mode mode,
                        const char *told, struct wm_problem *problem);

#endif
