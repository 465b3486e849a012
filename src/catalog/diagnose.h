/* Why a catalog cannot give one name. */
#ifndef WM_CATALOG_DIAGNOSE_H
#define WM_CATALOG_DIAGNOSE_H

#include "catalog/catalog.h"

/* Sets the reason, the message and the alternatives. */
void wm_diagnose(struct wm_catalog *catalog, const char *typed, struct wm_problem *problem);

#endif
