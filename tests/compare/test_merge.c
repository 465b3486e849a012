#include "compare/sketch.h"

/* Rank n of four, whose kernel takes `seconds`. */
static void rank_file(int rank, double seconds)
{
    char path[16], name[16];
    snprintf(path, sizeof(path), "r%d.db", rank);
    snprintf(name, sizeof(name), "%d", rank);
    begin(path, H100 " ranks=4", TIME " " BYTES);
    as_rank(name, rank < 2 ? "a" : "b");
    launches("k", 1, 2, seconds / 2, 10);
    /* All wait for the slowest. */
    launches("ncclAllReduce", 1, 1, 8 - seconds, 0);
    end();
}

static int four_ranks(void **state)
{
    (void)state;
    run("rm -f *.db*");
    for (int rank = 0; rank < 4; rank++)
        rank_file(rank, rank == 2 ? 7 : 3);
    return 0;
}

static void the_slowest_rank_shows_although_the_others_wait(void **state)
{
    (void)state;
    json_t *report = report_of("r*.db --strict");
    assert_int_equal(count_of(report, "findings"), 0);
    assert_value(kernel_named(report, "k"), BYTES, "measured", 80);
    assert_text(report, "imbalance/slowest/rank", "2");
    assert_text(report, "imbalance/slowest/host", "b");
    assert_number(report, "imbalance/percent", 75);
    assert_number(report, "imbalance/kernels/0/excess", 3);
    assert_number(report, "ranks/0/communication/value", 5);
    assert_text(report, "source/chip", "GH100");
    assert_text(report_of("r*.db --per-launch"), "kernels/11/rank", "3");
    const char *text = run("warpmeter report r*.db")->out;
    assert_contains(text, "rank 2 on b, 7 s");
    assert_contains(text, "75.0% above the mean of 4 s");
}

static void the_merged_recording_can_be_saved(void **state)
{
    (void)state;
    report_of("r*.db -o all.db");
    assert_number(report_of("all.db"), "imbalance/percent", 75);
    assert_int_equal(run("warpmeter report *.db -o all.db")->status, 2);
    assert_string_equal(run("mkdir t; TMPDIR=t warpmeter report r*.db >/dev/null; ls t")->out, "");
}

static void a_damaged_file_is_a_finding_and_adds_nothing(void **state)
{
    (void)state;
    static const char *const harms[] = {"truncate -s 9000 r1.db", "echo junk >r1.db", "rm r1.db",
                                        "sqlite3 r1.db 'DELETE FROM kernels WHERE id = 2'"};
    for (size_t i = 0; i < WM_COUNT_OF(harms); i++) {
        rank_file(1, 3);
        run("%s", harms[i]);
        json_t *report = report_of("r0.db r1.db r2.db r3.db");
        assert_contains(finding_of(report, "bad_file"), "r1.db");
        assert_contains(finding_of(report, "not_collected"),
                        "1 of the job's 4 ranks is absent (1)");
        assert_value(kernel_named(report, "k"), BYTES, "measured", 60);
    }
    assert_int_equal(run("warpmeter report r*.db --strict")->status, 3);
    assert_int_equal(run("warpmeter report r1.db gone.db")->status, 1);
}

static void a_rank_that_failed_is_no_fast_one(void **state)
{
    (void)state;
    begin("r3.db", "ranks=4 rank=3 host=b exit_status=7", TIME);
    end();
    json_t *report = report_of("r*.db");
    assert_text(report, "ranks/3/work/state", "missing");
    assert_number(report, "imbalance/mean", 13 / 3.0);
    assert_text(report, "findings/0/message", "in r3.db: the program exited with status 7");
}

static void nothing_is_counted_twice_in_silence(void **state)
{
    (void)state;
    json_t *report = report_of("r*.db ./r0.db");
    assert_contains(finding_of(report, "bad_usage"), "./r0.db was given before");
    assert_value(kernel_named(report, "k"), BYTES, "measured", 80);
    run("cp r0.db r9.db");
    report = report_of("r*.db");
    assert_contains(finding_of(report, "bad_usage"), "same rank and host");
    assert_number(report, "ranks/0/work/value", 3);
}

static void counters_and_formulas_may_differ(void **state)
{
    (void)state;
    begin("a.db", "chip=GH100", TIME " dram_read_bytes=" BYTES " only_a.sum");
    launches("k<1>(int)", 1, 1, 1, 100, 5);
    end();
    begin("b.db", "chip=GA100 format=ncu-csv", "dram_read_bytes=other_bytes.sum " TIME);
    launches("void k<(int)1>(int)", 1, 1, 300, 3);
    end();
    json_t *report = report_of("a.db b.db");
    assert_int_equal(count_of(report, "kernels"), 1);
    assert_value(at(report, "kernels/0"), "duration", "measured", 4);
    assert_value(at(report, "kernels/0"), "dram_read_bytes", "measured", 400);
    assert_number(report, "kernels/0/metrics/only_a.sum/coverage", 0.5);
    assert_text(report, "imbalance/slowest/rank", "b.db");
    assert_text(report, "source/format", "mixed");
    assert_true(json_is_null(at(report, "source/chip")));
    assert_missing(at(report_of("a.db b.db --per-launch"), "kernels/1"), "only_a.sum",
                   "not_collected");
}

