/* Constructed reports, for what the recorded ones lack. They are encoded field by field, with the
 * numbers of NVIDIA's description, so that they check the reader's schema too. */
#include "import/fixture.h"

#include "model/recording.h"

enum block_field {
    KERNELS = 2,
    SESSION = 3,
    STRINGS = 4,
    PAYLOAD_SIZE = 5,
    GRAPHS = 9,
};

enum kernel_field {
    SYMBOL = 5,
    METRICS = 13,
    SECTIONS = 17,
    NVTX = 21,
};

/* Each function below takes over those that it is given. */
struct bytes {
    char *data;
    size_t size;
};

static struct bytes raw(const void *data, size_t size)
{
    return (struct bytes){memcpy(wm_alloc(size + 1, 1), data, size), size};
}

static struct bytes join(const struct bytes *parts, size_t count)
{
    struct bytes all;
    FILE *out = wm_open_text(&all.data, &all.size);
    for (size_t i = 0; i < count; i++) {
        fwrite(parts[i].data, 1, parts[i].size, out);
        free(parts[i].data);
    }
    fclose(out);
    return all;
}

#define ALL(...) join((struct bytes[]){__VA_ARGS__}, WM_COUNT_OF(((struct bytes[]){__VA_ARGS__})))

static struct bytes varint(uint64_t value)
{
    uint8_t digits[10];
    size_t count = 0;
    for (; value > 127; value >>= 7)
        digits[count++] = (uint8_t)(value | 128);
    digits[count++] = (uint8_t)value;
    return raw(digits, count);
}

static struct bytes whole(unsigned field, uint64_t value)
{
    return ALL(varint(field << 3), varint(value));
}

static struct bytes nested(unsigned field, struct bytes content)
{
    return ALL(varint(field << 3 | 2), varint(content.size), content);
}

static struct bytes text(unsigned field, const char *content)
{
    return nested(field, raw(content, strlen(content)));
}

static struct bytes framed(struct bytes message)
{
    return ALL(raw(&(uint32_t){(uint32_t)message.size}, 4), message);
}

static struct bytes block(struct bytes header, enum block_field kind, struct bytes entry)
{
    return ALL(framed(ALL(header, whole(kind, 1), whole(PAYLOAD_SIZE, entry.size + 4))),
               framed(entry));
}

static struct bytes name(const char *content)
{
    return nested(STRINGS, text(1, content));
}

static struct bytes count(unsigned id, uint64_t value)
{
    return ALL(whole(1, id), nested(2, whole(5, value)));
}

static struct bytes sample(uint64_t time_ns, uint64_t value)
{
    return nested(3, ALL(nested(1, whole(5, time_ns)), nested(2, whole(5, value))));
}

static const json_t *report_of_blocks(struct bytes blocks, const char *arguments)
{
    struct bytes all = ALL(raw("NVR", 4), framed(whole(1, 7)), blocks);
    FILE *file = fopen("made.ncu-rep", "w");
    assert_non_null(file);
    fwrite(all.data, 1, all.size, file);
    fclose(file);
    free(all.data);
    char *line = wm_format("made.ncu-rep %s", arguments);
    const json_t *report = report_of(line);
    free(line);
    return report;
}

static void a_later_block_may_define_a_name(void **state)
{
    (void)state;
    const json_t *report = report_of_blocks(
        ALL(block(name("gpu__time_duration"), KERNELS,
                  ALL(text(SYMBOL, "k"), nested(METRICS, count(0, 1500)),
                      nested(METRICS, count(1, 64)), nested(METRICS, count(2, 1)))),
            framed(name("dram__read_bytes"))),
        "-m dram_read_bytes");
    assert_number(report, "kernels/0/metrics/duration/value", 1500e-9);
    assert_number(report, "kernels/0/metrics/dram_read_bytes/value", 64);
    assert_contains(text_at(report, "findings/0/message"), "names the file has lost");
}

static void graphs_and_ranges_are_read(void **state)
{
    (void)state;
    struct bytes stack = nested(2, ALL(nested(3, text(1, "step")), nested(3, text(1, "forward"))));
    struct bytes nvtx = ALL(nested(2, ALL(whole(1, 8), nested(2, nested(3, text(1, "elsewhere"))))),
                            nested(2, ALL(whole(1, 9), stack)),
                            nested(3, ALL(whole(1, 5), nested(3, text(2, "NCCL")))),
                            nested(3, nested(3, text(2, "epoch"))));
    const json_t *report = report_of_blocks(
        ALL(block(name("gpu__time_duration.sum"), GRAPHS, nested(4, count(0, 9000))),
            block(whole(1, 0), KERNELS,
                  ALL(whole(1, 9), text(SYMBOL, "k"), nested(METRICS, count(0, 1000)),
                      nested(NVTX, nvtx)))),
        "");
    assert_string_equal(text_at(report, "kernels/0/kind"), "graph");
    assert_number(report, "kernels/0/metrics/duration/value", 9e-6);
    assert_int_equal(json_array_size(at(report, "ranges")), 4);
    assert_string_equal(text_at(report, "ranges/3/name"), "epoch/step/forward/NCCL");
}

