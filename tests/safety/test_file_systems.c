/* Recordings that were killed, copied or cut, and folders that lack what SQLite counts on. */
#include "safety/safety.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "store/reader.h"

/* Root ignores a folder's mode unless it gives up the right to. */
#define WITHOUT_PRIVILEGE                                                                          \
    "$([ $(id -u) = 0 ] && echo setpriv --bounding-set -dac_override --inh-caps -dac_override) "

static void kill_a_writer(const char *path, int commits, int launches)
{
    pid_t pid = fork();
    if (pid == 0) {
        struct wm_writer *writer = begin_recording(path, "k");
        for (int i = 0; i < commits; i++)
            add_launches(writer, launches);
        raise(SIGKILL);
    }
    waitpid(pid, NULL, 0);
}

static double launches_in(json_t *report)
{
    assert_non_null(report);
    return number_of(kernel_named(report, "k"), "launches");
}

static void a_killed_runs_file_reads_alone_and_in_a_read_only_folder(void **state)
{
    (void)state;
    kill_a_writer("k.db", 3, 200);
    run("mkdir alone logged all; cp k.db alone; cp k.db k.db-wal logged; cp k.db* all; "
        "ln -s all/k.db link; chmod -R a-w alone logged all");
    static const char *const paths[] = {"k.db", "logged/k.db", "all/k.db", "link", "alone/k.db"};
    for (size_t i = 0; i < WM_COUNT_OF(paths); i++) {
        const struct outcome *outcome =
            run(WITHOUT_PRIVILEGE "warpmeter report --json %s", paths[i]);
        assert_string_equal(outcome->err, "");
        assert_int_equal(launches_in(outcome->json), 600);
        assert_contains(outcome->out, "unfinished");
        assert_int_equal(strstr(outcome->out, "k.db-wal is not beside") != NULL, i == 4);
    }
    assert_string_equal(run("warpmeter report logged/k.db -o saved >/dev/null; ls saved* logged; "
                            "sqlite3 saved 'PRAGMA journal_mode; SELECT count(*) FROM launches'")
                            ->out,
                        "saved\n\nlogged:\nk.db\nk.db-wal\ndelete\n600\n");
    run("chmod -R u+w .");
}

static void rows_that_only_the_log_holds_are_read(void **state)
{
    (void)state;
    struct wm_writer *writer = begin_recording("k.db", "k");
    add_launches(writer, 1);
    /* A reader keeps later rows out of the file. */
    struct wm_recording *reader = wm_recording_open("k.db", &(struct wm_problem){0});
    add_launches(writer, 500);
    run("mkdir copy; cp k.db k.db-wal copy; cp k.db alone");
    wm_recording_close(reader);
    assert_true(wm_writer_close(writer, &(struct wm_problem){0}));
    assert_int_equal(launches_in(report_of("copy/k.db")), 501);
    assert_int_equal(launches_in(report_of("alone")), 1);
}

static void assert_cut(const char *path)
{
    struct wm_problem error = {0};
    assert_null(wm_recording_open(path, &error));
    assert_int_equal(error.reason, WM_BAD_FILE);
    assert_contains(error.message, "damaged: the file is shorter than its header says");
    wm_problem_clear(&error);
}

static void a_file_that_is_cut_anywhere_is_called_damaged(void **state)
{
    (void)state;
    make_recording("cut.db", "k", 1000, 0);
    struct stat status;
    stat("cut.db", &status);
    unsigned seed = 15;
    for (off_t size = status.st_size - 1; size > 72; size -= 1 + rand_r(&seed) % 2000) {
        assert_int_equal(truncate("cut.db", size), 0);
        assert_cut("cut.db");
    }
    assert_contains(run("warpmeter report cut.db")->err, "[bad_file]");

    kill_a_writer("killed.db", 10, 500);
    assert_int_equal(truncate("killed.db", 100000), 0);
    assert_cut("killed.db");
    assert_contains(run("cp killed.db alone.db; warpmeter report alone.db")->err, "alone.db-wal");
}

