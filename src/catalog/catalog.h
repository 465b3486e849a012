/* What one chip offers in one mode, whoever says so. Every answer from CUPTI is remembered. */
#ifndef WM_CATALOG_CATALOG_H
#define WM_CATALOG_CATALOG_H

#include "catalog/metrics.h"
#include "model/chip.h"
#include "nvidia/host.h"

enum wm_source {
    WM_SOURCE_CUPTI,
    /* data/nvprof.tsv, for a chip that only nvprof can profile. */
    WM_SOURCE_NVPROF,
    WM_SOURCE_RECORDING,
};

/* What it takes for a listed counter to be called collectable. */
enum wm_rigour {
    WM_PROOF_CONFIGURATION,
    /* That survey.h does not refuse it. */
    WM_PROOF_SURVEY,
    WM_PROOF_NONE,
};

struct wm_catalog {
    enum wm_source source;
    struct wm_chip chip;
    enum wm_mode mode;
    const struct wm_cupti *cupti;
    /* NULL unless the source is CUPTI, and it can profile the chip in this mode. */
    struct wm_host *host;
    enum wm_rigour proof;
    /* Private to survey.c. */
    struct wm_strings surveyed;
    /* Private to soc.c. */
    struct wm_strings from_soc;

    /* The rest is private to catalog*.c. */
    void *answers;
    /* Where the source is not CUPTI, every full name. */
    struct wm_strings held;
    struct wm_strings bases;
    struct wm_catalog *owner;
    struct wm_catalog **relatives;
    size_t relative_count;
};

/* NULL unless the full name is listed. It lasts as long as the catalog. */
const struct wm_counter *wm_catalog_counter(struct wm_catalog *catalog, const char *name);
/* Adds a counter to a catalog whose source is not CUPTI. */
void wm_catalog_hold(struct wm_catalog *catalog, const struct wm_counter *counter);
/* Makes a counter collectable without listing it among the bases. False if it already is. */
bool wm_catalog_vouch(struct wm_catalog *catalog, const struct wm_counter *counter);
void wm_catalog_forget(struct wm_catalog *catalog);

/* Returns the proof that was required before. */
enum wm_rigour wm_catalog_require(struct wm_catalog *catalog, enum wm_rigour proof);
/* Whether counters that each can be collected can be so together. */
bool wm_catalog_fits(struct wm_catalog *catalog, const struct wm_strings *names);
/* Whether the full name is listed and can be configured: when sampling, in one pass. */
bool wm_catalog_collects(struct wm_catalog *catalog, const char *name);
/* The passes that these full names take together, or 0 if they cannot be configured. A
 * configuration that works is proof for each of its counters. */
size_t wm_catalog_passes(struct wm_catalog *catalog, const struct wm_strings *names);
/* CUPTI 13 puts mcc__ counters in no configuration with the GPU's own, though each can have one. */
bool wm_catalog_keeps_apart(struct wm_catalog *catalog, const struct wm_strings *names);
size_t wm_catalog_passes_alone(struct wm_catalog *catalog, const char *name);

const struct wm_strings *wm_catalog_bases(struct wm_catalog *catalog);
bool wm_catalog_has_base(struct wm_catalog *catalog, const char *base);
void wm_catalog_suffixes(struct wm_catalog *catalog, const char *base, struct wm_strings *suffixes);
/* The base name with the suffix that people mean when they give none, or NULL if it is unknown. */
char *wm_catalog_natural_name(struct wm_catalog *catalog, const char *base);
const char *wm_natural_suffix(const struct wm_host_metric *metric);
/* The catalog's own spelling of a name that may be in any letter case. */
char *wm_catalog_spelling(struct wm_catalog *catalog, const char *name);

/* What nvprof has on a chip. */
struct wm_catalog *wm_catalog_of_nvprof(const struct wm_chip *chip);
/* Another chip or mode from the same source, which this catalog owns. */
struct wm_catalog *wm_catalog_relative(struct wm_catalog *catalog, const char *chip,
                                       enum wm_mode mode);
struct wm_catalog *wm_catalog_other_mode(struct wm_catalog *catalog);

#endif
