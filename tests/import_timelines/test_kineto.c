/* Constructed traces of PyTorch's profiler. */
#include "import_timelines/fixture.h"

#define TRACE FIXTURES "/trace.json"

static json_t *item(json_t *object, const char *list, size_t index)
{
    return json_array_get(json_object_get(object, list), index);
}

static void kernels_and_copies_keep_their_times_shapes_and_device(void **state)
{
    (void)state;
    json_t *json = report(TRACE " --strict");
    assert_string_equal(text(json_object_get(json, "source"), "format"), "pytorch-trace");
    assert_string_equal(text(json_object_get(json, "source"), "chip"), "GH100");
    assert_string_equal(text(json_object_get(json, "source"), "started"), "2024-07-01T00:00:01Z");
    assert_int_equal(count_of(json, "kernels"), 2);
    assert_near(number(find(json, "kernels", "scale"), "launches"), 2);
    assert_near(value_of(find(json, "kernels", "scale"), "duration"), 50.125e-6);
    assert_near(value_of(find(json, "copies", "HtoD"), "duration"), 4e-6);

    json_t *first = item(report(TRACE " --per-launch"), "kernels", 0);
    assert_int_equal(json_integer_value(json_object_get(first, "raw_start_ns")),
                     1719792001000200001);
    assert_near(number(first, "launched_at"), 20e-6);
    assert_near(number(first, "pid"), 70);
    assert_near(number(first, "gpu"), 1);
    assert_near(number(first, "stream"), 7);
    assert_int_equal(json_integer_value(item(first, "grid", 1)), 2);
}

static void a_launch_is_in_the_annotations_around_its_call(void **state)
{
    (void)state;
    json_t *json = report(TRACE " --per-launch -o saved.db");
    assert_string_equal(text(item(json, "kernels", 0), "range"), "ProfilerStep/forward");
    assert_string_equal(text(item(json, "kernels", 1), "range"), "ProfilerStep/backward");
    assert_string_equal(text(item(json, "kernels", 2), "range"), "ProfilerStep");
    assert_string_equal(run("sqlite3 saved.db 'SELECT count(*), sum(end_ns - start_ns) FROM spans "
                            "JOIN ranges ON range = id WHERE name = \"ProfilerStep\"'")
                            ->out,
                        "2|200000\n");
}

static void traces_are_ranks_and_can_be_compared(void **state)
{
    (void)state;
    run("sed 's/\"rank\": 0/\"rank\": 1/; s/\"dur\": 30,/\"dur\": 90,/' " TRACE
        " | gzip > slow.gz");
    json_t *json = report(TRACE " slow.gz");
    assert_int_equal(count_of(json, "ranks"), 2);
    assert_string_equal(text(item(json, "ranks", 1), "rank"), "1");
    const struct outcome *outcome = run("warpmeter diff " TRACE " slow.gz");
    assert_int_equal(outcome->status, 0);
    assert_contains(outcome->out, "110 µs");
}

static void bad_json_in_an_event_loses_no_other(void **state)
{
    (void)state;
    run("sed 's/\"bytes\": 4096/\"bandwidth\": inf/; s/\"aten::mul\"/\"a \"quoted\" name\"/' " TRACE
        " > bad");
    json_t *json = report("bad");
    assert_near(value_of(find(json, "kernels", "scale"), "duration"), 50.125e-6);
    assert_near(value_of(find(json, "copies", "HtoD"), "duration"), 4e-6);
    assert_contains(text(item(json, "findings", 0), "message"), "not valid JSON in 2 places");
}

static void a_trace_that_is_cut_or_damaged_anywhere_says_so_and_invents_nothing(void **state)
{
    (void)state;
    int size = (int)strtol(run("wc -c < " TRACE)->out, NULL, 10);
    unsigned seed = 1;
    for (int i = 0; i < (getenv("WM_FULL") ? 400 : 12); i++) {
        int at = 100 + rand_r(&seed) % (size - 104);
        run("head -c %d " TRACE " > cut; (cat cut; printf '\\001\"'; tail -c +%d " TRACE
            ") > damaged",
            at, at + 1);
        json_t *json = report(i % 2 ? "cut --per-launch" : "damaged --per-launch");
        assert_string_equal(text(item(json, "findings", 0), "reason"), "bad_file");
        for (size_t j = 0; j < count_of(json, "kernels"); j++) {
            double microseconds = 1e6 * value_of(item(json, "kernels", j), "duration");
            assert_near(microseconds, microseconds > 25 ? 30 : microseconds > 15 ? 20.125 : 10);
        }
    }
}

static void a_trace_with_no_kernel_says_why(void **state)
{
    (void)state;
    run("grep -v '\"kernel\"' " TRACE " > calls; grep -v 'cuda_\\|gpu_' calls > host");
    assert_contains(text(item(report("calls"), "findings", 0), "message"), "3 launch calls");
    assert_contains(text(item(report("host"), "findings", 0), "message"), "ProfilerActivity.CUDA");
}

static void the_range_profilers_counters_are_metrics_and_its_times_are_not(void **state)
{
    (void)state;
    write_file(
        "counted",
        "[{\"ph\": \"X\", \"cat\": \"cuda_profiler_range\", \"name\": \"copy()\", \"ts\": 5, "
        "\"dur\": 9, \"args\": {\"dram__bytes_read.sum\": 4096}}]");
    json_t *copy = find(report("counted -m dram_read_bytes,duration"), "kernels", "copy");
    assert_near(value_of(copy, "dram_read_bytes"), 4096);
    assert_string_equal(
        text(json_object_get(json_object_get(copy, "metrics"), "duration"), "state"), "missing");
}

static void a_launch_has_its_stack_its_forward_line_and_the_wait_before_it(void **state)
{
    (void)state;
    report(TRACE " -o sites.db");
    const struct outcome *outcome = run("sqlite3 sites.db \"WITH RECURSIVE path(id, text, waited) "
                                        "AS (SELECT id, file || ':' || line, "
                                        "waited FROM sites WHERE parent IS NULL UNION ALL SELECT "
                                        "s.id, text || '/' || kind || ' ' || name, "
                                        "s.waited FROM sites s JOIN path ON parent = path.id) "
                                        "SELECT start_ns - called_ns, p.text, w.text "
                                        "FROM launches JOIN path p ON site = p.id LEFT JOIN path w "
                                        "ON w.id = p.waited ORDER BY launches.id\"");
    assert_string_equal(
        outcome->out,
        "185000|train.py:12|\n"
        "180001|train.py:12/module Scale/op aten::mul|\n"
        "170000|train.py:12/module Scale/backward MulBackward0/op aten::sum|\n"
        "190000|train.py:12/after_wait |train.py:12/op aten::item/sync cudaStreamSynchronize\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_and_copies_keep_their_times_shapes_and_device),
        cmocka_unit_test(a_launch_is_in_the_annotations_around_its_call),
        cmocka_unit_test(traces_are_ranks_and_can_be_compared),
        cmocka_unit_test(bad_json_in_an_event_loses_no_other),
        cmocka_unit_test(a_trace_that_is_cut_or_damaged_anywhere_says_so_and_invents_nothing),
        cmocka_unit_test(a_trace_with_no_kernel_says_why),
        cmocka_unit_test(the_range_profilers_counters_are_metrics_and_its_times_are_not),
        cmocka_unit_test(a_launch_has_its_stack_its_forward_line_and_the_wait_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
