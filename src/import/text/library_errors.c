#include "import/text/library_errors.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/data.h"
#include "base/strings.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum {
    LONGEST_RESULT = 96
};

static const struct library {
    const char *name;
    /* How the names of its errors start, and of its calls, which go on with a capital. */
    const char *results;
    const char *calls;
    /* Any of its errors tells of profiling, even one that the tables lack. */
    bool only_profiles;
} libraries[] = {
    {"CUPTI", "CUPTI_ERROR_", "cupti", true}, {"NVPerf", "NVPA_STATUS_", "NVPW_", true},
    {"NVML", "NVML_ERROR_", "nvml", true},    {"DCGM", "DCGM_ST_", "dcgm", true},
    {"CUDA", "CUDA_ERROR_", "cu", false},
};

/* The second is what warpmeter says of its own calls, and the first overrides it. */
static const struct {
    enum wm_data_table table;
    const char *number;
} sources[] = {{WM_DATA_LIBRARY_ERRORS, "number"}, {WM_DATA_FAULTS, "cupti"}};

static void find_step(const char *topic, struct wm_library_error *error)
{
    const struct wm_table *table = wm_data(WM_DATA_NEXT_STEPS);
    size_t row = 0;
    while (row + 1 < table->rows && strcmp(wm_table_cell(table, row, "topic"), topic) != 0)
        row++;
    error->command = wm_table_cell(table, row, "command");
    error->note = wm_table_cell(table, row, "note");
}

static void describe(const struct library *library, const struct wm_table *table, size_t row,
                     struct wm_library_error *error)
{
    const char *reason = wm_table_cell(table, row, "reason");
    *error = (struct wm_library_error){.library = library->name,
                                       .result = wm_table_cell(table, row, "result"),
                                       .reason = *reason ? reason : "system_error",
                                       .cause = wm_table_cell(table, row, "cause")};
    find_step(wm_table_cell(table, row, "fixes"), error);
}

/* By its name, or else by its number. */
static bool look_up(const struct library *library, const char *name, long number,
                    struct wm_library_error *error)
{
    for (size_t i = 0; i < WM_COUNT_OF(sources); i++) {
        const struct wm_table *table = wm_data(sources[i].table);
        for (size_t row = 0; row < table->rows; row++) {
            const char *result = wm_table_cell(table, row, "result");
            if (name ? strcmp(result, name) != 0
                     : !wm_starts_with(result, library->results) ||
                           strtol(wm_table_cell(table, row, sources[i].number), NULL, 10) != number)
                continue;
            describe(library, table, row, error);
            return true;
        }
    }
    *error = (struct wm_library_error){
        library->name,  "",
        "system_error", "the call failed, with a result that names no known cause",
        NULL,           NULL};
    find_step("", error);
    return library->only_profiles;
}

static bool find_by_name(const struct library *library, const char *line,
                         struct wm_library_error *error)
{
    const char *start = strstr(line, library->results);
    if (!start)
        return false;
    char name[LONGEST_RESULT];
    snprintf(name, sizeof(name), "%.*s", (int)strspn(start, NAME_CHARACTERS), start);
    return !wm_ends_with(name, "_OK") && !wm_ends_with(name, "_SUCCESS") &&
           look_up(library, name, 0, error);
}

/* Where the line names one of the library's calls, or the library itself. */
static const char *mention_of(const struct library *library, const char *line)
{
    size_t length = strlen(library->calls);
    for (const char *at = line; (at = strstr(at, library->calls)); at++)
        if (isupper((unsigned char)at[length]) && islower((unsigned char)at[length + 1]) &&
            (at == line || !isalnum((unsigned char)at[-1])))
            return at;
    /* TensorFlow and JAX name only their own cupti_tracer.cc or cupti_interface_. */
    const char *wrapper = strstr(line, library->calls);
    if (library->only_profiles && wrapper && wrapper[length] == '_')
        return wrapper;
    return library->only_profiles ? strstr(line, library->name) : NULL;
}

/* As in "failed with error 35", "status=15" and "error code: -37". 0 where there is none. */
static long number_after(const char *text)
{
    static const char *const words[] = {"error", "code", "status", "result", "returned", "failed"};
    const char *clause_end = strchrnul(text, ';');
    for (size_t i = 0; i < WM_COUNT_OF(words); i++)
        for (const char *at = text; (at = strcasestr(at, words[i])) && at < clause_end;) {
            at += strlen(words[i]);
            at += strspn(at, " :=#('");
            char *end;
            long number = strtol(at, &end, 10);
            bool ends = !*end || (strchr(" ,;:.)'\"", *end) && !isdigit((unsigned char)end[1]));
            if (number && ends)
                return number;
        }
    return 0;
}

/* Looked up once, since every line is held against each. */
static struct phrase {
    const char *text;
    const struct library *library;
    size_t row;
    bool needs_mention;
} * phrases;
static size_t phrase_count;

static void read_phrases(void)
{
    const struct wm_table *table = wm_data(WM_DATA_LIBRARY_ERRORS);
    for (size_t row = 0; row < table->rows; row++)
        for (size_t i = 0; *wm_table_cell(table, row, "text") && i < WM_COUNT_OF(libraries); i++)
            if (wm_starts_with(wm_table_cell(table, row, "result"), libraries[i].results))
                *WM_APPEND(phrases, phrase_count) =
                    (struct phrase){wm_table_cell(table, row, "text"), &libraries[i], row,
                                    *wm_table_cell(table, row, "common") != 0};
}

static bool find_by_words(const char *line, struct wm_library_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_phrases);
    for (const struct phrase *phrase = phrases; phrase < phrases + phrase_count; phrase++)
        if (strstr(line, phrase->text) &&
            (!phrase->needs_mention || strcasestr(line, phrase->library->name))) {
            describe(phrase->library, wm_data(WM_DATA_LIBRARY_ERRORS), phrase->row, error);
            return true;
        }
    return false;
}

bool wm_find_library_error(const char *line, struct wm_library_error *error)
{
    for (size_t i = 0; i < WM_COUNT_OF(libraries); i++)
        if (find_by_name(&libraries[i], line, error))
            return true;
    if (find_by_words(line, error))
        return true;
    for (size_t i = 0; i < WM_COUNT_OF(libraries); i++) {
        const char *mention = mention_of(&libraries[i], line);
        long number = mention ? number_after(mention) : 0;
        if (number && !strcasestr(mention, "exit") && look_up(&libraries[i], NULL, number, error))
            return true;
    }
    return false;
}
