/* Copies one file's rows, with the ids that they have in the merged recording. */
#include "analysis/merge/merge_parts.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/names/spelling.h"
#include "base/order.h"
#include "store/lines.h"
#include "store/subtotals.h"
#include "store/thinning.h"
#include "store/windows.h"

enum {
    /* Bounds the GPU numbers of a damaged file. */
    MOST_GPUS = 1024
};

struct copy {
    struct wm_merge *merge;
    const struct wm_recording *file;
    /* NULL where it is taken whole. */
    const struct wm_condensing *condensing;
    struct wm_transfers transfers;
    int first_gpu;
    /* By the file's id, where 0 stays 0. Findings are added when a launch first needs them. */
    int64_t *contexts;
    int64_t *kernels;
    int64_t *ranges;
    int64_t *sites;
    int64_t *findings;
    /* The launches' ids in the file, in order, if it has timelines, and the first one's new id. */
    int64_t *launches;
    size_t launch_count;
    int64_t first_launch;
    /* Of the launches that its totals lack, by their new ids. */
    struct wm_untotalled *untotalled;
    int64_t timelines_before;
    int64_t periods_before;
    double values[WM_MAX_IMPORTED_COUNTERS];
};

static int gpu_of(const struct copy *copy, int gpu)
{
    struct wm_merge *merge = copy->merge;
    if (!merge->lessons->renumbers_gpus || gpu < 0)
        return gpu;
    gpu = copy->first_gpu + gpu % MOST_GPUS;
    if (merge->next_gpu <= gpu)
        merge->next_gpu = gpu + 1;
    return gpu;
}

/* Files of two runs may have the same rank, and their times must not add up. */
static bool is_rank_taken(const struct copy *copy, const struct wm_context *context)
{
    char *key = wm_format("%s\n%s", context->rank, context->host ? context->host : "");
    int64_t *owner = wm_index_at(&copy->merge->files_by_rank, key);
    free(key);
    int64_t self = (int64_t)copy->merge->files + 1;
    if (!*owner)
        *owner = self;
    return *owner != self;
}

static void add_contexts(struct copy *copy)
{
    const struct wm_recording *file = copy->file;
    const char *own_rank = wm_recording_info(file, "rank");
    bool has_ranks = false, repeats_rank = false;
    for (size_t i = 0; i < file->context_count; i++)
        has_ranks |= file->contexts[i].rank != NULL;

    /* A file without contexts is a rank all the same. */
    for (size_t i = 0; i < file->context_count || i == 0; i++) {
        struct wm_context context =
            file->context_count
                ? file->contexts[i]
                : (struct wm_context){.host = (char *)wm_recording_info(file, "host")};
        if (!has_ranks)
            context.rank = own_rank ? (char *)own_rank : file->path;
        char *renamed = NULL;
        if (context.rank && is_rank_taken(copy, &context))
            context.rank = renamed = wm_format("%s in %s", context.rank, file->path);
        repeats_rank |= renamed != NULL;
        context.gpu = gpu_of(copy, context.gpu);
        copy->contexts[i + 1] = wm_writer_add_context(copy->merge->writer, &context);
        free(renamed);
    }
    if (repeats_rank)
        wm_merge_note(copy->merge, file,
                      &(struct wm_problem){.reason = WM_BAD_USAGE,
                                           .message = "an earlier file has the same rank and "
                                                      "host, so they may be of different runs"});
}

/* Tools spell one name in several ways, and finding that out is slow. */
static int64_t add_kernel(struct wm_merge *merge, const struct wm_kernel *kernel)
{
    char *spelling = wm_spell(kernel->name, WM_SPELLING_WHOLE);
    char *key = wm_format("%s %s", wm_kernel_kind(kernel), spelling);
    int64_t *id = wm_index_at(&merge->kernels, key);
    if (!*id)
        *id = wm_writer_add_kernel(merge->writer, kernel);
    free(key);
    free(spelling);
    return *id;
}

static void add_kernels_and_ranges(struct copy *copy)
{
    const struct wm_recording *file = copy->file;
    struct wm_writer *writer = copy->merge->writer;
    for (size_t i = 0; i < file->kernel_count; i++) {
        const struct wm_kernel *kernel = &file->kernels[i];
        char *key = wm_format("%s %s", wm_kernel_kind(kernel), kernel->name);
        int64_t *id = wm_index_at(&copy->merge->kernels_as_written, key);
        if (!*id)
            *id = add_kernel(copy->merge, kernel);
        for (size_t n = 0; n < kernel->footprint_count; n++)
            wm_writer_add_footprint(writer, *id, &kernel->footprints[n]);
        copy->kernels[i + 1] = *id;
        free(key);
        wm_writer_add_lines(writer, *id, kernel->lines);
    }
    for (size_t i = 0; i < file->range_count; i++)
        copy->ranges[i + 1] =
            wm_writer_add_range(writer, file->ranges[i].name, copy->ranges[file->ranges[i].parent]);
}

