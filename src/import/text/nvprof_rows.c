#include "import/text/nvprof.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *field(const struct wm_nvprof *nvprof, const char *heading)
{
    return wm_cell(&nvprof->row, wm_cells_find(&nvprof->header, heading));
}

static bool is_blank(const char *text)
{
    return !*text || strcmp(text, "-") == 0;
}

static struct wm_parsed_value reading_at(const struct wm_nvprof *nvprof, ptrdiff_t index,
                                         enum wm_column_source source, const struct wm_line *line)
{
    return (struct wm_parsed_value){.label = {.source = source,
                                              .section = "",
                                              .table = "",
                                              .name = wm_cell(&nvprof->header, index),
                                              .unit = wm_cell(&nvprof->units, index)},
                                    .text = wm_cell(&nvprof->row, index),
                                    .launches = 1,
                                    .line = line->number};
}

static bool is_copy(const char *name)
{
    return wm_starts_with(name, "[CUDA mem") || wm_starts_with(name, "[Unified Memory Memcpy");
}

/* The caller frees result.device. */
static struct wm_result result_of(const struct wm_nvprof *nvprof, const char *name)
{
    const char *device = field(nvprof, "Device");
    if (is_blank(device))
        device = nvprof->device ? nvprof->device : "";
    int gpu;
    char *product = wm_split_device(device, &gpu);
    return (struct wm_result){.name = name,
                              .is_copy = is_copy(name),
                              .device = product,
                              .pid = nvprof->pid,
                              .gpu = gpu,
                              .stream = (uint32_t)wm_count_or_zero(field(nvprof, "Stream")),
                              .launches = 1};
}

int64_t wm_nvprof_kernel_number(struct wm_nvprof *nvprof, const char *name)
{
    int64_t *number = wm_index_at(&nvprof->kernels, name);
    if (!*number)
        *number = ++nvprof->kernel_count;
    return *number;
}

/* The tables of one run fill in the same launches. A row that comes again is of other launches:
 * those of another run, or of another kernel with the same name. */
static void add_summary(struct wm_nvprof *nvprof, const char *name,
                        const struct wm_parsed_value *reading)
{
    struct wm_result result = result_of(nvprof, name);
    int64_t kernel =
        name == nvprof->kernel ? nvprof->kernel_number : wm_nvprof_kernel_number(nvprof, name);
    char *row =
        wm_format("%d %d %" PRId64 " %s", nvprof->table, result.gpu, kernel, reading->label.name);
    char *key = wm_format("%" PRId64 " %d %" PRId64, ++*wm_index_at(&nvprof->repeats, row),
                          result.gpu, kernel);
    wm_gather_add(&nvprof->summaries, key, 0, &result, reading);
    free(key);
    free(row);
    free((char *)result.device);
}

static bool is_number(const char *text)
{
    struct wm_number number;
    return wm_read_number(text, &number);
}

static bool add_times(struct wm_nvprof *nvprof, const struct wm_line *line)
{
    const char *type = field(nvprof, "Type"), *name = field(nvprof, "Name");
    if (*type)
        nvprof->in_other_type = !wm_starts_with(type, "GPU activities");
    struct wm_parsed_value time =
        reading_at(nvprof, wm_cells_find(&nvprof->header, "Time"), WM_FROM_NVPROF_TRACE, line);
    if (!wm_read_invocations(field(nvprof, "Calls"), &time.launches) || !*name ||
        !is_number(time.text))
        return false;
    if (nvprof->in_other_type)
        return true;
    struct wm_number share;
    if (wm_read_number(field(nvprof, "Time(%)"), &share)) {
        nvprof->shares += fmin(share.with_point, share.with_comma);
        nvprof->share_count++;
    }
    time.label.name = "Duration";
    time.label.is_time = true;
    time.role = WM_ROLE_TOTAL;
    add_summary(nvprof, name, &time);
    return true;
}

static bool add_counts(struct wm_nvprof *nvprof, const struct wm_line *line)
{
    bool is_event = nvprof->table == WM_NVPROF_EVENTS;
    /* An event's average is rounded to a whole number, and its total is not. */
    ptrdiff_t total = wm_cells_find(&nvprof->header, "Total");
    struct wm_parsed_value count =
        reading_at(nvprof, total >= 0 ? total : wm_cells_find(&nvprof->header, "Avg"),
                   is_event ? WM_FROM_NVPROF_EVENTS : WM_FROM_NVPROF_METRICS, line);
    count.label.section = is_event ? "event" : "metric";
    count.label.name = field(nvprof, is_event ? "Event Name" : "Metric Name");
    count.role = total >= 0 ? WM_ROLE_TOTAL : WM_ROLE_METRIC;
    const char *name = nvprof->delimiter ? field(nvprof, "Kernel") : nvprof->kernel;
    /* Words under Min are the end of a description, in a row that lacks its last cell. */
    const char *least = field(nvprof, "Min");
    if (!strpbrk(least, "0123456789") && !wm_is_absent(least))
        return false;
    if (!wm_read_invocations(field(nvprof, "Invocations"), &count.launches) || !name || !*name ||
        !*count.label.name || !*count.text)
        return false;
    add_summary(nvprof, name, &count);
    return true;
}

