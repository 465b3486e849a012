#include "support/test.h"

#include "base/pattern_limits.h"

static void assert_refusal(const char *pattern, const char *limit)
{
    struct wm_problem error = {0};
    if (wm_pattern_is_within_limits(pattern, &error) != !limit)
        fail_msg("%.60s: %s", pattern, limit ? "it was accepted" : error.message);
    if (limit)
        assert_contains(error.message, limit);
    wm_problem_clear(&error);
}

static void assert_repeated(const char *before, const char *after, int count, const char *limit)
{
    char *pattern;
    size_t length;
    FILE *out = wm_open_text(&pattern, &length);
    for (int i = 0; i <= 2 * count; i++)
        fputs(i < count ? before : i == count ? "a" : after, out);
    fclose(out);
    assert_refusal(pattern, limit);
    free(pattern);
}

static void ordinary_patterns_pass(void **state)
{
    (void)state;
    static const char *const patterns[] = {"",
                                           "^(step|eval)/[0-9]{1,6}$",
                                           ".{1,1000}",
                                           "\\(\\\\1",
                                           "[]{9999999}[:alpha:]\\1]",
                                           "(a",
                                           "a)",
                                           "a{",
                                           "[",
                                           "\\"};
    for (size_t i = 0; i < WM_COUNT_OF(patterns); i++)
        assert_refusal(patterns[i], NULL);
    assert_refusal("^(.*)*(\\bstep\\b|eval)+$", NULL);
    assert_repeated("(^|/)step($|/)|", "", 100, NULL);
    assert_repeated("(", ")", 32, NULL);
    assert_repeated("^a_long_kernel_name$|", "", 500, NULL);
}

static void each_limit_is_named(void **state)
{
    (void)state;
    assert_repeated("(", ")", 33, "32 nested groups");
    assert_repeated("(", "", 15000, "32 nested groups");
    assert_repeated("(", ")+", 30, "1000 alternatives");
    assert_repeated("", "?", 15000, "1000 alternatives");
    assert_repeated("(\\b|\\B|^|$)", "", 20, "12 anchors");
    assert_repeated("(a*)*", "", 30, "12 anchors");
    assert_refusal("(a*|\\b(\\B|\\b|$))+", "12 anchors");
    assert_repeated("a|", "", 1001, "1000 alternatives");
    assert_repeated("a", "", 20000, "20000 characters");
    assert_refusal(".{1,32000}", "1000 alternatives");
    assert_refusal(".{,32000}", "1000 alternatives");
    assert_refusal("((a{200}){200}){0}", "20000 characters");
    assert_refusal("a{200}{200}", "20000 characters");
    assert_refusal("a{99999999999999999999,}", "20000 characters");
    assert_refusal("(a*)(a*)\\2", "back-references");
}

static void any_text_is_read_within_its_bounds(void **state)
{
    (void)state;
    static const char characters[] = "(){}[]^:.=,\\|*+?a19-";
    unsigned seed = 14;
    for (int i = 0; i < 20000; i++) {
        size_t length = (size_t)rand_r(&seed) % 12;
        char *pattern = wm_alloc(length + 1, 1);
        for (size_t at = 0; at < length; at++)
            pattern[at] = characters[(size_t)rand_r(&seed) % (sizeof(characters) - 1)];
        struct wm_problem error = {0};
        bool is_within = wm_pattern_is_within_limits(pattern, &error);
        assert_int_equal(error.reason, is_within ? WM_OK : WM_BAD_USAGE);
        wm_problem_clear(&error);
        free(pattern);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_patterns_pass),
        cmocka_unit_test(each_limit_is_named),
        cmocka_unit_test(any_text_is_read_within_its_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
