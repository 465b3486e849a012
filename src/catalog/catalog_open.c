#include "catalog/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/soc.h"
#include "model/definition.h"
#include "nvidia/device.h"

static void hold_nvprof_names(struct wm_catalog *catalog)
{
    wm_catalog_hold(catalog, &(struct wm_counter){"duration", "s", 1, WM_COMBINE_SUM});
    for (const struct wm_definition *each = wm_definitions(); each->name; each++) {
        if (!wm_definition_in_nvprof(each, &catalog->chip))
            continue;
        bool count = !strchr(each->unit, '/') && *each->unit && *each->unit != '%';
        wm_catalog_hold(catalog, &(struct wm_counter){(char *)each->name, (char *)each->unit, 1,
                                                      count ? WM_COMBINE_SUM : WM_COMBINE_MEAN});
    }
}

static struct wm_catalog *create(enum wm_source source, const struct wm_cupti *cupti,
                                 const struct wm_chip *chip, enum wm_mode mode)
{
    struct wm_catalog *catalog = wm_alloc(1, sizeof(*catalog));
    *catalog = (struct wm_catalog){.source = source, .chip = *chip, .mode = mode, .cupti = cupti};
    if (source == WM_SOURCE_CUPTI)
        catalog->host = wm_host_open(cupti, chip->name, mode == WM_MODE_SAMPLE);
    if (source == WM_SOURCE_NVPROF && mode == WM_MODE_KERNEL)
        hold_nvprof_names(catalog);
    return catalog;
}

/* Lets a sampling catalog answer for the counters that the chip's SoC samples without CUPTI. */
static void hold_soc_counters(struct wm_catalog *catalog)
{
    if (catalog->mode != WM_MODE_SAMPLE || catalog->source == WM_SOURCE_RECORDING)
        return;
    for (const struct wm_definition *each = wm_definitions(); each->name; each++) {
        if (!wm_soc_variant(each, &catalog->chip))
            continue;
        enum wm_combine combine = strcmp(each->unit, "B") == 0 ? WM_COMBINE_SUM : WM_COMBINE_MEAN;
        wm_catalog_vouch(catalog,
                         &(struct wm_counter){(char *)each->name, (char *)each->unit, 1, combine});
        wm_strings_add(&catalog->from_soc, each->name);
    }
    /* Every sample has a length, even where CUPTI samples nothing. */
    if (catalog->from_soc.count && !catalog->host)
        wm_catalog_vouch(catalog,
                         &(struct wm_counter){WM_DURATION_COUNTER, "s", 1, WM_COMBINE_SUM});
}

struct wm_catalog *wm_catalog_of_nvprof(const struct wm_chip *chip)
{
    return create(WM_SOURCE_NVPROF, NULL, chip, WM_MODE_KERNEL);
}

static struct wm_catalog *refuse_chip(const struct wm_cupti *cupti, const struct wm_chip *chip,
                                      struct wm_problem *error)
{
    if (wm_chip_has(chip, "dropped"))
        wm_fail(error, WM_UNSUPPORTED_PLATFORM, "%s has dropped %s; use CUPTI 12.0 to 13.0",
                wm_cupti_path(cupti), chip->name);
    else
        wm_fail(error, WM_TOOLKIT_TOO_OLD,
                "%s does not know %s; set WARPMETER_CUPTI to a newer CUPTI", wm_cupti_path(cupti),
                chip->name);
    return NULL;
}

struct wm_catalog *wm_catalog_open(const struct wm_cupti *cupti, const char *chip,
                                   enum wm_mode mode, struct wm_problem *error)
{
    struct wm_chip found;
    bool in_table = wm_chip_find(chip, &found);
    if (wm_chip_has(&found, "nvprof")) {
        wm_fail(error, WM_UNSUPPORTED_PLATFORM, "CUPTI's profiler does not cover %s (%s)",
                found.name, found.architecture);
        wm_offer_command(error, "nvprof --metrics all PROGRAM", "from CUDA 12 or older");
        return NULL;
    }
    struct wm_strings chips = {0};
    if (!wm_host_chips(cupti, &chips, error))
        return NULL;
    bool in_cupti = wm_strings_find(&chips, found.name) >= 0;
    wm_strings_clear(&chips);
    if (!in_cupti && !in_table) {
        wm_chip_fail_unknown(chip, error);
        return NULL;
    }
    if (!in_cupti)
        return refuse_chip(cupti, &found, error);

