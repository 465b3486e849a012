#include "output/prometheus/labels.h"

#include <stdlib.h>

#include "base/strings.h"
#include "base/text.h"

void wm_prometheus_head(FILE *out, const char *family, const char *help)
{
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", family, help, family,
            wm_ends_with(family, "_total") ? "counter" : "gauge");
}

void wm_prometheus_pair(FILE *out, const char *name, const char *value)
{
    char *printable = wm_printable(value);
    fprintf(out, "%s=\"", name);
    for (const char *at = printable; *at; at++)
        fprintf(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    fputc('"', out);
    free(printable);
}

void wm_prometheus_label(FILE *out, const char *name, const char *value)
{
    fputc(',', out);
    wm_prometheus_pair(out, name, value);
}
