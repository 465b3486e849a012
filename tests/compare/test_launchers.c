/* Ranks on the fake GPU, under a real mpirun and under the variables of other launchers. */
#include "compare/sketch.h"

#include "platform/rank.h"

/* It starts the ranks itself, on this machine alone, whatever job the tests run in. */
#define MPIRUN                                                                                     \
    "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --timeout 600 "             \
    "--mca oob_tcp_if_include lo --mca plm_rsh_agent false --host localhost -n 4 "
/* Rank n uses GPU n, and its launches take 1000 + 1000 n nanoseconds. */
#define RANK_PROGRAM                                                                               \
    "sh -c 'n=$OMPI_COMM_WORLD_RANK; exec " PROGRAM " context $n launch k ${n}000 5'"

/* The ranks' environments are in the real /proc. */
static int use_four_gpus(void **state)
{
    return use_fake_gpu(state) || setenv("FAKE_GPUS", "4", 1) || unsetenv("WARPMETER_SYSROOT");
}

static int clear_folder(void **state)
{
    (void)state;
    return run("rm -f *.db*")->status;
}

static void assert_four_ranks(const struct outcome *outcome)
{
    if (outcome->status)
        fail_msg("%s", outcome->err);
    json_t *report = report_of("*.db");
    if (count_of(report, "findings"))
        fail_msg("%s", text_of(at(report, "findings/0"), "message"));
    assert_int_equal(count_of(report, "ranks"), 4);
    assert_number(report, "kernels/0/launches", 20);
    assert_number(report, "ranks/1/work/value", 10e-6);
    assert_text(report, "imbalance/slowest/rank", "3");
    assert_text(report, "imbalance/slowest/host", wm_own_rank().host);
    assert_number(report, "imbalance/percent", 60);
}

static void inside_mpirun_each_rank_has_a_file(void **state)
{
    (void)state;
    assert_four_ranks(run(MPIRUN "warpmeter stat --exact -m " BYTES " -- " RANK_PROGRAM));
    assert_string_equal(run("ls warpmeter.rank[0-3].$(uname -n).db | wc -l")->out, "4\n");
    assert_int_equal(run("warpmeter report --strict warpmeter.rank2.*.db")->status, 0);
}

static void outside_mpirun_each_rank_has_rows(void **state)
{
    (void)state;
    assert_four_ranks(run("warpmeter stat -m " BYTES " -- " MPIRUN RANK_PROGRAM));
    assert_string_equal(run("ls *.db")->out, "warpmeter.db\n");
}

static void ranks_on_other_machines_are_said_to_be_absent(void **state)
{
    (void)state;
    run("warpmeter stat -m " BYTES " -- sh -c 'for r in 4 5; do RANK=$r WORLD_SIZE=8 " PROGRAM
        " launch k 1 1; done'");
    const char *finding = finding_of(report_of(""), "not_collected");
    assert_contains(finding, "6 of the job's 8 ranks are absent (0-3, 6-7)");
    assert_contains(finding, "its own machine");
}

static void each_launchers_variables_name_the_file(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"PMI_RANK=0 PMI_SIZE=2", "x.db", "x.rank0.HOST.db"},
        {"SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2", "./x", "x.rank0.HOST"},
        {"SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 RANK=9 WORLD_SIZE=16", "x%h%r.db", "xHOST9.db"},
        {"OMPI_COMM_WORLD_RANK=2", "x%q{OMPI_COMM_WORLD_RANK}.db", "x2.db"},
        {"PMI_RANK=2 JOB=7", "x%q{JOB}.db", "x7.rank2.HOST.db"},
        /* A batch script, a job of one, and a variable that is not a launcher's. */
        {"SLURM_PROCID=0 SLURM_NTASKS=4", "x.db", "x.db"},
        {"RANK=0 WORLD_SIZE=1", "x-%r-100%.%%h", "x-0-100%.%h"},
        {"OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1 PMIX_RANK=0", "x.db", "x.db"},
        {"RANK=../up", "x.db", "x.db"},
    };
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        const struct outcome *outcome =
            run("rm -f x*; %s warpmeter stat -m " BYTES " -o '%s' -- " PROGRAM " launch k 1 1 && "
                "test -f $(echo '%s' | sed s/HOST/$(uname -n)/)",
                cases[i][0], cases[i][1], cases[i][2]);
        if (outcome->status)
            fail_msg("%s: %s", cases[i][0], outcome->err);
    }
    assert_contains(run("warpmeter stat -o '%%q{UNSET}' -- true")->err, "UNSET, which is not set");
    assert_int_equal(run("warpmeter stat -o '%%q{HOME' -- true")->status, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(inside_mpirun_each_rank_has_a_file, clear_folder),
        cmocka_unit_test_setup(outside_mpirun_each_rank_has_rows, clear_folder),
        cmocka_unit_test(ranks_on_other_machines_are_said_to_be_absent),
        cmocka_unit_test(each_launchers_variables_name_the_file),
    };
    return cmocka_run_group_tests(tests, use_four_gpus, NULL);
}
