/* Secrets reach no file, page or message. */
#include "safety/safety.h"

#define SECRETS                                                                                    \
    "HF_TOKEN=MADEUP1 " PROGRAM " launch k 1 1 say --password say https://me:MADEUP2@host"
#define EVERY_OUTPUT(file)                                                                         \
    "for form in '' --json --csv '--html -' '--perfetto -'; do warpmeter report " file             \
    " $form; done; warpmeter diff " file " " file " --json; warpmeter report " file                \
    " -o saved; cat saved; "

static void assert_no_secret_from(const char *commands)
{
    assert_string_equal(run("(%s) >all 2>&1; grep -ao 'MADEUP.' all", commands)->out, "");
    assert_int_equal(run("grep -aq '\\*\\*\\*' all")->status, 0);
}

static void a_run_stores_none(void **state)
{
    (void)state;
    assert_no_secret_from("warpmeter stat -- env " SECRETS
                          " >/dev/null; warpmeter record -o r.db -- "
                          "true --api-key 'two MADEUP3'; cat *.db");
    assert_contains(text_of(json_object_get(report_of("r.db"), "source"), "command"),
                    "true --api-key ***");
    assert_string_equal(stat_of("", "say --token=seen")->out, "--token=seen\n");
}

static void advice_that_repeats_the_command_holds_none(void **state)
{
    (void)state;
    assert_no_secret_from("FAKE_FAIL=cuptiProfilerBeginSession:35:0 warpmeter stat --batch 276 -- "
                          "env 'PASSWORD=a MADEUP3' " SECRETS " >/dev/null; cat warpmeter.db");
    assert_contains(run("cat all")->out, "sudo ");
}

static void an_older_file_shows_none(void **state)
{
    (void)state;
    assert_int_equal(
        run("cp " WM_SOURCE_DIR "/tests/stat/format-1.db old; chmod u+w old; sqlite3 old \"REPLACE "
            "INTO info VALUES ('command', 'app --hf-token=MADEUP1 --password MADEUP2'); INSERT "
            "INTO "
            "findings VALUES (NULL, 'no_permission', 'of app KEY=MADEUP3', json_array(json_object("
            "'command', 'sudo app --token MADEUP4', 'note', '')))\"")
            ->status,
        0);
    assert_no_secret_from(EVERY_OUTPUT("old") "warpmeter report old saved -o merged; cat merged");
    assert_int_equal(count_of(json_array_get(json_object_get(report_of("saved"), "findings"), 0),
                              "alternatives"),
                     1);
}

static void a_foreign_file_shows_none(void **state)
{
    (void)state;
    run("printf '==1== NVPROF is profiling process 1, command: ./app --token MADEUP1\\n"
        "==ERROR== Failed to run ./app --token MADEUP2\\n' >log");
    assert_no_secret_from(EVERY_OUTPUT("log"));
}

static void a_mistake_repeats_none(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "warpmeter stat -- HF_TOKEN=MADEUP1 python", "warpmeter stat --hf-token=MADEUP1 app",
        "warpmeter HF_TOKEN=MADEUP1", "warpmeter report https://me:MADEUP1@host/a.db",
        "warpmeter check --chip h100 -- ncu --metrics dram_read_bytes app --token MADEUP1"};
    for (size_t i = 0; i < WM_COUNT_OF(commands); i++)
        assert_no_secret_from(commands[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_run_stores_none),        CASE(advice_that_repeats_the_command_holds_none),
        CASE(an_older_file_shows_none), CASE(a_foreign_file_shows_none),
        CASE(a_mistake_repeats_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
