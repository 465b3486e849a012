/* What is special about chips that share their SoC's memory. */
#ifndef WM_CATALOG_SOC_H
#define WM_CATALOG_SOC_H

#include "catalog/catalog.h"

/* Lets a sampling catalog answer for the counters that the chip's SoC samples without CUPTI. */
void wm_soc_hold_counters(struct wm_catalog *catalog);
bool wm_soc_samples(const struct wm_catalog *catalog, const char *counter);
bool wm_soc_samples_any(const struct wm_catalog *catalog, const struct wm_strings *counters);
/* Whether it is a counter of the memory controller that CUPTI lists as the GPU's. */
bool wm_is_memory_controller_counter(const char *name);

/* Completes a translated metric: its notes, and the counters that the audit holds its own against.
 * Returns false, with the problem set, if it mixes the SoC's counters with the GPU's. */
bool wm_soc_complete(struct wm_catalog *catalog, struct wm_metric *metric);
void wm_soc_refuse_mixture(struct wm_problem *problem);

/* Offers the commands of data/soc_commands.tsv that work on the chip. */
void wm_soc_offer_commands(const char *chip, struct wm_problem *problem);
/* Only those that do not depend on the Linux kernel's counters. */
void wm_soc_offer_other_sources(const char *chip, struct wm_problem *problem);

#endif
