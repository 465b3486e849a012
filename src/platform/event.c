#include "platform/event.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/sysroot.h"

enum {
    LINE_BYTES = 256,
    CONFIG_BITS = 64,
};

static bool read_line(const char *pmu, const char *folder, const char *name, char *line)
{
    char *path = wm_format("%s/%s%s", pmu, folder, name);
    wm_sysroot_read(path, line, LINE_BYTES);
    free(path);
    line[strcspn(line, "\r\n")] = '\0';
    return *line;
}

static __u64 *config_named(struct perf_event_attr *attributes, const char *name)
{
    return strcmp(name, "config") == 0    ? &attributes->config
           : strcmp(name, "config1") == 0 ? &attributes->config1
           : strcmp(name, "config2") == 0 ? &attributes->config2
                                          : NULL;
}

/* A format such as "config1:0-3,8" names the bits that take the value's, lowest first. */
static bool place_value(char *format, uint64_t value, struct perf_event_attr *attributes)
{
    __u64 *config = config_named(attributes, strsep(&format, ":"));
    if (!config || !format)
        return false;
    for (char *range; (range = strsep(&format, ","));) {
        char *end;
        unsigned long first = strtoul(range, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        if (!isdigit((unsigned char)*range) || *end || first > last || last >= CONFIG_BITS)
            return false;
        for (unsigned long bit = first; bit <= last; bit++, value >>= 1)
            *config |= (value & 1) << bit;
    }
    return !value;
}

/* "event=0x1a5", or a bare name for 1. */
static bool apply_term(const char *pmu, char *term, struct perf_event_attr *attributes)
{
    const char *name = strsep(&term, "=");
    char *end = "";
    uint64_t value = term ? strtoull(term, &end, 0) : 1;
    if (*end || end == term)
        return false;
    __u64 *whole = config_named(attributes, name);
    if (whole)
        *whole |= value;
    char format[LINE_BYTES];
    return whole ||
           (read_line(pmu, "format/", name, format) && place_value(format, value, attributes));
}

bool wm_event_describe(const char *pmu, const char *event, const char *terms,
                       struct perf_event_attr *attributes, int *cpu, struct wm_problem *error)
{
    char line[LINE_BYTES];
    char *path = wm_format("%s/type", pmu);
    uint64_t type = 0;
    bool typed = !wm_sysroot_number(path, &type) && type <= UINT32_MAX;
    free(path);
    if (!typed || !read_line(pmu, "events/", event, line))
        return wm_fail(error, WM_UNSUPPORTED_PLATFORM, "%s does not describe its %s", pmu,
                       typed ? event : "type");
    *attributes = (struct perf_event_attr){.size = sizeof(*attributes), .type = (uint32_t)type};

    struct wm_strings all = {0};
    wm_strings_split(&all, line, ", ");
    wm_strings_split(&all, terms, ",");
    size_t done = 0;
    while (done < all.count && apply_term(pmu, all.items[done], attributes))
        done++;
    bool described = done == all.count;
    if (!described)
        wm_fail(error, WM_UNSUPPORTED_PLATFORM, "%s has no usable format for the term %s of %s",
                pmu, all.items[done], event);
    wm_strings_clear(&all);

    /* A PMU outside the cores counts for all of them, through the one that it names. */
    read_line(pmu, "", "cpumask", line);
    *cpu = (int)(strtoul(line, NULL, 10) & INT_MAX);
    return described;
}
