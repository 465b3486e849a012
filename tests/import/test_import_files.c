/* What holds for a file of any format. */
#include "import/fixture.h"

#define TYPO DATA "typo.ncu-rep"
#define LOG WM_SOURCE_DIR "/tests/import_text/files/ncu-details.txt"
#define ALONE DATA "pm_alone.ncu-rep"

static void an_unknown_or_empty_file_lists_what_is_read(void **state)
{
    (void)state;
    static const char *const makers[] = {"echo 'Dear diary' >file", ": >file",
                                         "head -c 99999 /dev/zero >file"};
    for (size_t i = 0; i < WM_COUNT_OF(makers); i++) {
        const struct outcome *outcome = run("%s; warpmeter report file", makers[i]);
        assert_int_equal(outcome->status, 1);
        assert_contains(outcome->err, ".ncu-rep");
        assert_contains(outcome->err, "[bad_file]");
    }
    assert_contains(run("warpmeter report .")->err, "not a regular file");
}

static void a_pipe_is_read_and_nothing_is_left_behind(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("mkdir tmp; cat " ALONE " | TMPDIR=tmp warpmeter report --json /dev/stdin");
    assert_string_equal(text_at(outcome->json, "source/format"), "ncu-rep");
    assert_int_equal(run("echo junk | TMPDIR=tmp warpmeter report /dev/stdin")->status, 1);
    assert_string_equal(run("ls -A tmp")->out, "");
    assert_contains(run("TMPDIR=absent warpmeter report " ALONE)->err, "TMPDIR");
}

static void gzip_standard_input_and_leading_nuls_change_nothing(void **state)
{
    (void)state;
    static const char *const readings[] = {
        "warpmeter report --json - <$f", "gzip -c $f >packed; warpmeter report --json packed",
        "(head -c 99 $f | gzip; tail -c +100 $f | gzip) | warpmeter report --json -",
        "(head -c 99999 /dev/zero; cat $f) | warpmeter report --json -"};
    static const char *const files[] = {LOG, ALONE};
    for (size_t i = 0; i < WM_COUNT_OF(files); i++) {
        char *plain = wm_strdup(run("warpmeter report --json %s", files[i])->out);
        assert_contains(plain, "duration");
        for (size_t j = 0; j < WM_COUNT_OF(readings) - i; j++)
            assert_string_equal(run("f=%s; %s", files[i], readings[j])->out, plain);
        free(plain);
    }
}

static void gzip_that_is_cut_gives_what_is_left_and_says_so(void **state)
{
    (void)state;
    const struct outcome *outcome = run("gzip -c " LOG " | head -c -200 | warpmeter report -");
    assert_int_equal(outcome->status, 0);
    assert_contains(outcome->out, "gzip data is cut short");
    assert_contains(run("gzip -c " LOG " | head -c 30 | warpmeter report -")->err,
                    "gzip data is cut short");
}

static void what_is_refused_gets_its_own_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"sqlite3 it 'CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (a)'", "nvprof -i it "},
        {"sqlite3 it 'CREATE TABLE other (a)'", "an SQLite database"},
        {"printf '\\050\\265\\057\\375 no frame' >it", "zstdcat it"},
        {"tar czf it -C / etc/passwd", "tar xf it"},
        {"cp /bin/sh it", "warpmeter stat -- it"},
        {"warpmeter report --json " LOG " >it", "what a report printed"}};
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        const struct outcome *outcome = run("rm -f it; %s; warpmeter report it", cases[i][0]);
        assert_int_equal(outcome->status, 1);
        assert_contains(outcome->err, cases[i][1]);
    }
}

static void a_signal_leaves_nothing_behind(void **state)
{
    (void)state;
    /* The pipe stays open, so the copy of it is never finished. */
    const struct outcome *outcome =
        run("mkdir held; mkfifo slow; TMPDIR=held warpmeter report slow & exec 3>slow; "
            "until [ -e held/*/input ]; do sleep 0.1; done; kill -TERM $!; wait $!; "
            "echo $?; ls -A held");
    assert_string_equal(outcome->out, "143\n");
}

static void a_saved_file_reports_the_same_and_opens_in_sqlite(void **state)
{
    (void)state;
    assert_int_equal(run("mkdir saved; warpmeter report --json --samples " ALONE " >direct && "
                         "warpmeter report " ALONE " -o saved/a.db && warpmeter report saved/a.db "
                         "-o saved/b.db && warpmeter report --json --samples saved/b.db | cmp - "
                         "direct")
                         ->status,
                     0);
    assert_string_equal(run("ls -A saved")->out, "a.db\nb.db\n");
    assert_string_equal(run("sqlite3 saved/a.db 'SELECT launch__grid_size FROM per_launch'")->out,
                        "2048.0\n");
}

static void saving_keeps_what_was_there(void **state)
{
    (void)state;
    assert_int_equal(run("echo precious >out.db; warpmeter report " ALONE " -o out.db")->status, 0);
    assert_string_equal(run("cat out.db.old")->out, "precious\n");
    assert_int_equal(run("echo junk >junk; warpmeter report junk -o out.db")->status, 1);
    assert_string_equal(run("cat out.db.old; ls -d out.db*")->out,
                        "precious\nout.db\nout.db.old\n");
}

static void saving_never_replaces_the_input(void **state)
{
    (void)state;
    static const char *const outputs[] = {"in.old", "./in.old", "in"};
    for (size_t i = 0; i < WM_COUNT_OF(outputs); i++) {
        const struct outcome *outcome =
            run("cp " ALONE " in.old; : >in; warpmeter report in.old -o %s", outputs[i]);
        assert_int_equal(outcome->status, 2);
        assert_contains(outcome->err, i < 2 ? "would destroy a profile" : "which is being read");
        assert_int_equal(run("cmp in.old " ALONE)->status, 0);
    }
}

static void the_file_names_the_chip_before_the_user_does(void **state)
{
    (void)state;
    assert_string_equal(text_at(report_of(ALONE " --chip orin"), "source/chip"), "GH100");
    assert_int_equal(run("warpmeter report " ALONE " --chip toaster")->status, 2);
}

static void cupti_is_loaded_only_to_explain(void **state)
{
    (void)state;
    assert_lacks(run("LD_DEBUG=files warpmeter report " ALONE)->err, "libcupti");
    assert_contains(run("LD_DEBUG=files warpmeter report " TYPO)->err, "libcupti");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unknown_or_empty_file_lists_what_is_read),
        cmocka_unit_test(a_pipe_is_read_and_nothing_is_left_behind),
        cmocka_unit_test(gzip_standard_input_and_leading_nuls_change_nothing),
        cmocka_unit_test(gzip_that_is_cut_gives_what_is_left_and_says_so),
        cmocka_unit_test(what_is_refused_gets_its_own_cause),
        cmocka_unit_test(a_signal_leaves_nothing_behind),
        cmocka_unit_test(a_saved_file_reports_the_same_and_opens_in_sqlite),
        cmocka_unit_test(saving_keeps_what_was_there),
        cmocka_unit_test(saving_never_replaces_the_input),
        cmocka_unit_test(the_file_names_the_chip_before_the_user_does),
        cmocka_unit_test(cupti_is_loaded_only_to_explain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
