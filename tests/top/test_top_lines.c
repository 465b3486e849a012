/* top without a terminal: plain lines and the Prometheus file. */
#include "soc/boards.h"
#include "stat/stat.h"

#define PROMTOOL "PATH=\"$PATH:" WM_SOURCE_DIR "/.deps/usr/bin\"; promtool"

static size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void every_gpu_gets_a_line(void **state)
{
    (void)state;
    const struct outcome *outcome = run("FAKE_GPUS=2 FAKE_HOG=1 warpmeter top -i 200ms -n 3");
    assert_int_equal(outcome->status, 0);
    assert_int_equal(count_in(outcome->out, "Z  GPU 0  "), 3);
    assert_int_equal(count_in(outcome->out, "Z  GPU 1  "), 3);
    const char *const shown[] = {"dram_bandwidth=2.00 GB/s", "dram_read_bytes=1.00 GB/s",
                                 "sm_active=100.0%", "tensor_active=", "pcie_read_bandwidth="};
    for (size_t i = 0; i < WM_COUNT_OF(shown); i++)
        assert_contains(outcome->out, shown[i]);
    assert_lacks(outcome->out, "\033");
    assert_contains(outcome->err, "GPU 1: Fake GPU 1");
}

static void a_missing_value_is_explained_once(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("warpmeter top -i 50ms -n 3 --strict -m sm_active,sm_actve");
    assert_int_equal(outcome->status, 3);
    assert_int_equal(count_in(outcome->out, "sm_actve=missing [unknown_metric]"), 3);
    assert_int_equal(count_in(outcome->err, "try sm_active"), 1);
}

static void wrong_usage_and_no_gpu_are_errors(void **state)
{
    (void)state;
    const char *const wrong[] = {"-i 1ms", "-i soon", "-n 0", "-m ''", "--prometheus ''", "./app"};
    for (size_t i = 0; i < WM_COUNT_OF(wrong); i++)
        assert_int_equal(run("warpmeter top %s", wrong[i])->status, 2);
    const struct outcome *outcome = run("FAKE_NO_DEVICE=1 warpmeter top");
    assert_int_equal(outcome->status, 1);
    assert_contains(outcome->err, "[no_device]");
}

static void it_ends_with_its_reader_or_its_duration(void **state)
{
    (void)state;
    const struct outcome *outcome = run("(warpmeter top -i 20ms; echo status $? >&2) | head -n 2");
    assert_int_equal(count_in(outcome->out, "\n"), 2);
    assert_contains(outcome->err, "status 0");
    assert_lacks(outcome->err, "cannot write");
    assert_contains(run("(warpmeter top -i 3600s; echo status $? >&2) | true")->err, "status 0");
    assert_int_equal(count_in(run("warpmeter top -i 3600s -d 300ms")->out, "\n"), 1);

    outcome = run("warpmeter top -i 20ms >/dev/full");
    assert_int_equal(outcome->status, 1);
    assert_contains(outcome->err, "No space left");
}

/* Leaves the file as it was while top ran in live.prom, and as top left it in gpu.prom. */
static void export(const char *environment, const char *options)
{
    const struct outcome *outcome =
        run(AWAIT "rm -f gpu.prom; %s warpmeter top -i 50ms --prometheus gpu.prom %s >lines & "
                  "take() { cp gpu.prom live.prom && grep -q 'state=\"measured' live.prom; }; "
                  "await take 2>/dev/null; kill $!; wait $!",
            environment, options);
    assert_int_equal(outcome->status, 0);
    assert_string_equal(run("ls gpu.prom*")->out, "gpu.prom\n");
}

#define ODD_GPUS "FAKE_GPUS=2 FAKE_HOG=1 FAKE_NAME='a \"b\" \\c'"
#define ODD_METRICS                                                                                \
    "-m '@timeline,dram__bytes_read.sum,kiloBytes_total=dram_read_bytes/1000,dram_nonsense'"

static void the_file_holds_values_and_the_reasons_for_the_rest(void **state)
{
    (void)state;
    export(ODD_GPUS, ODD_METRICS);
    const char *text = run("sed 's/,uuid=\"GPU-[0-9a-f-]*\"//' live.prom")->out;
    assert_contains(text, "\nwarpmeter_dram_bandwidth_bytes_per_second{gpu=\"1\","
                          "device=\"a \\\"b\\\" \\\\c 1\"} 2000000000\n");
    assert_contains(text, "metric=\"kiloBytes_total\",unit=\"/s\"} 1000000\n");
    assert_int_equal(count_in(text, "dram_nonsense"), 2);
    assert_contains(text, "\"dram_nonsense\",state=\"missing\",reason=\"unknown_metric\"} 1\n");

    text = run("cat gpu.prom")->out;
    assert_contains(text, "\"sm_active\",state=\"missing\",reason=\"not_collected\"} 1\n");
    assert_string_equal(run("grep -v -e '^#' -e _state -e _timestamp gpu.prom")->out, "");
}

static void promtool_accepts_the_file(void **state)
{
    (void)state;
    if (run(PROMTOOL " --version")->status != 0) {
        print_message("skipped: promtool was not found; `scripts/setup.sh test` fetches it\n");
        skip();
    }
    for (int board = 0; board < 2; board++) {
        if (board)
            use_board("orin-nano");
        export(ODD_GPUS, board ? "-m dram_bandwidth,emc_utilization,emc_clock,dram_bytes,gpu_load"
                               : ODD_METRICS);
        const struct outcome *outcome =
            run(PROMTOOL " check metrics <live.prom && promtool check metrics <gpu.prom");
        assert_string_equal(outcome->err, "");
        assert_int_equal(outcome->status, 0);
    }
}

static void a_reader_never_finds_half_a_file(void **state)
{
    (void)state;
    use_board("orin-nano");
    const struct outcome *outcome =
        run(AWAIT "warpmeter top -i 20ms -n 50 -m dram_bandwidth --prometheus whole.prom >lines & "
                  "await test -e whole.prom; for n in $(seq 200); do tail -n 1 <whole.prom; done; "
                  "wait");
    assert_int_equal(count_in(outcome->out, "warpmeter_refresh_timestamp_seconds 1"), 200);
}

static void a_file_that_cannot_be_written_is_an_error(void **state)
{
    (void)state;
    const char *const paths[] = {"absent/gpu.prom", "pipe"};
    run("mkfifo pipe");
    for (size_t i = 0; i < WM_COUNT_OF(paths); i++) {
        const struct outcome *outcome = run("warpmeter top --prometheus %s", paths[i]);
        assert_int_equal(outcome->status, 1);
        assert_contains(outcome->err, paths[i]);
    }
    assert_int_equal(run("test -p pipe")->status, 0);
}

#define TEST(name) cmocka_unit_test_setup(name, use_fake_gpu)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_gpu_gets_a_line),
        TEST(a_missing_value_is_explained_once),
        TEST(wrong_usage_and_no_gpu_are_errors),
        TEST(it_ends_with_its_reader_or_its_duration),
        TEST(the_file_holds_values_and_the_reasons_for_the_rest),
        TEST(promtool_accepts_the_file),
        TEST(a_reader_never_finds_half_a_file),
        TEST(a_file_that_cannot_be_written_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
