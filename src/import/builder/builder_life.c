/* Starts and ends a builder, with all of its parts. */
#include "import/builder/builder_parts.h"

#include <stdlib.h>

struct wm_builder *wm_builder_create(struct wm_writer *writer, const char *chip)
{
    struct wm_builder *builder = wm_alloc(1, sizeof(*builder));
    builder->writer = writer;
    struct wm_chip chosen;
    if (chip) {
        wm_chip_find(chip, &chosen);
        builder->chosen_chip = wm_strdup(chosen.name);
    }
    wm_builder_metric(builder, &(struct wm_foreign_metric){.name = "duration",
                                                           .unit = "s",
                                                           .counter = WM_DURATION_COUNTER});
    return builder;
}

void wm_builder_finish(struct wm_builder *builder)
{
    wm_builder_store_metrics(builder);
    wm_builder_store_not_found(builder);
    if (wm_builder_chip(builder))
        wm_writer_set_info(builder->writer, "chip", "%s", wm_builder_chip(builder));
    wm_builder_free(builder);
}

void wm_builder_free(struct wm_builder *builder)
{
    wm_builder_free_metrics(builder);
    wm_builder_free_causes(builder);
    wm_index_clear(&builder->contexts);
    wm_index_clear(&builder->kernels);
    free(builder->chosen_chip);
    free(builder->device);
    free(builder->capability);
    free(builder);
}