static void add_sites(struct copy *copy)
{
    for (size_t i = 0; i < copy->file->site_count; i++) {
        struct wm_site site = copy->file->sites[i];
        site.parent = copy->sites[site.parent];
        site.waited = copy->sites[site.waited];
        copy->sites[i + 1] = wm_writer_add_site(copy->merge->writer, &site);
    }
}

static double transfer(const struct wm_column *column, const double *values)
{
    if (!column->formula)
        return values[*column->inputs];
    double inputs[WM_MAX_COUNTERS], result;
    for (size_t i = 0; i < column->input_count; i++)
        if (isnan(inputs[i] = values[column->inputs[i]]))
            return NAN;
    return wm_formula_evaluate(column->formula, inputs, &result) ? result : NAN;
}

static struct wm_launch renumbered(const struct copy *copy, const struct wm_launch *launch)
{
    struct wm_launch merged = *launch;
    merged.kernel = copy->kernels[launch->kernel];
    merged.context = copy->contexts[launch->context];
    merged.range = copy->ranges[launch->range];
    merged.site = copy->sites[launch->site];
    return merged;
}

static void note_untotalled(struct copy *copy, int64_t old_id, int64_t id)
{
    const struct wm_recording *file = copy->file;
    if (!file->has_totals)
        copy->untotalled[0] =
            (struct wm_untotalled){copy->first_launch, copy->first_launch, id, false};
    for (size_t i = 0; file->has_totals && i < file->untotalled_count; i++) {
        struct wm_untotalled *launches = &copy->untotalled[i];
        if (old_id < file->untotalled[i].first_neighbour || old_id > file->untotalled[i].last)
            continue;
        if (!launches->first_neighbour)
            launches->first_neighbour = id;
        if (!launches->first && old_id >= file->untotalled[i].first)
            launches->first = id;
        launches->last = id;
    }
}

static void add_subtotal(void *argument, int64_t period, const struct wm_subtotal *subtotal)
{
    struct copy *copy = argument;
    struct wm_subtotal merged = *subtotal;
    merged.launch = renumbered(copy, &subtotal->launch);
    merged.timeline += merged.timeline ? copy->timelines_before : 0;
    period = copy->periods_before + (uint32_t)period;
    if (copy->merge->last_period < period)
        copy->merge->last_period = period;
    wm_writer_add_subtotal(copy->merge->writer, period, &merged);
}

static bool add_condensed_totals(struct copy *copy, struct wm_problem *error)
{
    struct wm_period kept = copy->condensing->kept;
    wm_writer_add_thinned(copy->merge->writer,
                          (struct wm_period){WM_ALL_TIME.start_ns, kept.start_ns});
    if (!copy->condensing->ends_run)
        wm_writer_add_thinned(copy->merge->writer,
                              (struct wm_period){kept.end_ns, WM_ALL_TIME.end_ns});
    copy->merge->condensed_files++;
    copy->merge->unsolved_files += !copy->condensing->solves;
    return wm_condensing_visit(copy->condensing, add_subtotal, copy, error);
}

static bool add_totals(struct copy *copy, struct wm_problem *error)
{
    const struct wm_recording *file = copy->file;
    for (size_t i = 0; i < file->window_count; i++) {
        struct wm_window window = file->windows[i];
        window.context = copy->contexts[window.context];
        wm_writer_set_window(copy->merge->writer, &window);
    }
    if (copy->condensing)
        return add_condensed_totals(copy, error);
    for (size_t i = 0; i <= file->untotalled_count; i++)
        if (copy->untotalled[i].first)
            wm_writer_add_untotalled(copy->merge->writer, &copy->untotalled[i]);
    for (size_t i = 0; i < file->thinned_count; i++)
        wm_writer_add_thinned(copy->merge->writer, file->thinned[i]);
    return wm_recording_visit_subtotals(file, add_subtotal, copy, error);
}