static void mount_cluster(int lock_error, int mmap_error)
{
    start_afresh(NULL);
    mkdir("cluster", 0777);
    char number[16];
    snprintf(number, sizeof(number), "%d", lock_error);
    if (lock_error)
        setenv("NO_LOCKS", number, 1);
    snprintf(number, sizeof(number), "%d", mmap_error);
    if (mmap_error)
        setenv("NO_MMAP", number, 1);
    setenv("LD_PRELOAD", WM_BINARY_DIR "/tests/safety/libcluster_mount.so", 1);
    setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1);
}

static void everything_works_without_locks_or_shared_mmap(void **state)
{
    (void)state;
    static const int errors[][2] = {{ENOSYS, 0}, {0, ENODEV}, {ENOLCK, ENODEV}};
    for (size_t i = 0; i < WM_COUNT_OF(errors); i++) {
        mount_cluster(errors[i][0], errors[i][1]);
        assert_int_not_equal(
            run("sqlite3 cluster/plain 'PRAGMA journal_mode = WAL; CREATE TABLE t (a)'")->status,
            0);

        /* A second run and a reader come while the first is at work, and then it is killed. */
        const struct outcome *outcome = run(
            "cd cluster; rm plain*; export TMPDIR=$PWD; warpmeter record -- sh -c '" PROGRAM
            " launch k 1 600; for i in $(seq 50); do warpmeter report --csv | grep ,600,.dur && "
            "break; sleep 0.1; done; warpmeter stat --batch 276 -- " PROGRAM
            " launch second 1 1; kill -9 $PPID'");
        assert_contains(outcome->out, ",600,");
        assert_contains(outcome->err, "Recorded in warpmeter.2.db.");
        assert_int_equal(launches_in(report_of("cluster/warpmeter.db -o cluster/saved")), 600);
        assert_contains(run("cd cluster; warpmeter record -d 10ms")->err, "in warpmeter.db.");
        assert_int_equal(launches_in(report_of("cluster/warpmeter.db.old")), 600);
        assert_int_equal(
            run("export TMPDIR=$PWD/cluster; warpmeter report cluster/saved " NCU_REPORT
                " -o cluster/merged")
                ->status,
            0);
    }
}

static void count_launch(void *count, const struct wm_launch *launch, const double *values)
{
    (void)values;
    assert_int_equal(launch->id, ++*(int64_t *)count);
}

static void a_snapshot_of_a_busy_file_holds_whole_commits(void **state)
{
    (void)state;
    pid_t pid = fork();
    if (pid == 0) {
        struct wm_writer *writer = begin_recording("k.db", "k");
        add_launches(writer, 50);
        /* Without it, readers take a snapshot. */
        unlink("k.db-shm");
        close(creat("began", 0600));
        for (int i = 0; i < 300; i++) {
            add_launches(writer, 50);
            usleep(2000);
        }
        _exit(!wm_writer_close(writer, &(struct wm_problem){0}));
    }
    while (access("began", F_OK) != 0)
        usleep(1000);
    int status;
    for (int64_t before = 0, ended = 0; !ended; usleep(10000)) {
        ended = waitpid(pid, &status, WNOHANG);
        struct wm_problem error = {0};
        struct wm_recording *recording = wm_recording_open("k.db", &error);
        int64_t count = 0;
        if (!recording || !wm_recording_visit(recording, false, count_launch, &count, &error))
            fail_msg("%s", error.message);
        wm_recording_close(recording);
        assert_true(count >= before && count % 50 == 0 && (!ended || count == 301 * 50L));
        before = count;
    }
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_killed_runs_file_reads_alone_and_in_a_read_only_folder),
        CASE(rows_that_only_the_log_holds_are_read),
        CASE(a_file_that_is_cut_anywhere_is_called_damaged),
        CASE(everything_works_without_locks_or_shared_mmap),
        CASE(a_snapshot_of_a_busy_file_holds_whole_commits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
