/* A libFuzzer target: any bytes are either refused with a message, or give a recording that can be
 * audited and reported. */
#include "import_timelines/fuzz_timelines.h"

#include <stdlib.h>
#include <unistd.h>

#include "analysis/report/report.h"
#include "import/import.h"
#include "output/common/writers.h"

static void report_or_abort(const struct wm_recording *recording)
{
    struct wm_problem error = {0};
    struct wm_report report;
    FILE *out = fopen("/dev/null", "w");
    if (!out || !wm_report_open(&report, recording, &(struct wm_report_options){0}, &error) ||
        !wm_write_json(out, &report, &error)) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    wm_report_close(&report);
    fclose(out);
}

bool is_imported(const uint8_t *data, size_t size)
{
    const char *folder = getenv("TMPDIR");
    char *path = wm_format("%s/fuzzed.XXXXXX", folder ? folder : "/tmp");
    int file = mkstemp(path);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    close(file);
    struct wm_problem error = {0};
    struct wm_recording *recording =
        wm_import_open(path, &(struct wm_import_options){.board = "128-bit"}, &error);
    bool imported = recording != NULL;
    if (imported)
        report_or_abort(recording);
    else if (error.reason != WM_BAD_FILE)
        abort();
    wm_recording_close(recording);
    wm_problem_clear(&error);
    remove(path);
    free(path);
    return imported;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    is_imported(data, size);
    return 0;
}
