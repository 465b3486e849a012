/* Devices, contexts, kernels and findings. */
#include "import/builder/builder_parts.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/demangle.h"

struct wm_writer *wm_builder_writer(struct wm_builder *builder)
{
    return builder->writer;
}

void wm_builder_set_start(struct wm_builder *builder, int64_t epoch_ns)
{
    time_t seconds = (time_t)(epoch_ns / (int64_t)WM_SECOND);
    char started[32];
    strftime(started, sizeof(started), "%FT%TZ", gmtime_r(&seconds, &(struct tm){0}));
    wm_writer_set_info(builder->writer, "started", "%s", started);
}

/* A product's name is the more exact, unless the capability shows that it was misread. */
static bool find_chip(const char *device, const char *capability, struct wm_chip *chip)
{
    struct wm_chip named, capable;
    /* A device that is only a number is an index, not a capability. */
    bool has_name =
        device && device[strspn(device, "0123456789. ")] && wm_chip_find(device, &named);
    bool has_capability = capability && wm_chip_find(capability, &capable);
    if (has_name && (!has_capability || strcmp(named.architecture, capable.architecture) == 0))
        *chip = named;
    else if (has_capability)
        *chip = capable;
    return has_name || has_capability;
}

static bool keep_first(struct wm_builder *builder, char **kept, const char *key, const char *text)
{
    if (*kept || !text || !*text)
        return false;
    *kept = wm_strdup(text);
    wm_writer_set_info(builder->writer, key, "%s", text);
    return true;
}

void wm_builder_set_device(struct wm_builder *builder, const char *device, const char *capability)
{
    bool changed = keep_first(builder, &builder->device, "device", device);
    changed |= keep_first(builder, &builder->capability, "compute_capability", capability);
    if (changed)
        find_chip(builder->device, builder->capability, &builder->chip);
}

const char *wm_builder_chip(const struct wm_builder *builder)
{
    return *builder->chip.name ? builder->chip.name : builder->chosen_chip;
}

int64_t wm_builder_context(struct wm_builder *builder, const char *host, int pid, int gpu,
                           const char *device, const char *capability)
{
    char *key = wm_format("%d %d %s", pid, gpu, host ? host : "");
    int64_t *id = wm_index_at(&builder->contexts, key);
    free(key);
    wm_builder_set_device(builder, device, capability);
    if (*id)
        return *id;
    struct wm_chip chip;
    const char *chip_name =
        find_chip(device, capability, &chip) ? chip.name : wm_builder_chip(builder);
    *id = wm_writer_add_context(builder->writer, &(struct wm_context){.pid = pid,
                                                                      .gpu = gpu,
                                                                      .device = (char *)device,
                                                                      .chip = (char *)chip_name,
                                                                      .host = (char *)host});
    return *id;
}

static int64_t intern_kernel(struct wm_builder *builder, const char *symbol, const char *name,
                             struct wm_kernel kind)
{
    int64_t *id = wm_index_at(&builder->kernels, symbol);
    if (*id)
        return *id;
    char *demangled = wm_demangle(symbol);
    kind.symbol = (char *)symbol;
    kind.name = demangled ? demangled : (char *)name;
    *id = wm_writer_add_kernel(builder->writer, &kind);
    free(demangled);
    return *id;
}

int64_t wm_builder_kernel(struct wm_builder *builder, const char *symbol)
{
    return wm_builder_named_kernel(builder, symbol, symbol);
}

int64_t wm_builder_named_kernel(struct wm_builder *builder, const char *symbol, const char *name)
{
    return intern_kernel(builder, symbol, name, (struct wm_kernel){0});
}

int64_t wm_builder_copy(struct wm_builder *builder, const char *name)
{
    return intern_kernel(builder, name, name, (struct wm_kernel){.is_copy = true});
}

int64_t wm_builder_graph(struct wm_builder *builder, const char *name)
{
    return intern_kernel(builder, name, name, (struct wm_kernel){.is_graph = true});
}

int64_t wm_builder_finding(struct wm_builder *builder, enum wm_reason reason, const char *format,
                           ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct wm_problem finding = {.reason = reason, .message = wm_vformat(format, arguments)};
    va_end(arguments);
    int64_t id = wm_writer_add_finding(builder->writer, &finding);
    wm_problem_clear(&finding);
    return id;
}
