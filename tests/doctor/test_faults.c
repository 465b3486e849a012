/* The fault sweep: test_faults COMMAND [PATTERN]. A first run of each scenario lists the calls that
 * it makes to the driver, CUPTI, NVPerf and NVML. Then each fails in turn, as a test of its own.
 * Without a pattern or WM_FULL, only a sample of them does. */
#include "doctor/sweep.h"

#include "base/strings.h"

enum {
    /* The driver, CUPTI and NVML all have this number for an unknown error. */
    UNKNOWN_ERROR = 999,
    NVPERF_ERROR = 1,
    STRIDE = 24,
};

struct point {
    const struct scenario *scenario;
    /* A variable of tests/fake/gpu.h, with its value. */
    char *fault;
    char *name;
};

static struct point *points;
static size_t point_count;

static const struct outcome *run_scenario(const struct scenario *scenario, const char *variable)
{
    const struct outcome *outcome =
        run("rm -rf *.db* temporary; mkdir temporary; TMPDIR=$PWD/temporary %s timeout -k 5 120 %s "
            "warpmeter %s %s; status=$?; rmdir temporary && exit $status",
            variable, scenario->prefix, scenario->command, scenario->arguments);
    assert_lacks(outcome->err, "fake GPU:");
    assert_lacks(outcome->err, "rmdir");
    return outcome;
}

static void survives(void **state)
{
    const struct point *point = *state;
    point->scenario->check(run_scenario(point->scenario, point->fault), true);
}

static void add_point(const struct scenario *scenario, const char *variable, const char *call,
                      long nth)
{
    char *fault = wm_format("%s=%s:%d:%ld", variable, call,
                            wm_starts_with(call, "NVPW") ? NVPERF_ERROR : UNKNOWN_ERROR, nth);
    *WM_APPEND(points, point_count) =
        (struct point){scenario, fault, wm_format("%s %s", scenario->name, fault)};
}

static void add_points(const struct scenario *scenario, struct wm_strings *seen)
{
    scenario->check(run_scenario(scenario, ""), false);
    /* Listing each call slows the sampler, which may then lose samples. */
    scenario->check(run_scenario(scenario, "FAKE_CALLS=$PWD/calls"), true);
    struct wm_strings lines = {0};
    wm_strings_split(
        &lines,
        run("grep -Ev '%s' calls | sort | uniq -c; rm calls", scenario->left_out ?: "^$")->out,
        "\n");
    assert_true(lines.count > 0);
    for (size_t i = 0; i < lines.count; i++) {
        char *rest;
        long uses = strtol(lines.items[i], &rest, 10);
        bool is_new = wm_strings_find(seen, ++rest) < 0;
        wm_strings_intern(seen, rest);
        const char *variable = strsep(&rest, " ");
        if (scenario->only_new_calls && !is_new)
            continue;
        add_point(scenario, variable, rest, 0);
        if (uses > 1 && !scenario->only_always)
            add_point(scenario, variable, rest, uses / 2 + 1);
    }
    wm_strings_clear(&lines);
}

static const char *command;

static void the_scenarios_work_without_faults(void **state)
{
    (void)state;
    struct wm_strings seen = {0};
    for (const struct scenario *scenario = scenarios; scenario->command; scenario++)
        if (strcmp(scenario->command, command) == 0)
            add_points(scenario, &seen);
    wm_strings_clear(&seen);
    assert_true(point_count > 0);
}

int main(int argc, char **argv)
{
    command = argc > 1 ? argv[1] : "";
    const struct CMUnitTest first[] = {cmocka_unit_test(the_scenarios_work_without_faults)};
    if (cmocka_run_group_tests(first, use_empty_machine, NULL) != 0)
        return 1;
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    struct CMUnitTest *tests = wm_alloc(point_count, sizeof(*tests));
    size_t drawn = 0;
    for (struct point *point = points; point < points + point_count; point++)
        if (argc > 2 || is_drawn(point->name, STRIDE))
            tests[drawn++] = (struct CMUnitTest){point->name, survives, .initial_state = point};
    int failed = _cmocka_run_group_tests(command, tests, drawn, NULL, NULL);
    printf("%s: %zu of %zu fault points, %d failed\n", command, drawn, point_count, failed);
    free(tests);
    return failed != 0;
}
