/* Shares the requested metrics out between the SoC and the GPU. */
#ifndef WM_SOURCES_SOC_REQUEST_H
#define WM_SOURCES_SOC_REQUEST_H

#include "platform/meter.h"

/* Fills a zeroed request with the metrics that are the SoC's to give or to explain, and adds the
 * others to `rest`. With no list it takes the default. The request gets every counter that can be
 * read, in the meter's order, so that a later report or audit has them all. */
void wm_soc_request(const struct wm_meter *meter, const struct wm_strings *lists,
                    struct wm_request *request, struct wm_strings *rest);

#endif
