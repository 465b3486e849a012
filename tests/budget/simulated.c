#include "budget/simulated.h"

const struct workload host_bound = {.seconds = 12,
                                    .budget = 0.0016,
                                    .launches = 8,
                                    .kernel_ns = 50000,
                                    .call_ns = 500000,
                                    .trace_ns = 1000,
                                    .queue_ns = 1000 * MS,
                                    .sample_ns = 5 * MS};
const struct workload stalling = {.seconds = 30,
                                  .budget = 0.0004,
                                  .launches = 60,
                                  .kernel_ns = 130000,
                                  .call_ns = 20000,
                                  .trace_ns = 1000,
                                  .stall_ns = 300 * MS,
                                  .queue_ns = 500 * MS,
                                  .sample_ns = 5 * MS};
const struct workload gpu_bound = {.seconds = 9,
                                   .budget = 0.01,
                                   .notes_sites = true,
                                   .launches = 231,
                                   .kernel_ns = 36500,
                                   .call_ns = 20000,
                                   .queue_ns = 60 * MS,
                                   .stall_ns = MS / 10,
                                   .sample_ns = MS};
struct truth truth;

char *path_of_recording(void)
{
    return wm_strdup(run("rm -f warpmeter.db; printf %%s \"$PWD/warpmeter.db\"")->out);
}

json_t *simulated(struct workload workload, unsigned seed)
{
    char *path = path_of_recording();
    truth = simulate(&workload, seed, path);
    free(path);
    return report_of("");
}

bool holds(json_t *value, double right)
{
    assert_string_equal(text_of(value, "state"), "estimated");
    assert_true(number_of(value, "coverage") < 1);
    return number_of(value, "low") <= right && right <= number_of(value, "high");
}

int check_totals(json_t *report, const struct workload *workload, double tolerance)
{
    int held = 0;
    for (int i = 0; i < STEP_KERNELS; i++) {
        json_t *kernel = kernel_named(report, (char[]){'k', (char)('0' + i), 0});
        double launches = truth.launches[i],
               time_ns = launches * (i + 1) * (double)workload->kernel_ns;
        assert_near(number_of(kernel, "launches"), launches, tolerance * launches);
        held += holds(json_object_get(kernel, "scaled_launches"), launches) &&
                holds(metric_of(kernel, "duration"), time_ns / 1e9) &&
                (workload->is_unsampled || holds(metric_of(kernel, BYTES), time_ns));
    }
    return held;
}

double in_summary(json_t *report, const char *key)
{
    return number_of(json_object_get(report, "summary"), key);
}
