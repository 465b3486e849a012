/* A libFuzzer target for every reader, and for the report of what it read. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/report/report.h"
#include "import/import.h"
#include "output/common/writers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_report(const struct wm_recording *recording, struct wm_problem *error)
{
    struct wm_report report;
    FILE *nowhere = fopen("/dev/null", "we");
    if (!nowhere)
        abort();
    if (wm_report_open(&report, recording, &(struct wm_report_options){0}, error)) {
        wm_write_text(nowhere, &report, error);
        wm_report_close(&report);
    }
    fclose(nowhere);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The resolver has a fuzzer of its own, and would take most of the time. */
    setenv("WARPMETER_CUPTI", "/nonexistent", 0);
    int file = memfd_create("input", 0);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    char *path = wm_format("/proc/self/fd/%d", file);
    struct wm_problem error = {0};
    struct wm_recording *recording = wm_import_open(path, NULL, &error);
    /* A report takes much longer than the import. */
    if (recording && size % 8 == 0)
        write_report(recording, &error);
    /* Whatever was imported must be a sound recording. */
    if (error.reason == WM_SYSTEM_ERROR ||
        (error.reason && recording && wm_recording_info(recording, "format")))
        abort();
    wm_recording_close(recording);
    wm_problem_clear(&error);
    free(path);
    close(file);
    return 0;
}
