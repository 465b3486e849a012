/* Seeded damage to sound files, through the fuzz target. */
#include "import_timelines/fixture.h"
#include "import_timelines/fuzz_timelines.h"

enum {
    MOST_BYTES = 65536,
    MOST_CHANGES = 8,
};

static void assert_survives_damage(const char *path)
{
    static uint8_t sound[MOST_BYTES], damaged[MOST_BYTES];
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    size_t size = fread(sound, 1, sizeof(sound), file), imported = 0;
    fclose(file);
    assert_true(is_imported(sound, size));
    unsigned short seed[3] = {1, 2, 3};
    size_t rounds = is_full_run() ? 150 : 40;
    for (size_t round = 0; size && round < rounds; round++) {
        memcpy(damaged, sound, size);
        for (long changes = nrand48(seed) % MOST_CHANGES; changes > 0; changes--)
            damaged[(size_t)nrand48(seed) % size] = (uint8_t)nrand48(seed);
        imported += is_imported(damaged, round % 3 ? size : (size_t)nrand48(seed) % size);
    }
    assert_true(imported > rounds / 2);
}

static void a_damaged_export_is_read_or_refused(void **state)
{
    (void)state;
    make_export("");
    assert_survives_damage("export.sqlite");
}

static void a_damaged_log_is_read_or_refused(void **state)
{
    (void)state;
    run("for s in 10 10 11 12 40; do echo \"04-30-2024 17:59:$s RAM 9/99MB (lfb 4x4MB) CPU "
        "[1%%@729,off] EMC_FREQ 0%%@2000 GR3D_FREQ 99%%@[600,600] VDD_IN 5mW/4mW\"; done >log");
    assert_survives_damage("log");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_damaged_export_is_read_or_refused),
        cmocka_unit_test(a_damaged_log_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
