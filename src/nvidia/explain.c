#include "nvidia/explain.h"

#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "base/strings.h"
#include "nvidia/driver.h"
#include "nvidia/host.h"
#include "nvidia/nvml.h"

enum {
    DRIVER_OF_12_6 = 12060
};

static size_t find_row(const struct wm_table *table, const char *column, const char *text)
{
    size_t row = 0;
    while (row < table->rows && strcmp(wm_table_cell(table, row, column), text) != 0)
        row++;
    return row;
}

/* The table comes first, since CUPTI 13.2 cannot be asked where no driver works. */
static char *name_cupti_result(const struct wm_cupti *cupti, int result)
{
    const struct wm_table *table = wm_data(WM_DATA_FAULTS);
    char *number = wm_format("%d", result);
    size_t row = find_row(table, "cupti", number);
    char *name = row < table->rows        ? wm_strdup(wm_table_cell(table, row, "result"))
                 : wm_host_answers(cupti) ? wm_strdup(wm_cupti_result_name(cupti, result))
                                          : wm_format("CUPTI result %d", result);
    free(number);
    return name;
}

static char *name_result(const struct wm_cupti *cupti, const struct wm_fault *fault)
{
    if (wm_starts_with(fault->call, "cupti"))
        return name_cupti_result(cupti, fault->result);
    if (wm_starts_with(fault->call, "NVPW"))
        return wm_format("NVPerf status %d", fault->result);
    if (wm_starts_with(fault->call, "nvml"))
        return wm_strdup(wm_nvml_result_text(fault->result));
    if (wm_starts_with(fault->call, "cu"))
        return wm_strdup(wm_driver_result_name(fault->result));
    return wm_strdup(strerror(fault->result));
}

/* False where the table lacks the result. */
static bool look_up(const char *result, enum wm_reason otherwise, struct wm_problem *problem)
{
    const struct wm_table *table = wm_data(WM_DATA_FAULTS);
    size_t row = find_row(table, "result", result);
    bool known = row < table->rows;
    if (known) {
        const char *reason = wm_table_cell(table, row, "reason");
        wm_fail(problem, *reason ? wm_reason_from_name(reason) : otherwise, "%s",
                wm_table_cell(table, row, "cause"));
        wm_offer_fixes(wm_table_cell(table, row, "fixes"), problem);
    }
    return known;
}

bool wm_explain_result(const char *result, struct wm_problem *problem)
{
    if (!look_up(result, WM_NOT_COLLECTED, problem))
        wm_fail(problem, WM_NOT_COLLECTED, "%s", result);
    return false;
}

/* CUPTI 12.1 begins no session on driver 580, and gives no cause. */
static bool is_outgrown(const struct wm_cupti *cupti, const struct wm_fault *fault,
                        const char *result)
{
    return strcmp(fault->call, "cuptiProfilerBeginSession") == 0 &&
           strcmp(result, "CUPTI_ERROR_UNKNOWN") == 0 && wm_host_answers(cupti) &&
           wm_cupti_version(cupti) < WM_CUPTI_12_6 && wm_driver_cuda_version() >= DRIVER_OF_12_6;
}

static const char *row_of(const struct wm_cupti *cupti, const struct wm_fault *fault,
                          const char *result)
{
    if (strcmp(fault->call, "cuInit") == 0 && strcmp(result, "CUDA_ERROR_UNKNOWN") == 0)
        return "UNSTARTED";
    return is_outgrown(cupti, fault, result) ? "OUTGROWN" : result;
}

bool wm_explain_fault(const struct wm_cupti *cupti, const struct wm_fault *fault,
                      enum wm_reason otherwise, struct wm_problem *problem)
{
    char *result = name_result(cupti, fault);
    if (look_up(row_of(cupti, fault, result), otherwise, problem)) {
        char *cause = problem->message;
        problem->message = wm_format("%s (%s: %s)", cause, fault->call, result);
        free(cause);
    } else {
        wm_fail(problem, otherwise, "%s failed: %s", fault->call, result);
    }
    free(result);
    return false;
}

bool wm_result_has_reason(const char *result)
{
    const struct wm_table *table = wm_data(WM_DATA_FAULTS);
    size_t row = find_row(table, "result", result);
    bool has_reason = row < table->rows && *wm_table_cell(table, row, "reason");
    return has_reason;
}
