/* Every fixture, cut short and mutated. */
#include <glob.h>
#include <math.h>

#include "base/strings.h"
#include "import/import.h"
#include "import_text/support.h"

enum {
    /* Odd, so that the cuts fall at all places within a line. */
    CUT_STEP = 47,
    MUTANTS = 15,
};

/* Each stored value as text, with its kernel and counter. */
struct contents {
    const struct wm_recording *recording;
    struct wm_strings values;
    bool has_finding;
};

static void list_values(void *argument, const struct wm_launch *launch, const double *values)
{
    struct contents *contents = argument;
    const struct wm_recording *recording = contents->recording;
    for (size_t i = 0; i < recording->request.counter_count; i++)
        if (!isnan(values[i]))
            wm_strings_take(&contents->values,
                            wm_format("%s %s %.12g", recording->kernels[launch->kernel - 1].name,
                                      recording->request.counters[i].name, values[i]));
}

static bool import(const char *text, size_t size, struct contents *contents)
{
    write_file("input", text, size);
    struct wm_problem error = {0};
    struct wm_recording *recording = wm_import_open("input", NULL, &error);
    *contents = (struct contents){.recording = recording};
    assert_int_equal(error.reason, recording ? WM_OK : WM_BAD_FILE);
    wm_problem_clear(&error);
    if (!recording)
        return false;
    assert_true(wm_recording_visit(recording, WM_BY_LAUNCH_CALL, list_values, contents, &error));
    contents->has_finding = recording->finding_count;
    wm_recording_close(recording);
    return true;
}

static void for_each_fixture(void (*check)(const char *path, char *text))
{
    glob_t found;
    assert_int_equal(glob(FILES "n*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *text = read_file(found.gl_pathv[i]);
        check(found.gl_pathv[i], text);
        free(text);
    }
    globfree(&found);
}

/* Rows hold no count of themselves, so a cut at the end of a line, or in a line that shows nothing
 * of a row yet, may look like the end of a shorter run. */
static bool is_within_row(const char *text, size_t size)
{
    const char *line = memrchr(text, '\n', size);
    line = line ? line + 1 : text;
    const char *digit = strpbrk(line, "-0123456789");
    return *line != '=' && digit && digit < text + size &&
           text[size + strspn(text + size, ",")] != '\n';
}

static void check_cuts(const char *path, char *text)
{
    struct contents whole, part;
    assert_true(import(text, strlen(text), &whole));
    assert_false(whole.has_finding);
    for (size_t size = 1; size < strlen(text); size += is_full_run() ? CUT_STEP : 5 * CUT_STEP) {
        if (!import(text, size, &part))
            continue;
        for (size_t i = 0; i < part.values.count; i++)
            if (wm_strings_find(&whole.values, part.values.items[i]) < 0)
                fail_msg("%s, cut at %zu, gave %s", path, size, part.values.items[i]);
        if (part.values.count < whole.values.count && !part.has_finding &&
            is_within_row(text, size))
            fail_msg("%s, cut at %zu, gave no finding", path, size);
        wm_strings_clear(&part.values);
    }
    wm_strings_clear(&whole.values);
}

static void a_cut_file_gives_only_whole_values_and_a_finding(void **state)
{
    (void)state;
    for_each_fixture(check_cuts);
}

static void a_cut_at_the_end_of_a_line_is_noticed_where_it_shows(void **state)
{
    (void)state;
    static const struct {
        const char *file;
        int lines;
    } cuts[] = {{"ncu-details.csv", 22},
                {"ncu-details.txt", 11},
                {"ncu-raw.txt", 14},
                {"nvprof-summary.log", 6}};
    for (size_t i = 0; i < WM_COUNT_OF(cuts); i++) {
        run("head -n %d " FILES "%s > cut", cuts[i].lines, cuts[i].file);
        json_t *answer = report("cut");
        assert_non_null(kernel(answer, "scale"));
        assert_non_null(finding(answer, "bad_file", "truncated"));
    }
}

static void check_mutants(const char *path, char *text)
{
    (void)path;
    static const char bytes[] = "\"\n,;.- 09(=[\t\xFF";
    unsigned seed = 1;
    size_t size = strlen(text);
    for (int i = 0; i < MUTANTS; i++) {
        text[(size_t)rand_r(&seed) % size] = bytes[(size_t)rand_r(&seed) % sizeof(bytes)];
        struct contents contents;
        import(text, size, &contents);
        wm_strings_clear(&contents.values);
    }
}

static void a_mutated_file_is_read_or_refused(void **state)
{
    (void)state;
    for_each_fixture(check_mutants);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_file_gives_only_whole_values_and_a_finding),
        cmocka_unit_test(a_cut_at_the_end_of_a_line_is_noticed_where_it_shows),
        cmocka_unit_test(a_mutated_file_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
