/* nsys's SQLite exports. The tables that hold the profiled user's environment and command line
 * (TARGET_INFO_SYSTEM_ENV, META_DATA_CAPTURE) are never read. */
#include "import/timelines/nsys.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "import/timelines/readers.h"
#include "model/chip.h"

static void read_start(struct wm_nsys *nsys)
{
    struct wm_foreign_db *file = &nsys->file;
    sqlite3_stmt *row =
        wm_foreign_query(file, "SELECT * FROM %s WHERE utcEpochNs > 0",
                         wm_foreign_rows(file, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs"));
    if (wm_foreign_step(file, row))
        wm_builder_set_start(nsys->builder, sqlite3_column_int64(row, 0));
    sqlite3_finalize(row);
}

static void add_finding(struct wm_nsys *nsys, struct wm_problem *finding)
{
    wm_writer_add_finding(wm_builder_writer(nsys->builder), finding);
    wm_problem_clear(finding);
}

/* Whether the program launched kernels of which nsys got no record. */
static bool explain_lost_kernels(struct wm_nsys *nsys)
{
    struct wm_foreign_db *file = &nsys->file;
    if (nsys->kernels)
        return false;
    sqlite3_stmt *row = wm_foreign_query(
        file,
        "SELECT count(*) FROM %s WHERE nameId IN (SELECT id FROM %s WHERE value GLOB "
        "'cu*Launch*Kernel*' OR value GLOB 'cu*GraphLaunch*')",
        wm_foreign_rows(file, "CUPTI_ACTIVITY_KIND_RUNTIME", "nameId"),
        wm_foreign_rows(file, "StringIds", "id value"));
    int64_t calls = wm_foreign_step(file, row) ? sqlite3_column_int64(row, 0) : 0;
    sqlite3_finalize(row);
    if (!calls)
        return false;
    struct wm_problem finding = {0};
    wm_fail(&finding, WM_SAMPLES_LOST,
            "%s launch %s traced, and no kernel's record came back, as when nsys is older than "
            "the GPU or its driver, or the program ends before the records are saved",
            wm_format_count((uint64_t)calls).text, calls == 1 ? "call was" : "calls were");
    wm_offer_command(&finding, "warpmeter doctor", "checks the driver, the toolkit and the GPU");
    wm_offer_command(&finding, "nsys profile --cuda-flush-interval=100 PROGRAM",
                     "with the newest nsys; saves more often");
    add_finding(nsys, &finding);
    return true;
}

static void explain_no_samples(struct wm_nsys *nsys)
{
    struct wm_problem finding = {0};
    wm_fail(&finding, WM_NOT_COLLECTED, "the export has no GPU metrics%s",
            nsys->launches ? ", so its kernels have only their times" : " and no CUDA trace");
    wm_offer_command(&finding, "warpmeter record -- PROGRAM",
                     "samples them and traces the kernels");
    wm_offer_command(&finding, "sudo nsys profile --gpu-metrics-devices=all PROGRAM",
                     "older versions call it --gpu-metrics-device");
    struct wm_chip chip;
    const char *name = wm_builder_chip(nsys->builder);
    if (name && wm_chip_find(name, &chip) && wm_chip_has(&chip, "soc"))
        wm_offer_command(&finding, "sudo nsys profile --soc-metrics=true PROGRAM",
                         "memory traffic of the CPU, GPU and peripherals");
    add_finding(nsys, &finding);
}

static char *describe_damage(const struct wm_foreign_db *file, const struct wm_input *input)
{
    if (!file->cut_short)
        return file->damage ? wm_format("is damaged (%s)", file->damage) : NULL;
    return wm_format("is cut short, at %s of %s bytes", wm_format_count(input->size).text,
                     wm_format_count(file->whole_size).text);
}

static bool conclude(struct wm_nsys *nsys, const struct wm_input *input, struct wm_problem *error)
{
    char *damage = describe_damage(&nsys->file, input);
    if (!damage) {
        if (!explain_lost_kernels(nsys) && !nsys->timelines)
            explain_no_samples(nsys);
        return true;
    }
    bool kept = nsys->launches || nsys->samples;
    struct wm_problem finding = {0};
    if (kept)
        wm_fail(&finding, WM_BAD_FILE, "the file %s; only what could still be read is shown",
                damage);
    else
        wm_fail(error, WM_BAD_FILE, "cannot read %s: it %s, and no launch or sample is left",
                input->name, damage);
    wm_offer_command(kept ? &finding : error,
                     "nsys export --type sqlite --force-overwrite true FILE.nsys-rep",
                     "exports it again");
    if (kept)
        add_finding(nsys, &finding);
    free(damage);
    return kept;
}

static bool read_export(const struct wm_input *input, struct wm_builder *builder,
                        struct wm_problem *error)
{
    struct wm_nsys nsys = {.builder = builder};
    bool read = wm_foreign_open(&nsys.file, input, error);
    if (read) {
        if (wm_foreign_has(&nsys.file, "StringIds", "value") &&
            wm_foreign_has(&nsys.file, "StringIds", "id"))
            nsys.find_string =
                wm_foreign_query(&nsys.file, "SELECT value FROM StringIds WHERE id = ?");
        read_start(&nsys);
        wm_nsys_read_gpus(&nsys);
        wm_nsys_read_launches(&nsys);
        wm_nsys_read_samples(&nsys);
        if (nsys.gpu_count)
            wm_nsys_use_gpu(&nsys, nsys.gpus[0].id);
        wm_nsys_read_diagnostics(&nsys);
        read = conclude(&nsys, input, error);
    }
    sqlite3_finalize(nsys.find_string);
    wm_nsys_free_gpus(&nsys);
    wm_foreign_close(&nsys.file);
    return read;
}

/* People cut exports down to the tables that they need, so any of these will do. A file that is cut
 * short may have lost them all, and is told so. */
static bool is_export(const struct wm_input *input)
{
    static const char *const tables[] = {"StringIds", "TARGET_INFO_GPU", "GPU_METRICS",
                                         "SOC_METRICS"};
    if (!wm_is_sqlite(input))
        return false;
    struct wm_foreign_db file;
    struct wm_problem error = {0};
    bool opened = wm_foreign_open(&file, input, &error), found = file.cut_short;
    for (size_t i = 0; opened && !found && i < WM_COUNT_OF(tables); i++)
        found = wm_foreign_has(&file, tables[i], NULL);
    wm_foreign_close(&file);
    wm_problem_clear(&error);
    return found;
}

const struct wm_reader wm_nsys_reader = {"nsys-sqlite", "nsys's SQLite exports", is_export,
                                         read_export};