static void add_launch(void *argument, const struct wm_launch *launch, const double *values)
{
    struct copy *copy = argument;
    struct wm_writer *writer = copy->merge->writer;
    if (copy->condensing && launch->start_ns < copy->condensing->kept.start_ns)
        return;
    int64_t *finding = &copy->findings[launch->finding];
    if (launch->finding && !*finding)
        *finding = wm_writer_add_finding(writer, &copy->file->findings[launch->finding - 1]);
    struct wm_launch merged = renumbered(copy, launch);
    merged.finding = *finding;
    int64_t id = wm_writer_add_launch(writer, &merged);

    for (size_t i = 0; !copy->merge->is_packed && i < copy->transfers.count; i++) {
        const struct wm_transfer *each = &copy->transfers.items[i];
        copy->values[each->slot] = transfer(&each->column, values);
    }
    if (!copy->merge->is_packed)
        wm_writer_add_values(writer, id, copy->values);
    if (!copy->first_launch)
        copy->first_launch = id;
    note_untotalled(copy, launch->id, id);
    if (copy->file->timeline_count && !copy->file->is_packed)
        *WM_APPEND(copy->launches, copy->launch_count) = launch->id;
}

static void add_span(void *argument, const struct wm_span *span)
{
    const struct copy *copy = argument;
    struct wm_span merged = *span;
    merged.range = copy->ranges[span->range];
    wm_writer_add_span(copy->merge->writer, &merged);
}

/* Its GPU has a new number, so the info key timeline.ID says whose it is. */
static void note_owner(struct copy *copy, int gpu)
{
    char *key = wm_format("timeline.%zu", ++copy->merge->timelines);
    if (gpu == WM_WHOLE_SOC)
        wm_writer_set_info(copy->merge->writer, key, "%s", copy->file->path);
    else
        wm_writer_set_info(copy->merge->writer, key, "GPU %d in %s", gpu, copy->file->path);
    free(key);
}

static bool add_timelines(struct copy *copy, struct wm_problem *error)
{
    for (size_t i = 0; i < copy->file->timeline_count; i++) {
        struct wm_timeline merged = copy->file->timelines[i];
        const int64_t *launch = copy->launch_count
                                    ? bsearch(&merged.launch, copy->launches, copy->launch_count,
                                              sizeof(*launch), wm_compare_integers)
                                    : NULL;
        merged.launch = launch ? copy->first_launch + (launch - copy->launches) : 0;
        note_owner(copy, merged.gpu);
        merged.gpu = gpu_of(copy, merged.gpu);
        struct wm_writer *writer = copy->merge->writer;
        int64_t id = (int64_t)i + 1;
        if (copy->condensing
                ? !wm_merge_condensed_timeline(writer, copy->condensing, id, &merged, error)
                : !wm_merge_timeline(writer, copy->file, id, &merged, error))
            return false;
    }
    return true;
}

bool wm_merge_rows(struct wm_merge *merge, const struct wm_recording *file,
                   struct wm_problem *error)
{
    struct wm_condensing plan;
    bool condenses = wm_condensing_plan(&plan, &merge->budget, file, merge->wanted);
    const struct wm_recording detail =
        wm_recording_within(file, condenses ? plan.kept : WM_ALL_TIME);
    struct copy copy = {.merge = merge,
                        .file = file,
                        .condensing = condenses ? &plan : NULL,
                        .transfers = wm_merge_metrics(merge, file),
                        .first_gpu = merge->next_gpu,
                        .untotalled =
                            wm_alloc(file->untotalled_count + 1, sizeof(struct wm_untotalled)),
                        .timelines_before = (int64_t)merge->timelines,
                        .periods_before = merge->last_period,
                        .contexts = wm_alloc(file->context_count + 2, sizeof(int64_t)),
                        .kernels = wm_alloc(file->kernel_count + 1, sizeof(int64_t)),
                        .ranges = wm_alloc(file->range_count + 1, sizeof(int64_t)),
                        .sites = wm_alloc(file->site_count + 1, sizeof(int64_t)),
                        .findings = wm_alloc(file->finding_count + 1, sizeof(int64_t))};
    for (size_t i = 0; i < WM_COUNT_OF(copy.values); i++)
        copy.values[i] = NAN;
    add_contexts(&copy);
    add_kernels_and_ranges(&copy);
    add_sites(&copy);
    bool read = wm_recording_visit(&detail, WM_AS_STORED, add_launch, &copy, error) &&
                wm_recording_visit_spans(&detail, add_span, &copy, error) &&
                add_timelines(&copy, error) && add_totals(&copy, error);
    for (size_t i = 0; i < file->finding_count; i++)
        if (!copy.findings[i + 1] && file->findings[i].reason)
            wm_merge_note(merge, file, &file->findings[i]);

    wm_transfers_clear(&copy.transfers);
    free(copy.contexts);
    free(copy.kernels);
    free(copy.ranges);
    free(copy.sites);
    free(copy.findings);
    free(copy.launches);
    free(copy.untotalled);
    return read;
}