/* Text ends a launch's name with the number of its API call, as in "add(int) [108]". */
static char *without_correlation(const char *name)
{
    const char *bracket = strrchr(name, '[');
    bool has_number = bracket && bracket > name && bracket[-1] == ' ' && bracket[1] != ']' &&
                      strcmp(bracket + 1 + strspn(bracket + 1, "0123456789"), "]") == 0;
    return wm_strndup(name, has_number ? (size_t)(bracket - 1 - name) : strlen(name));
}

static void read_shape(const struct wm_nvprof *nvprof, const char *kind, uint32_t dimensions[3])
{
    char heading[16];
    snprintf(heading, sizeof(heading), "%s Size", kind);
    const char *whole = field(nvprof, heading);
    wm_read_dimensions(whole, strlen(whole), dimensions);
    for (int i = 0; !*whole && i < 3; i++) {
        snprintf(heading, sizeof(heading), "%s %c", kind, 'X' + i);
        dimensions[i] = (uint32_t)wm_count_or_zero(field(nvprof, heading));
    }
}

static void add_traced_values(struct wm_nvprof *nvprof, const struct wm_line *line)
{
    static const char *const headings[] = {
        "Start",  "Duration",  "Regs*",       "Registers Per Thread",
        "SSMem*", "DSMem*",    "Static SMem", "Dynamic SMem",
        "Size",   "Throughput"};
    for (size_t i = 0; i < WM_COUNT_OF(headings); i++) {
        struct wm_parsed_value reading = reading_at(
            nvprof, wm_cells_find(&nvprof->header, headings[i]), WM_FROM_NVPROF_TRACE, line);
        if (is_blank(reading.text))
            continue;
        /* The star refers to a footnote. */
        char *name = wm_strndup(headings[i], strcspn(headings[i], "*"));
        reading.label.name = name;
        reading.label.is_time = i < 2;
        reading.role = i == 0 ? WM_ROLE_START : WM_ROLE_METRIC;
        wm_results_add(&nvprof->scan->results, &reading);
        free(name);
    }
}

static void add_counted_values(struct wm_nvprof *nvprof, const struct wm_line *line)
{
    static const char *const descriptions[] = {"Device", "Context", "Stream", "Kernel",
                                               "Correlation ID"};
    ptrdiff_t described[WM_COUNT_OF(descriptions)];
    for (size_t i = 0; i < WM_COUNT_OF(descriptions); i++)
        described[i] = wm_cells_find(&nvprof->header, descriptions[i]);
    for (ptrdiff_t i = 0; i < (ptrdiff_t)nvprof->row.count; i++) {
        struct wm_parsed_value reading = reading_at(nvprof, i, WM_FROM_NVPROF_METRICS, line);
        const char *name = reading.label.name;
        bool is_metric = *name && strnlen(name, WM_LONGEST_TITLE) < WM_LONGEST_TITLE;
        for (size_t j = 0; j < WM_COUNT_OF(descriptions); j++)
            is_metric &= described[j] != i;
        if (!is_metric)
            continue;
        if (!nvprof->units.count && wm_ends_with(name, "_throughput") && *reading.text &&
            !wm_ends_with(reading.text, "/s") && is_number(reading.text))
            wm_results_refuse(&nvprof->scan->results, line->number,
                              "the row of units under the header is missing");
        wm_results_add(&nvprof->scan->results, &reading);
    }
}

static bool add_launch(struct wm_nvprof *nvprof, const struct wm_line *line)
{
    bool is_counted = nvprof->table == WM_NVPROF_COUNTED_TRACE;
    if (is_counted ? !is_number(field(nvprof, "Stream")) : !is_number(field(nvprof, "Start")))
        return false;
    char *name = without_correlation(field(nvprof, is_counted ? "Kernel" : "Name"));
    struct wm_result result = result_of(nvprof, name);
    read_shape(nvprof, "Grid", result.shape.grid);
    read_shape(nvprof, "Block", result.shape.block);
    result.is_copy |= !result.shape.grid[0] && is_number(field(nvprof, "Size"));
    bool is_whole = *name;
    /* API calls, markers and page faults have no grid. */
    if (is_whole && (is_counted || result.is_copy || result.shape.grid[0])) {
        nvprof->has_trace = true;
        wm_results_begin(&nvprof->scan->results, &result);
        (is_counted ? add_counted_values : add_traced_values)(nvprof, line);
        wm_results_end(&nvprof->scan->results);
    }
    free((char *)result.device);
    free(name);
    return is_whole;
}

bool wm_nvprof_add_row(struct wm_nvprof *nvprof, const struct wm_line *line)
{
    switch (nvprof->table) {
    case WM_NVPROF_TIMES:
        return add_times(nvprof, line);
    case WM_NVPROF_METRICS:
    case WM_NVPROF_EVENTS:
        return add_counts(nvprof, line);
    default:
        return add_launch(nvprof, line);
    }
}
