/* --prometheus on the fake GPU, where a launch reads as many bytes as its work. */
#include "record/series.h"

#define PROMTOOL "PATH=\"$PATH:" WM_SOURCE_DIR "/.deps/usr/bin\"; promtool"

static double value_in(const char *file, const char *pattern)
{
    const struct outcome *outcome = run("grep '^%s' %s | sed 's/.* //'", pattern, file);
    assert_true(*outcome->out);
    return strtod(outcome->out, NULL);
}

static void the_file_is_written_during_the_run_and_at_its_end(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("warpmeter stat --prometheus job.prom -- sh -c '" PROGRAM " launch long 2000000 2; "
            "for i in $(seq 600); do grep -qs kernel= job.prom && break; sleep 0.1; done; "
            "cp job.prom early; " PROGRAM " launch long 2000000 1; exit 4'");
    assert_int_equal(outcome->status, 4);
    assert_contains(outcome->err, "verdict");
    assert_near(value_in("early", "warpmeter_run_finished"), 0, 0);
    assert_near(value_in("early", "warpmeter_kernel_launches_total.*\"long\""), 2, 0);
    assert_near(value_in("job.prom", "warpmeter_run_finished"), 1, 0);
    assert_near(value_in("job.prom", "warpmeter_kernel_dram_read_bytes_total.*\"long\""), 6e6, 6e4);
    assert_in_range(value_in("job.prom", "warpmeter_run_busy_percent"), 0, 100);
    assert_string_equal(run("ls -A | grep -c prom")->out, "1\n");
}

static void labels_are_bounded_and_promtool_accepts_them(void **state)
{
    (void)state;
    assert_int_equal(record_of("RANK=3 WORLD_SIZE=4", "--prometheus r%r.prom -o r%r.db",
                               "launch 'a\"b\\' 900000 1 launch $(printf %0300d 1) 800000 1 launch "
                               "$(printf %0300d 2) 800000 1 $(seq -f 'launch k%g 1000 1' 40)")
                         ->status,
                     0);
    assert_string_equal(run("grep -c '^warpmeter_kernel_seconds_total.*rank=\"3\"' r3.prom")->out,
                        "20\n");
    assert_string_equal(run("grep -c 'seconds_total.*kernel=\"0000' r3.prom")->out, "2\n");
    assert_string_equal(run("awk 'length > 300' r3.prom")->out, "");
    if (run(PROMTOOL " --version")->status != 0) {
        print_message("skipped: promtool was not found; `scripts/setup.sh test` fetches it\n");
        skip();
    }
    const struct outcome *outcome = run(PROMTOOL " check metrics <r3.prom");
    assert_string_equal(outcome->err, "");
    assert_int_equal(outcome->status, 0);
    assert_int_equal(
        run(PROMTOOL " test rules " WM_SOURCE_DIR "/tests/long/alerts_test.yml")->status, 0);
}

static void a_file_that_cannot_be_written_is_refused_before_the_run(void **state)
{
    (void)state;
    static const char *const options[] = {"--prometheus absent/job.prom", "--prometheus -",
                                          "--prometheus same -o same", "--prometheus ."};
    for (size_t i = 0; i < WM_COUNT_OF(options); i++) {
        const struct outcome *outcome = record_of("", options[i], "say begun");
        assert_int_not_equal(outcome->status, 0);
        assert_string_equal(outcome->out, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_file_is_written_during_the_run_and_at_its_end),
        cmocka_unit_test(labels_are_bounded_and_promtool_accepts_them),
        cmocka_unit_test(a_file_that_cannot_be_written_is_refused_before_the_run),
    };
    return cmocka_run_group_tests(tests, use_fake_gpu, NULL);
}