static struct bytes wide_launch(unsigned metrics)
{
    struct bytes *names = wm_alloc(metrics, sizeof(*names));
    struct bytes *values = wm_alloc(metrics, sizeof(*values));
    for (unsigned i = 0; i < metrics; i++) {
        char spelling[32];
        snprintf(spelling, sizeof(spelling), "x__%u.sum", i);
        names[i] = text(1, spelling);
        values[i] = nested(METRICS, count(i, i));
    }
    struct bytes made =
        block(nested(STRINGS, join(names, metrics)), KERNELS, join(values, metrics));
    free(names);
    free(values);
    return made;
}

static void more_metrics_than_columns_are_kept_or_named(void **state)
{
    (void)state;
    report_of_blocks(wide_launch(WM_MAX_COUNTERS + 100), "-o wide.db");
    const json_t *metrics = at(report_of("wide.db"), "kernels/0/metrics");
    assert_number(metrics, "x__1899.sum/value", 1899);
    assert_number(metrics, "x__1999.sum/value", 1999);

    const json_t *report =
        report_of_blocks(wide_launch(WM_MAX_IMPORTED_COUNTERS + 2), "-m x__8191.sum,x__8192.sum");
    assert_number(report, "kernels/0/metrics/x__8191.sum/value", 8191);
    assert_string_equal(text_at(report, "kernels/0/metrics/x__8192.sum/state"), "missing");
    assert_contains(text_at(report, "findings/0/message"), "2 metrics were left out");
}

static void an_empty_timeline_on_a_jetson_is_explained(void **state)
{
    (void)state;
    struct bytes wanted = nested(4, text(1, "pmsampling:dram__bytes_read.sum"));
    struct bytes section = nested(5, nested(1, nested(113, nested(2, nested(4, wanted)))));
    struct bytes device = ALL(whole(1, 0), nested(2, text(1, "Orin")));
    const json_t *series =
        at(report_of_blocks(block(name("device__attribute_display_name"), KERNELS,
                                  ALL(nested(METRICS, device), nested(SECTIONS, section))),
                            ""),
           "series/0");
    assert_string_equal(text_at(series, "state"), "missing");
    assert_string_equal(text_at(series, "reason"), "not_on_chip");
    assert_true(json_array_size(at(series, "alternatives")) > 0);
}

static struct bytes wanted_on(const char *metric, uint64_t capability, struct bytes conditions)
{
    struct bytes choice = nested(3, ALL(whole(1, capability), whole(2, capability)));
    return nested(2, ALL(text(1, metric), nested(6, ALL(choice, conditions))));
}

static void only_what_was_asked_of_this_chip_is_missing(void **state)
{
    (void)state;
    struct bytes names = ALL(name("device__attribute_compute_capability_major"),
                             name("launch__occupancy_limit_shared_mem"),
                             name("mcc__cycles_active.avg"), name("sm__tried.sum"));
    struct bytes no_limit = ALL(whole(1, 1), nested(2, raw("\x15\0\0\xc0\x7f", 5)));
    struct bytes table = nested(4, ALL(wanted_on("mcc__cycles_active.avg", 87, raw("", 0)),
                                       wanted_on("sm__asked.sum", 90, raw("", 0)),
                                       wanted_on("sm__tried.sum", 90, whole(5, 1)),
                                       wanted_on("sm__untried.sum", 90, whole(5, 1))));
    struct bytes launch =
        ALL(nested(METRICS, count(0, 9)), nested(METRICS, no_limit), nested(SECTIONS, table));
    const json_t *metrics =
        at(report_of_blocks(block(names, KERNELS, launch), ""), "kernels/0/metrics");
    assert_string_equal(text_at(metrics, "sm__asked.sum/state"), "missing");
    assert_string_equal(text_at(metrics, "sm__tried.sum/state"), "missing");
    assert_null(json_object_get(metrics, "sm__untried.sum"));
    assert_null(json_object_get(metrics, "mcc__cycles_active.avg"));
    assert_null(json_object_get(metrics, "launch__occupancy_limit_shared_mem"));
}

