#include <string.h>

#include "collect/whole_steps.h"
#include "support/test.h"

/* A letter is a kernel, called 10 ns after the last, or with it if it is a capital. They come last
 * first, as threads' buffers may. */
static struct wm_whole_steps steps_of(const char *kernels, size_t *known_length)
{
    struct wm_step_search search = {0};
    for (size_t i = strlen(kernels); i-- > 0;) {
        size_t call = i;
        while (kernels[call] < 'a')
            call--;
        wm_step_search_add(&search, &(struct wm_launch){.kernel = kernels[i] % 32,
                                                        .called_ns = 10 * (int64_t)call + 10,
                                                        .start_ns = 100 * (int64_t)i + 50});
    }
    struct wm_whole_steps steps = wm_step_search_find(&search, known_length);
    wm_step_search_end(&search);
    return steps;
}

static void the_rest_of_a_step_is_cut_off(void **state)
{
    (void)state;
    struct wm_whole_steps steps = steps_of("abxababxababxa", &(size_t){0});
    assert_int_equal(steps.cut_ns, 110);
    assert_int_equal(steps.span_ns, 1000);
    assert_true(steps.share == 10.0 / 14);
}

static void what_does_not_repeat_twice_needs_a_known_length(void **state)
{
    (void)state;
    size_t length = 0;
    assert_int_equal(steps_of("ababxabab", &length).cut_ns, 0);
    assert_int_equal(steps_of("abababxabababx", &length).cut_ns, 0);
    assert_int_equal(length, 7);
    /* Like layers on both sides of the step's end are no second step. */
    assert_int_equal(steps_of("ababxabab", &length).cut_ns, 0);
    assert_int_equal(steps_of("abxabababxa", &length).cut_ns, 80);
}

static void nothing_else_is_cut(void **state)
{
    (void)state;
    static const char *const windows[] = {"", "a", "aaaaa", "abcabc", "abcabcxabcab", "aBABA"};
    for (size_t i = 0; i < WM_COUNT_OF(windows); i++)
        assert_int_equal(steps_of(windows[i], &(size_t){0}).cut_ns, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rest_of_a_step_is_cut_off),
        cmocka_unit_test(what_does_not_repeat_twice_needs_a_known_length),
        cmocka_unit_test(nothing_else_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
