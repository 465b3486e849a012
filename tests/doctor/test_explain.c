/* Every result of CUPTI has a message, and every failure has a fix on every kind of machine. */
#include "doctor/doctor.h"

#include "base/data.h"
#include "base/strings.h"
#include "nvidia/api/cupti_calls.h"
#include "nvidia/explain.h"

/* With this export, the test program passes for CUPTI 13.2. */
__attribute__((visibility("default"))) char cuptiProfilerHostGetMetricsInSinglePassSet;

static void every_result_in_cuptis_header_has_its_name_and_a_message(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("sed -n 's/^ *\\(CUPTI_ERROR_[A-Z0-9_]*\\) *= *\\([1-9][0-9]*\\).*/\\2 "
            "(cuptiCall: \\1)/p' " CUPTI_HEADERS "/cupti_result.h");
    struct wm_strings lines = {0};
    wm_strings_split(&lines, outcome->out, "\n");
    assert_true(lines.count >= 45);
    for (size_t i = 0; i < lines.count; i++) {
        char *ending;
        struct wm_fault fault = {"cuptiCall", (int)strtol(lines.items[i], &ending, 10)};
        struct wm_problem problem = {0};
        wm_explain_fault(NULL, &fault, WM_NOT_COLLECTED, &problem);
        assert_contains(problem.message, ending);
        wm_problem_clear(&problem);
    }
    wm_strings_clear(&lines);
}

static CUptiResult crashing_name(CUptiResult result, const char **name)
{
    (void)result, (void)name;
    abort();
}

static void a_cupti_that_needs_a_driver_is_not_asked_without_one(void **state)
{
    (void)state;
    if (has_real_driver())
        skip();
    /* Its other functions are NULL. */
    const struct wm_cupti cupti = {.library = dlopen(NULL, RTLD_NOW),
                                   .cuptiGetResultString = crashing_name};
    static const struct {
        struct wm_fault fault;
        const char *says;
    } cases[] = {
        {{"cuptiSubscribe", CUPTI_ERROR_NOT_INITIALIZED}, "could not attach to the driver"},
        {{"cuptiProfilerBeginSession", CUPTI_ERROR_UNKNOWN}, "without giving a cause"},
        {{"cuptiSubscribe", 500}, "CUPTI result 500"},
    };
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        struct wm_problem problem = {0};
        wm_explain_fault(&cupti, &cases[i].fault, WM_NOT_COLLECTED, &problem);
        assert_contains(problem.message, cases[i].says);
        wm_problem_clear(&problem);
    }
}

static void every_fix_is_a_command_that_a_shell_can_parse(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("grep -v '^#' " WM_SOURCE_DIR "/data/fixes.tsv | cut -f3 | sh -n");
    assert_string_equal(outcome->err, "");
}

/* A machine is a set of bits, which `traits` names. */
struct condition {
    unsigned wanted;
    unsigned unwanted;
};

static struct condition read_condition(const char *when, struct wm_strings *traits)
{
    struct condition condition = {0};
    struct wm_strings words = {0};
    wm_strings_split(&words, when, " ");
    for (size_t i = 0; i < words.count; i++) {
        bool negated = *words.items[i] == '!';
        unsigned bit = 1U << wm_strings_intern(traits, words.items[i] + negated);
        *(negated ? &condition.unwanted : &condition.wanted) |= bit;
    }
    wm_strings_clear(&words);
    return condition;
}

static void assert_a_command_on_every_machine(const struct wm_table *fixes, const char *topic)
{
    struct wm_strings traits = {0};
    struct condition *conditions = NULL;
    size_t count = 0;
    /* Each suspect brings its own command, from profilers.tsv. */
    if (strcmp(topic, "busy") == 0)
        *WM_APPEND(conditions, count) = read_condition("suspects", &traits);
    for (size_t row = 0; row < fixes->rows; row++)
        if (strcmp(wm_table_cell(fixes, row, "topic"), topic) == 0 &&
            *wm_table_cell(fixes, row, "command"))
            *WM_APPEND(conditions, count) =
                read_condition(wm_table_cell(fixes, row, "when"), &traits);
    for (unsigned machine = 0; machine < 1U << traits.count; machine++) {
        bool served = false;
        for (size_t i = 0; i < count; i++)
            served |= !(conditions[i].wanted & ~machine) && !(conditions[i].unwanted & machine);
        if (!served)
            fail_msg("'%s' has no command for the bits %#x of: %s", topic, machine,
                     wm_strings_join(&traits, " "));
    }
    free(conditions);
    wm_strings_clear(&traits);
}

static void every_failure_has_a_command_on_every_machine(void **state)
{
    (void)state;
    const struct wm_table *faults = wm_data(WM_DATA_FAULTS);
    const struct wm_table *fixes = wm_data(WM_DATA_FIXES);
    for (size_t row = 0; row < faults->rows; row++)
        assert_a_command_on_every_machine(fixes, wm_table_cell(faults, row, "fixes"));
    for (size_t row = 0; row < fixes->rows; row++)
        assert_a_command_on_every_machine(fixes, wm_table_cell(fixes, row, "topic"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_result_in_cuptis_header_has_its_name_and_a_message),
        cmocka_unit_test(a_cupti_that_needs_a_driver_is_not_asked_without_one),
        cmocka_unit_test(every_fix_is_a_command_that_a_shell_can_parse),
        cmocka_unit_test(every_failure_has_a_command_on_every_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