static void dropped_samples_leave_a_gap(void **state)
{
    (void)state;
    struct bytes names =
        ALL(name("pmsampling:dram__bytes_read.sum"), name("profiler__pmsampler_pass_groups"),
            name("profiler__pmsampler_dropped_samples"));
    struct bytes samples = ALL(whole(1, 0), sample(0, 999), sample(1000, 1), sample(2000, 2),
                               sample(3000, 4), sample(9000, 8), whole(4, 1));
    struct bytes group = nested(3, nested(2, text(1, "pmsampling:dram__bytes_read.sum")));
    const json_t *report = report_of_blocks(
        block(names, KERNELS,
              ALL(nested(METRICS, samples), nested(METRICS, ALL(count(1, 1), group)),
                  nested(METRICS, ALL(count(2, 5), sample(0, 5))))),
        "");
    assert_number(report, "timelines/0/interval", 1e-6);
    assert_int_equal(json_array_size(at(report, "timelines/0/gaps")), 1);
    assert_number(report, "series/0/total", 15);
    assert_string_equal(text_at(report, "findings/0/reason"), "samples_lost");
}

static void a_sections_series_get_portable_names(void **state)
{
    (void)state;
#define DRAM "FBSP.TriageSCG.dramc__throughput.avg.pct_of_peak_sustained_elapsed"
#define SMS "pmsampling:sm__cycles_active.avg.per_cycle_elapsed"
    struct bytes names = ALL(name(DRAM), name(SMS), name("profiler__pmsampler_pass_groups"));
    struct bytes dram = ALL(whole(1, 0), sample(1000, 20), sample(2000, 40), whole(4, 1));
    struct bytes sms = ALL(whole(1, 1), sample(1000, 0), sample(2000, 1), whole(4, 1));
    struct bytes group = ALL(count(2, 1), nested(3, nested(2, text(1, DRAM "," SMS))));
    const json_t *report = report_of_blocks(
        block(names, KERNELS,
              ALL(nested(METRICS, dram), nested(METRICS, sms), nested(METRICS, group))),
        "-m dram_active,sm_active,half=" DRAM "/2");
    assert_number(report, "series/0/mean", 30);
    assert_number(report, "series/1/mean", 50);
    assert_number(report, "series/2/mean", 15);
    assert_int_equal(json_array_size(at(report_of("made.ncu-rep"), "series")), 2);
}

static void ncus_own_counts_are_summed_and_its_rates_are_not(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        double of_two;
    } metrics[] = {{"memory_l1_wavefronts_shared", 10},
                   {"smsp__pcsamp_warps_issue_stalled_barrier", 10},
                   {"smsp__branch_targets_threads_divergent", 10},
                   {"profiler__pmsampler_merged_samples", 5},
                   {"derived__smsp__sass_thread_inst_executed_op_ffma_pred_on_x2", 5}};
    for (size_t i = 0; i < WM_COUNT_OF(metrics); i++) {
        const json_t *report = report_of_blocks(
            ALL(block(name(metrics[i].name), KERNELS, nested(METRICS, count(0, 4))),
                block(whole(1, 0), KERNELS, nested(METRICS, count(0, 6)))),
            "");
        assert_number(at(at(report, "kernels/0/metrics"), metrics[i].name), "value",
                      metrics[i].of_two);
    }
}

static void the_environment_and_arguments_reach_no_output(void **state)
{
    (void)state;
    struct bytes program = ALL(text(1, "app"), text(3, "--key secret"), text(4, "TOKEN=secret"));
    struct bytes session = ALL(nested(9, program), text(11, "ncu app --key secret"));
    report_of_blocks(block(nested(SESSION, session), KERNELS, text(SYMBOL, "k")), "-o kept.db");
    assert_string_equal(run("grep -c secret made.ncu-rep kept.db")->out,
                        "made.ncu-rep:1\nkept.db:0\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_later_block_may_define_a_name),
        cmocka_unit_test(graphs_and_ranges_are_read),
        cmocka_unit_test(more_metrics_than_columns_are_kept_or_named),
        cmocka_unit_test(an_empty_timeline_on_a_jetson_is_explained),
        cmocka_unit_test(only_what_was_asked_of_this_chip_is_missing),
        cmocka_unit_test(dropped_samples_leave_a_gap),
        cmocka_unit_test(a_sections_series_get_portable_names),
        cmocka_unit_test(ncus_own_counts_are_summed_and_its_rates_are_not),
        cmocka_unit_test(the_environment_and_arguments_reach_no_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
