/* What is special about chips that share their SoC's memory. */
#ifndef WM_CATALOG_SOC_H
#define WM_CATALOG_SOC_H

#include "catalog/catalog.h"
#include "model/definition.h"

/* The row that makes a name one of the SoC's own counters on this chip, or NULL. */
const struct wm_variant *wm_soc_variant(const struct wm_definition *definition,
                                        const struct wm_chip *chip);
bool wm_soc_samples(const struct wm_catalog *catalog, const char *counter);
bool wm_soc_samples_any(const struct wm_catalog *catalog, const struct wm_strings *counters);
/* Whether it is a counter of the memory controller that CUPTI lists as the GPU's. */
bool wm_is_memory_controller_counter(const char *name);

void wm_soc_refuse_mixture(struct wm_problem *problem);

/* Offers the commands of data/soc_commands.tsv that work on the chip. */
void wm_soc_offer_commands(const char *chip, struct wm_problem *problem);
/* Only those that do not depend on the Linux kernel's counters. */
void wm_soc_offer_other_sources(const char *chip, struct wm_problem *problem);

#endif