static void samples_stay_with_their_own_files_launches(void **state)
{
    (void)state;
    for (int rank = 0; rank < 2; rank++) {
        begin(rank ? "b.db" : "a.db", "", TIME);
        traced(rank ? "second" : "first", 1, 3);
        series(BYTES, 0, 10 + rank, 10, 0);
        end();
    }
    json_t *report = report_of("a.db b.db");
    assert_value(kernel_named(report, "first"), BYTES, "measured", 20);
    assert_value(kernel_named(report, "second"), BYTES, "measured", 21);
    assert_number(report, "series/1/total", 21);
    assert_string_equal(run("warpmeter report a.db b.db -o both.db >/dev/null; sqlite3 both.db "
                            "\"SELECT value FROM info WHERE key = 'timeline.2'\"")
                            ->out,
                        "GPU 0 in b.db\n");
}

static void files_may_have_thousands_of_counters(void **state)
{
    (void)state;
    static double values[WM_MAX_COUNTERS];
    for (int rank = 0; rank < 2; rank++) {
        struct wm_strings names = {0};
        for (int i = 0; i < WM_MAX_COUNTERS; i++) {
            wm_strings_take(&names, wm_format("c%d_%d", rank, i));
            values[i] = i;
        }
        char *counters = wm_strings_join(&names, " ");
        begin(rank ? "b.db" : "a.db", "", counters);
        add_launches(rank ? "second" : "first", 1, 1, values);
        end();
        free(counters);
        wm_strings_clear(&names);
    }
    json_t *report = report_of("a.db b.db");
    assert_value(kernel_named(report, "second"), "c1_1899", "measured", 1899);
    assert_missing(kernel_named(report, "first"), "c1_1899", "not_collected");
}

static void many_ranks_need_few_open_files(void **state)
{
    (void)state;
    run("mkdir many; for n in $(seq 200); do cp r0.db many/$n.db; done");
    const struct outcome *outcome = run("ulimit -n 16; warpmeter report many/*.db --json");
    assert_int_equal(count_of(outcome->json, "ranks"), 200);
    assert_value(kernel_named(outcome->json, "k"), BYTES, "measured", 4000);
    assert_contains(run("warpmeter report many/*.db")->out, "the slowest 16 of 200 ranks");
}

static void ranks_of_an_earlier_job_are_named(void **state)
{
    (void)state;
    static const char *const pairs[][3] = {
        {"ranks=2", "ranks=4", "the number of ranks"},
        {"ranks=2 job=8", "ranks=2 job=7", "name for the job"},
        {"ranks=2 command=new", "ranks=2 command=old", "the command"},
        {"ranks=2 started=2026-01-02T00:00:00Z", "ranks=2 started=2026-01-01T23:00:00Z",
         "the time"},
        {"ranks=2 command=app0 started=2026-01-02T00:00:09Z",
         "ranks=2 command=app1 started=2026-01-01T23:59:50Z", NULL},
        {"ranks=2 job=7 command=server", "ranks=2 job=7 command=worker", NULL},
    };
    for (size_t i = 0; i < WM_COUNT_OF(pairs); i++) {
        for (int rank = 0; rank < 2; rank++) {
            begin(rank ? "r1.db" : "r0.db", pairs[i][rank], TIME);
            as_rank(rank ? "1" : "0", "a");
            launches("k", 1, 1, 1);
            end();
        }
        const struct outcome *outcome = run("warpmeter report r0.db r1.db --strict --json");
        assert_int_equal(outcome->status, pairs[i][2] ? 3 : 0);
        if (!pairs[i][2])
            continue;
        const char *message = text_of(at(outcome->json, "findings/0"), "message");
        assert_contains(message, pairs[i][2]);
        assert_contains(message, "same job as r1.db");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_slowest_rank_shows_although_the_others_wait, four_ranks),
        cmocka_unit_test_setup(the_merged_recording_can_be_saved, four_ranks),
        cmocka_unit_test_setup(a_damaged_file_is_a_finding_and_adds_nothing, four_ranks),
        cmocka_unit_test_setup(a_rank_that_failed_is_no_fast_one, four_ranks),
        cmocka_unit_test_setup(nothing_is_counted_twice_in_silence, four_ranks),
        cmocka_unit_test(counters_and_formulas_may_differ),
        cmocka_unit_test(samples_stay_with_their_own_files_launches),
        cmocka_unit_test(files_may_have_thousands_of_counters),
        cmocka_unit_test_setup(many_ranks_need_few_open_files, four_ranks),
        cmocka_unit_test_setup(ranks_of_an_earlier_job_are_named, four_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
