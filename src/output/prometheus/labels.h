/* Prometheus's text format. */
#ifndef WM_OUTPUT_PROMETHEUS_LABELS_H
#define WM_OUTPUT_PROMETHEUS_LABELS_H

#include <stdio.h>

/* A family whose name ends in _total is a counter, and any other a gauge. */
void wm_prometheus_head(FILE *out, const char *family, const char *help);
void wm_prometheus_pair(FILE *out, const char *name, const char *value);
/* With the comma before it. */
void wm_prometheus_label(FILE *out, const char *name, const char *value);

#endif