    struct wm_catalog *catalog = create(WM_SOURCE_CUPTI, cupti, &found, mode);
    if (catalog->host || wm_catalog_other_mode(catalog)->host)
        return catalog;
    wm_catalog_close(catalog);
    wm_fail(error, WM_UNSUPPORTED_PLATFORM, "%s lists %s but has no metrics for it",
            wm_cupti_path(cupti), found.name);
    return NULL;
}

static struct wm_catalog *browse_this_gpu(enum wm_mode mode, struct wm_problem *error)
{
    const struct wm_cupti *cupti = wm_host_locate(error);
    struct wm_device device;
    if (!cupti)
        return NULL;
    if (wm_device_first(cupti, &device, error))
        return wm_catalog_browse(device.chip, mode, error);
    wm_fail(error, error->reason,
            "%s, so name the GPU with --chip: a chip (gh100), a product (\"RTX 4090\") or an "
            "architecture (sm_90)",
            error->message);
    return NULL;
}

struct wm_catalog *wm_catalog_browse(const char *chip, enum wm_mode mode, struct wm_problem *error)
{
    if (!chip)
        return browse_this_gpu(mode, error);
    struct wm_chip found;
    wm_chip_find(chip, &found);
    struct wm_catalog *catalog;
    if (wm_chip_has(&found, "nvprof")) {
        catalog = create(WM_SOURCE_NVPROF, NULL, &found, mode);
    } else {
        const struct wm_cupti *cupti = wm_host_locate(error);
        catalog = cupti ? wm_catalog_open(cupti, chip, mode, error) : NULL;
    }
    if (catalog)
        hold_soc_counters(catalog);
    return catalog;
}

struct wm_catalog *wm_catalog_of_counters(const char *chip, enum wm_mode mode,
                                          const struct wm_counter *counters, size_t count)
{
    struct wm_chip found;
    wm_chip_find(chip ? chip : "", &found);
    struct wm_catalog *catalog = create(WM_SOURCE_RECORDING, NULL, &found, mode);
    for (size_t i = 0; i < count; i++)
        wm_catalog_hold(catalog, &counters[i]);
    return catalog;
}

static bool is_for(const struct wm_catalog *catalog, const char *chip, enum wm_mode mode)
{
    return catalog->mode == mode && strcmp(catalog->chip.name, chip) == 0;
}

struct wm_catalog *wm_catalog_relative(struct wm_catalog *catalog, const char *chip,
                                       enum wm_mode mode)
{
    struct wm_catalog *owner = catalog->owner ? catalog->owner : catalog;
    if (is_for(owner, chip, mode))
        return owner;
    for (size_t i = 0; i < owner->relative_count; i++)
        if (is_for(owner->relatives[i], chip, mode))
            return owner->relatives[i];
    struct wm_chip found;
    wm_chip_find(chip, &found);
    struct wm_catalog *relative = create(owner->source, owner->cupti, &found, mode);
    relative->owner = owner;
    hold_soc_counters(relative);
    *WM_APPEND(owner->relatives, owner->relative_count) = relative;
    return relative;
}

struct wm_catalog *wm_catalog_other_mode(struct wm_catalog *catalog)
{
    return wm_catalog_relative(catalog, catalog->chip.name,
                               catalog->mode == WM_MODE_KERNEL ? WM_MODE_SAMPLE : WM_MODE_KERNEL);
}

void wm_catalog_close(struct wm_catalog *catalog)
{
    if (!catalog)
        return;
    for (size_t i = 0; i < catalog->relative_count; i++)
        wm_catalog_close(catalog->relatives[i]);
    free(catalog->relatives);
    wm_catalog_forget(catalog);
    wm_strings_clear(&catalog->held);
    wm_strings_clear(&catalog->surveyed);
    wm_strings_clear(&catalog->from_soc);
    wm_strings_clear(&catalog->bases);
    wm_host_close(catalog->host);
    free(catalog);
}
