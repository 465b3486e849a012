/* Devices, contexts, kernels and findings. */
#include "import/builder/builder_parts.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_KERNEL_NAME = 65536
};

struct wm_writer *wm_builder_writer(struct wm_builder *builder)
{
    return builder->writer;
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

struct demangling {
    char text[LONGEST_KERNEL_NAME];
    size_t length;
    jmp_buf too_long;
};

static void add_piece(const char *piece, size_t length, void *argument)
{
    struct demangling *demangling = argument;
    if (length >= sizeof(demangling->text) - demangling->length)
        longjmp(demangling->too_long, 1);
    memcpy(demangling->text + demangling->length, piece, length);
    demangling->length += length;
}

/* Back-references let a short symbol stand for a name of any length, so the demangler is stopped.
 * It holds no memory of its own. */
static bool demangle(const char *symbol, struct demangling *demangling)
{
    if (setjmp(demangling->too_long))
        return false;
    return cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP, add_piece,
                                      demangling);
}

static int64_t intern_kernel(struct wm_builder *builder, const char *symbol, const char *name,
                             struct wm_kernel kind)
{
    int64_t *id = wm_index_at(&builder->kernels, symbol);
    if (*id)
        return *id;
    struct demangling *demangling = wm_alloc(1, sizeof(*demangling));
    kind.symbol = (char *)symbol;
    kind.name = demangle(symbol, demangling) ? demangling->text : (char *)name;
    *id = wm_writer_add_kernel(builder->writer, &kind);
    free(demangling);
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
