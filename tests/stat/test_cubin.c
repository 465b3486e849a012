#include "support/test.h"

#include "fake/cubin.h"
#include "nvidia/undocumented/cubin.h"

static char found[512];

static void note(const char *symbol)
{
    size_t used = strlen(found);
    snprintf(found + used, sizeof(found) - used, "%s ", symbol);
}

/* From a block of just this size, so that a read past it is caught. */
static const char *printers_in(const void *cubin, size_t size)
{
    void *copy = memcpy(wm_alloc(size, 1), cubin, size);
    *found = 0;
    wm_cubin_find_printers(copy, size, note);
    free(copy);
    return found;
}

static void callers_of_printf_are_found_through_other_functions(void **state)
{
    (void)state;
    struct fake_cubin cubin = fake_cubin();
    assert_string_equal(printers_in(&cubin, sizeof(cubin)), "greet say ");
    cubin.sections[3].sh_size = 0;
    assert_string_equal(printers_in(&cubin, sizeof(cubin)), "greet say quiet ");
}

static void a_damaged_cubin_is_read_within_its_bounds(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        struct fake_cubin cubin = fake_cubin();
        for (int i = 0; i < 3; i++)
            ((unsigned char *)&cubin)[(size_t)rand_r(&seed) % sizeof(cubin)] =
                (unsigned char)rand_r(&seed);
        assert_true(strlen(printers_in(&cubin, sizeof(cubin) - (size_t)(round % 4) * 7)) <
                    sizeof(found) - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(callers_of_printf_are_found_through_other_functions),
        cmocka_unit_test(a_damaged_cubin_is_read_within_its_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
