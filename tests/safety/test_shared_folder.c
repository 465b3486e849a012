/* Runs that share a folder, at once or one after another. */
#include "safety/safety.h"

#include <unistd.h>

static void assert_files(const char *expected)
{
    assert_string_equal(run("ls -A | grep -v -e '^.std' -e '^.fake' | xargs")->out, expected);
}

static void a_recording_in_progress_stays_where_it_is(void **state)
{
    (void)state;
    make_recording("other.db", "other", 1, 0);
    struct wm_writer *writer = begin_recording("warpmeter.db", "first");
    const struct outcome *outcome = stat_of("", "launch second 1 7");
    assert_contains(outcome->err, "another run is recording to warpmeter.db");
    assert_contains(outcome->err, "\nsecond ");
    assert_contains(outcome->err, "Recorded in warpmeter.2.db.");
    assert_contains(run("warpmeter record -o ./warpmeter.db -d 1ms")->err, "in ./warpmeter.3.db.");
    assert_contains(run("warpmeter report other.db -o warpmeter.db")->err, "another run");
    add_launches(writer, 1);
    assert_true(wm_writer_close(writer, &(struct wm_problem){0}));
    assert_string_equal(kernel_in("warpmeter.db"), "first");
    assert_string_equal(kernel_in("warpmeter.2.db"), "second");
    assert_files("other.db warpmeter.2.db warpmeter.3.db warpmeter.db\n");
}

static void runs_that_start_together_each_report_their_own(void **state)
{
    (void)state;
    /* Each program ends only when all have begun. */
    const struct outcome *outcome = run(
        "for n in 1 2 3 4; do warpmeter stat -- sh -c \"touch began$n; " PROGRAM
        " launch own$n 1 1; until [ \\$(ls began* | wc -l) = 4 ]; do sleep 0.05; done\" 2>log$n "
        "& done; wait; grep -o '^own.' log?; for f in *.db; do sqlite3 $f 'SELECT name FROM "
        "kernels'; done | sort | xargs");
    assert_string_equal(outcome->out,
                        "log1:own1\nlog2:own2\nlog3:own3\nlog4:own4\nown1 own2 own3 own4\n");
}

static void another_hosts_claim_holds_while_it_is_renewed(void **state)
{
    (void)state;
    run("echo '1 elsewhere 1' >.a.db.lock");
    make_recording("a.db", "spare", 1, 0);
    assert_files(".a.db.lock a.2.db\n");
    run("touch -d '2 minutes ago' .a.db.lock");
    make_recording("a.db", "wanted", 1, 0);
    assert_files("a.2.db a.db\n");
}

static void failed_and_empty_runs_push_out_no_good_recording(void **state)
{
    (void)state;
    make_recording("a", "older", 1, 0);
    make_recording("a", "good", 1, 0);
    for (int i = 0; i < 6; i++)
        make_recording("a", i < 2 ? "failed" : "failed again", i % 3 < 2, i % 3 < 2 || i < 3);
    make_recording("a", NULL, 0, 0);
    assert_string_equal(kernel_in("a"), "");
    assert_string_equal(kernel_in("a.old"), "good");
    assert_string_equal(kernel_in("a.older"), "older");
    assert_string_equal(kernel_in("a.partial"), "failed again");

    make_recording("a", "new", 1, 0);
    assert_string_equal(kernel_in("a.old"), "good");
    make_recording("a", "newest", 1, 0);
    assert_string_equal(kernel_in("a.old"), "new");
    assert_files("a a.old a.partial\n");
}

static void programs_that_launch_nothing_push_out_no_good_recording(void **state)
{
    (void)state;
    make_recording("warpmeter.db", "good", 1, 0);
    run("warpmeter stat -- false; warpmeter record -- true; warpmeter record -- false; "
        "warpmeter stat -- true");
    assert_string_equal(kernel_in("warpmeter.db.old"), "good");
}

static void the_user_is_told_where_a_failed_run_went(void **state)
{
    (void)state;
    make_recording("warpmeter.db", "good", 1, 0);
    make_recording("warpmeter.db", "failed", 1, 1);
    assert_contains(run("warpmeter record -d 1ms")->err, "is kept as warpmeter.db.partial");
}

static void a_link_to_the_old_recording_does_not_replace_it(void **state)
{
    (void)state;
    static int (*const makers[])(const char *, const char *) = {symlink, link};
    for (size_t i = 0; i < WM_COUNT_OF(makers); i++) {
        start_afresh(NULL);
        make_recording("a.old", "good", 1, 0);
        assert_int_equal(makers[i]("a.old", "a"), 0);
        make_recording("a", "new", 1, 0);
        assert_string_equal(kernel_in("a.old"), "good");
        assert_string_equal(kernel_in("a"), "new");
    }
}

static void a_file_that_is_no_recording_is_never_pushed_out(void **state)
{
    (void)state;
    run("echo precious >a");
    for (int i = 0; i < 4; i++)
        make_recording("a", "k", 1, 0);
    assert_string_equal(run("cat a.older")->out, "precious\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_recording_in_progress_stays_where_it_is),
        CASE(runs_that_start_together_each_report_their_own),
        CASE(another_hosts_claim_holds_while_it_is_renewed),
        CASE(failed_and_empty_runs_push_out_no_good_recording),
        CASE(programs_that_launch_nothing_push_out_no_good_recording),
        CASE(the_user_is_told_where_a_failed_run_went),
        CASE(a_link_to_the_old_recording_does_not_replace_it),
        CASE(a_file_that_is_no_recording_is_never_pushed_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
