#include "support/test.h"

#include "analysis/names/match.h"
#include "analysis/names/spelling.h"

enum {
    MOST = 3
};

/* Gives the partner of the first old name. Each list ends with NULL. */
static ptrdiff_t match(const char *const *olds, const char *const *news)
{
    struct wm_kernel kernels[2][MOST];
    const struct wm_kernel *pointers[2][MOST];
    ptrdiff_t partners[2][MOST];
    struct wm_candidates sides[2];
    for (int side = 0; side < 2; side++) {
        sides[side] = (struct wm_candidates){pointers[side], 0, partners[side]};
        for (const char *const *name = side ? news : olds; *name; name++) {
            size_t i = sides[side].count++;
            kernels[side][i] = (struct wm_kernel){.name = (char *)*name, .symbol = (char *)*name};
            pointers[side][i] = &kernels[side][i];
        }
    }
    wm_match_kernels(sides);
    return partners[0][0];
}

#define NAMES(...) ((const char *[]){__VA_ARGS__, NULL})

static void tools_spellings_match(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"add(float const*, float*, int)", "add(float const *, float*, int)"},
        {"add(float const*, float*, int)", "add(const float *, float *, int)"},
        {"lib::add<float>(float const*)", "add"},
        {"k<4u, true, (Mode)1>(int)", "void k<(unsigned int)4, (bool)1, 1>(T1)"},
        {"a::(anonymous namespace)::k<b::c<int> >(int)", "void a::<unnamed>::k<b::c<int>>(int)"},
        {"at::native::k<2, at::native::f<float>(Iterator&, float const&)::{lambda(int)#1}>(int)",
         "void at::k<2, void at::f<float>(Iterator &, const T1 &)::[lambda(int) (instance "
         "1)]>(T3)"},
        {"wrap<&(void pack<float>(float*))>(int)", "void wrap<&pack<float>>(int)"},
        {"memcpy HtoD", "[CUDA memcpy HtoD]"},
    };
    for (size_t i = 0; i < WM_COUNT_OF(pairs); i++)
        for (int first = 0; first < 2; first++)
            if (match(NAMES(pairs[i][first]), NAMES("other", pairs[i][!first])) != 1)
                fail_msg("%s does not match %s", pairs[i][first], pairs[i][!first]);
}

static void other_kernels_do_not(void **state)
{
    (void)state;
    assert_int_equal(match(NAMES("k<128>(int)"), NAMES("k<256>(int)")), -1);
    assert_int_equal(match(NAMES("k<1>(int)"), NAMES("k<1, 2>(int)")), -1);
    assert_int_equal(match(NAMES("a::k(int)"), NAMES("b::k(int)")), -1);
    assert_int_equal(match(NAMES("k<{lambda()#1}>()"), NAMES("k<[lambda() (instance 2)]>()")), -1);
    assert_int_equal(match(NAMES("k"), NAMES("k<1>()", "k<2>()")), -1);
    assert_int_equal(match(NAMES("k(int)", "k(float)"), NAMES("k(float)", "k(int)")), 1);
}

static void any_text_has_a_spelling_that_matches_itself(void **state)
{
    (void)state;
    static const char *const pieces[] = {"(", ")",     "<",         ">",    "::",   "&",
                                         "k", "1u",    " ",         "void", "\xff", "(instance ",
                                         "[", "const", "<unnamed>", "-"};
    unsigned seed = 1;
    for (int round = 0; round < 2000; round++) {
        struct wm_strings parts = {0};
        for (int i = rand_r(&seed) % 12; i > 0; i--)
            wm_strings_add(&parts, pieces[(size_t)rand_r(&seed) % WM_COUNT_OF(pieces)]);
        char *name = wm_strings_join(&parts, ""), *spaced = wm_format(" %s", name);
        char *bare = wm_spell(name, WM_SPELLING_NO_TEMPLATES);
        assert_null(strchr(bare, '<'));
        assert_int_equal(match(NAMES(name), NAMES(spaced)), 0);
        free(bare);
        free(spaced);
        free(name);
        wm_strings_clear(&parts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tools_spellings_match),
        cmocka_unit_test(other_kernels_do_not),
        cmocka_unit_test(any_text_has_a_spelling_that_matches_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
