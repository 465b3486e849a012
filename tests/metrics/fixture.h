/* Resolves requests in the test's own process, against the real CUPTI. */
#ifndef WM_TESTS_METRICS_FIXTURE_H
#define WM_TESTS_METRICS_FIXTURE_H

#include "catalog/metrics.h"
#include "support/test.h"

/* Each result lasts until the next call. The test is skipped if CUPTI is too old for the chip. */
struct wm_catalog *catalog_for(const char *chip, enum wm_mode mode);
const struct wm_request *resolve_in(struct wm_catalog *catalog, const char *list);
const struct wm_request *resolve_list(const char *chip, enum wm_mode mode, const char *list);
/* The list must hold exactly one metric. */
const struct wm_metric *resolve_one(const char *chip, enum wm_mode mode, const char *text);

/* The value of an available metric, given one value for each of its counters in order. */
double value_of(const struct wm_metric *metric, const double *counters, size_t count);
#define VALUE_OF(metric, ...)                                                                      \
    value_of(metric, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))
#define assert_near(value, expected) assert_true(is_near(value, expected))
bool is_near(double value, double expected);

/* Its metric or its command. */
const char *first_alternative(const struct wm_metric *metric);
bool has_note(const struct wm_metric *metric, const char *part);
/* Resolves each metric that is offered, in the catalog of its mode. Gives their number. */
size_t assert_alternatives_work(struct wm_catalog *catalogs[2], const struct wm_metric *metric);

void write_file(const char *path, const char *text);
const char *text_at(const json_t *object, const char *key);
/* Of the JSON that a command printed. */
const json_t *metric_at(const struct outcome *outcome, size_t index);

#endif
