/* No output destroys a recording or a profile, and none is left half written. */
#include "safety/safety.h"

#define SUMS "find . -type f ! -name '.std*' | sort | xargs cksum"

static void recordings_and_profiles_are_never_replaced(void **state)
{
    (void)state;
    make_recording("warpmeter.db", "read", 1, 0);
    make_recording("run.db", "precious", 1, 0);
    assert_int_equal(run("cp " NCU_REPORT " a.ncu-rep; mkdir sub; ln -s ../run.db sub/link.html; "
                         "ln run.db hard; ln -s sub folder; head -c 5000 run.db >cut.db; "
                         "sqlite3 other.sqlite 'CREATE TABLE t (a)'; gzip <a.ncu-rep >a.gz; "
                         "echo 'RAM 1/2MB EMC_FREQ 1%%@2133 GR3D_FREQ 0%%' >tegra.log")
                         ->status,
                     0);
    char *before = wm_strdup(run(SUMS)->out);
    static const char *const commands[] = {"report --html run.db",
                                           "report --html warpmeter.db",
                                           "report --html=folder/link.html",
                                           "report --perfetto sub/../hard",
                                           "report --perfetto a.ncu-rep",
                                           "report --html cut.db",
                                           "report --html other.sqlite",
                                           "report --html a.gz",
                                           "report --html tegra.log",
                                           "report --html run.db-wal",
                                           "top -n 1 --prometheus run.db",
                                           "top -n 1 --prometheus a.ncu-rep",
                                           "report -o a.ncu-rep",
                                           "stat -o a.ncu-rep -- true",
                                           "record -o tegra.log -d 1ms",
                                           "record -o run.db-wal -d 1ms",
                                           "report -o new --html new",
                                           "report -o sub/new --perfetto folder/./new",
                                           "report -o new --html new.old"};
    for (size_t i = 0; i < WM_COUNT_OF(commands); i++) {
        const struct outcome *outcome = run("warpmeter %s", commands[i]);
        assert_contains(outcome->err, "would destroy");
        assert_int_equal(outcome->status, 2);
    }
    assert_string_equal(run(SUMS)->out, before);
    free(before);
    assert_int_equal(run("ln -s new dangling; warpmeter report -o new --html dangling")->status, 2);
}

static void an_output_replaces_its_own_kind(void **state)
{
    (void)state;
    make_recording("warpmeter.db", "k", 1, 0);
    assert_int_equal(
        run("echo text >page; for i in 1 2; do warpmeter report --html page && warpmeter "
            "report --perfetto trace && warpmeter top -n 1 -i 10ms --prometheus m || "
            "exit; done")
            ->status,
        0);
}

static void a_failed_write_leaves_the_old_output(void **state)
{
    (void)state;
    make_recording("warpmeter.db", "k", 1, 0);
    const struct outcome *outcome =
        run("echo old >page.html; ulimit -f 20; warpmeter report --html page.html");
    assert_int_equal(outcome->status, 1);
    assert_contains(outcome->err, "cannot write page.html: File too large");
    assert_string_equal(run("cat page.html; ls -A | grep page")->out, "old\npage.html\n");
}

static void links_modes_and_pipes_are_respected(void **state)
{
    (void)state;
    make_recording("warpmeter.db", "k", 1, 0);
    assert_string_equal(run("mkdir sub; : >sub/page; chmod 600 sub/page; ln -s sub/page link; "
                            "warpmeter report --html link; umask 27; warpmeter report --html new; "
                            "stat -c %%A link sub/page new; head -n 1 sub/page")
                            ->out,
                        "lrwxrwxrwx\n-rw-------\n-rw-r-----\n<!DOCTYPE html>\n");
    assert_string_equal(
        run("mkfifo pipe; warpmeter report --html pipe & sed -n 1p pipe; wait; test -p pipe")->out,
        "<!DOCTYPE html>\n");
    assert_string_equal(
        run("echo first >log; warpmeter report --html /dev/fd/1 >>log; head -n 2 log")->out,
        "first\n<!DOCTYPE html>\n");
}

static void a_costly_pattern_is_refused(void **state)
{
    (void)state;
    make_recording("warpmeter.db", "k", 1, 0);
    static const char *const commands[] = {"report -r", "diff warpmeter.db warpmeter.db -r",
                                           "stat -k"};
    for (size_t i = 0; i < WM_COUNT_OF(commands); i++) {
        const struct outcome *outcome =
            run("warpmeter %s '.{1,32000}' %s", commands[i], i == 2 ? "-- true" : "");
        assert_contains(outcome->err, "past the limit of 1000");
        assert_int_equal(outcome->status, 2);
    }
}

static void the_manuals_query_gives_a_count_or_an_error(void **state)
{
    (void)state;
#define QUERY "grep '^sqlite3 ' " WM_SOURCE_DIR "/docs/recording.md | sh"
    stat_of("--batch 276 -m " BYTES, "launch k 100 3");
    assert_string_equal(run(QUERY)->out, "k|100.0\n");
    const struct outcome *outcome = run("warpmeter record -- " PROGRAM " launch k 100 3; " QUERY);
    assert_string_equal(outcome->out, "");
    assert_contains(outcome->err, "no such column");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(recordings_and_profiles_are_never_replaced),
        CASE(an_output_replaces_its_own_kind),
        CASE(a_failed_write_leaves_the_old_output),
        CASE(links_modes_and_pipes_are_respected),
        CASE(a_costly_pattern_is_refused),
        CASE(the_manuals_query_gives_a_count_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
