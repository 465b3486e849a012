#include "doctor/sweep.h"

#include <ctype.h>
#include <math.h>

#include "base/strings.h"

/* A kernel's name is its work. */
#define COUNTED                                                                                    \
    "launch 100 100 9 stream 1 capture launch 7 7 1 end-capture graph 3 launch 300 300 2"
#define SAMPLED "sleep 5 launch 3000000 3000000 4 sleep 5 launch 2000000 2000000 1 sleep 5"
#define ENDING " say done exit 7"
#define ANY_REASON "]\n"
#define ALL_BUT_NVML " (cu|NVPW)"
#define BUSY "flock .fake-gpu-0"

static bool is_measured(json_t *value)
{
    return value && strcmp(text_of(value, "state"), "measured") == 0;
}

static void assert_true_if_measured(json_t *value, const char *key, double truth, double share)
{
    if (is_measured(value) && fabs(number_of(value, key) - truth) > share * truth)
        fail_msg("%s is measured, and the truth is %g", json_dumps(value, 0), truth);
    if (value && !is_measured(value))
        assert_true(json_is_string(json_object_get(value, "message")));
}

static json_t *report_after(const struct outcome *outcome)
{
    assert_string_equal(outcome->out, "done\n");
    assert_int_equal(outcome->status, 7);
    return report_of("");
}

static void check_kernels(json_t *report, double launches, double share, bool faulty)
{
    double seen = 0;
    for (size_t i = 0; i < count_of(report, "kernels"); i++) {
        json_t *kernel = json_array_get(json_object_get(report, "kernels"), i);
        json_t *metrics = json_object_get(kernel, "metrics");
        double work = strtod(text_of(kernel, "name"), NULL) ?: 7;
        double count = number_of(kernel, "launches");
        assert_true_if_measured(json_object_get(metrics, BYTES), "value", count * work, share);
        assert_true_if_measured(json_object_get(metrics, ADDS), "value", count * work, share);
        assert_true_if_measured(json_object_get(metrics, "duration"), "value",
                                count * (1000 + work) * 1e-9, 1e-3);
        seen += count;
    }
    if (seen != launches)
        assert_true(faulty && count_of(report, "findings") > 0);
}

static void check_stat(const struct outcome *outcome, bool faulty)
{
    check_kernels(report_after(outcome), 14, 0, faulty);
}

static void check_record(const struct outcome *outcome, bool faulty)
{
    json_t *report = report_after(outcome);
    check_kernels(report, 5, 0.1, faulty);
    size_t measured = 0;
    for (size_t i = 0; i < count_of(report, "series"); i++) {
        json_t *series = json_array_get(json_object_get(report, "series"), i);
        if (strcmp(text_of(series, "name"), BYTES) == 0)
            assert_true_if_measured(series, "total", 14e6, 1e-3);
        else if (strcmp(text_of(series, "name"), "sm_active") == 0)
            assert_true_if_measured(series, "mean", 2, 1e-6);
        measured += is_measured(series);
    }
    assert_true(measured || faulty);
}

/* With nothing to sample, top says why and ends. A value that is not measured is a word, or has ~
 * before it. */
static void check_top(const struct outcome *outcome, bool faulty)
{
    if (faulty && outcome->status == 1) {
        assert_string_equal(outcome->out, "");
        assert_contains(outcome->err, ANY_REASON);
        return;
    }
    assert_int_equal(outcome->status, 0);
    const char *active = strstr(outcome->err, "(gpm)") ? "active=2.0%" : "active=100.0%";
    size_t measured = 0;
    for (const char *at = outcome->out; (at = strchr(at, '=')); at++) {
        if (!isdigit((unsigned char)at[1]))
            continue;
        if (!wm_starts_with(at - 2, "bw=1.00 GB/s") && !wm_starts_with(at - 6, active))
            fail_msg("a wrong value is in:\n%s", outcome->out);
        measured++;
    }
    assert_true(measured || (faulty && strstr(outcome->err, ANY_REASON)));
}

static void check_doctor(const struct outcome *outcome, bool faulty)
{
    size_t agreeing = 0;
    for (size_t i = 0; i < count_of(outcome->json, "proof"); i++) {
        json_t *trial = json_array_get(json_object_get(outcome->json, "proof"), i);
        if (json_is_null(json_object_get(trial, "value")))
            continue;
        assert_true(fabs(number_of(trial, "value") / number_of(trial, "truth") - 1) < 0.1);
        agreeing++;
    }
    assert_each_finding_has_a_fix(outcome->json);
    /* It never passes on less than the whole proof. */
    assert_int_equal(outcome->status, count_of(outcome->json, "findings") ? 3 : 0);
    assert_true(outcome->status == 0 ? agreeing == 8 : faulty);
}

const struct scenario scenarios[] = {
    {"stat", "batches", "", "--batch 4 -m " BYTES " -- " PROGRAM " " COUNTED ENDING,
     .check = check_stat},
    {"stat", "replay", "", "-m " BYTES "," ADDS " -- " PROGRAM " " COUNTED ENDING, check_stat,
     .left_out = "_TOOL ", .only_always = true},
    {"stat", "busy", BUSY, "--exact -m " BYTES " -- " PROGRAM " " COUNTED ENDING, check_stat,
     .only_new_calls = true},
    {"record", "sampling", "", "-m " BYTES " -- " PROGRAM " " SAMPLED ENDING,
     .check = check_record},
    {"record", "busy", BUSY, "-m sm_active -- " PROGRAM " " SAMPLED " sleep 500" ENDING,
     check_record, .left_out = ALL_BUT_NVML},
    {"top", "sampling", "env FAKE_HOG=1", "-i 20ms -n 3 -m sm_active,bw=dram_read_bytes/duration",
     check_top, .only_always = true},
    {"top", "busy", BUSY, "-i 200ms -n 3 -m sm_active", check_top, .left_out = ALL_BUT_NVML},
    {"doctor", "proof", "env FAKE_SCALE='" TRUE_COUNTS "'", "--json", check_doctor,
     .left_out = "FAIL cupti|NVPW|PmSampling", .only_always = true},
    {0},
};
