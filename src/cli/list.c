#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/listing.h"
#include "cli/browse.h"

enum {
    /* Longer names push their own row out, so that the others stay readable. */
    MAX_NAME_COLUMN = 48
};

struct settings {
    const char *chip;
    const char *mode;
    bool json;
    bool prove;
    bool all;
};

static const struct wm_option options[] = {
    {"chip", 0, WM_OPTION_TEXT, offsetof(struct settings, chip), "CHIP", WM_CHIP_HELP},
    {"mode", 0, WM_OPTION_TEXT, offsetof(struct settings, mode), "MODE",
     "only what works per kernel (kernel) or over time (sample)"},
    {"json", 0, WM_OPTION_FLAG, offsetof(struct settings, json), NULL, "print JSON"},
    {"all", 0, WM_OPTION_FLAG, offsetof(struct settings, all), NULL,
     "also show what is listed but cannot be collected"},
    {"prove", 0, WM_OPTION_FLAG, offsetof(struct settings, prove), NULL,
     "build each metric's configuration now; slow for a whole chip"},
    {0},
};

static int run_list(int argc, char **argv);

const struct wm_command wm_list_command = {
    .name = "list",
    .summary = "Search the metrics that a chip can collect.",
    .usage = "warpmeter list [--chip CHIP] [--mode kernel|sample] [--json] [WORD...]",
    .examples = "  warpmeter list --chip h100 dram read\n"
                "  warpmeter list --chip \"Orin NX\" --mode sample tensor\n",
    .options = options,
    .run = run_list,
};

static json_t *modes_json(const bool modes[2])
{
    json_t *array = json_array();
    for (int mode = 0; mode < 2; mode++)
        if (modes[mode])
            json_array_append_new(array, json_string(wm_mode_name((enum wm_mode)mode)));
    return array;
}

/* A chip's thousands of names share a few lists of suffixes, so each is written out only once. */
static const char *suffixes_text(const struct wm_listing *listing, const struct wm_entry *entry,
                                 char *texts[WM_SUFFIX_LISTS])
{
    if (!entry->suffixes)
        return "[]";
    char **text = &texts[entry->suffixes - listing->suffix_lists];
    if (!*text) {
        json_t *array = wm_json_strings(entry->suffixes);
        *text = json_dumps(array, JSON_COMPACT);
        json_decref(array);
    }
    return *text;
}

static void print_json(const struct wm_catalog *catalog, const struct settings *settings,
                       const struct wm_listing *listing)
{
    json_t *head =
        json_pack("{s:s, s:s?, s:o}", "chip", catalog->chip.name, "mode",
                  settings->mode ? wm_mode_name(catalog->mode) : NULL, "cupti",
                  catalog->cupti ? json_integer(wm_cupti_version(catalog->cupti)) : json_null());
    putchar('{');
    json_dumpf(head, stdout, JSON_EMBED);
    json_decref(head);
    fputs(", \"metrics\": [", stdout);
    char *texts[WM_SUFFIX_LISTS] = {0};
    for (size_t i = 0; i < listing->count; i++) {
        const struct wm_entry *entry = &listing->entries[i];
        json_t *object = json_pack(
            "{s:s, s:s, s:s, s:o, s:o, s:o}", "name", entry->name, "kind", entry->kind, "unit",
            entry->unit, "description", wm_json_text(entry->description), "formula",
            wm_json_text(entry->formula), "modes", modes_json(entry->collectable));
        if (settings->all)
            json_object_set_new(object, "refused", modes_json(entry->refused));
        char *fields = json_dumps(object, JSON_EMBED | JSON_ENSURE_ASCII);
        printf("%s\n  {%s, \"suffixes\": %s}", i ? "," : "", fields,
               suffixes_text(listing, entry, texts));
        free(fields);
        json_decref(object);
    }
    puts("\n]}");
    for (size_t i = 0; i < WM_COUNT_OF(texts); i++)
        free(texts[i]);
}

static const char *modes_text(const struct wm_entry *entry)
{
    if (entry->collectable[WM_MODE_KERNEL])
        return entry->collectable[WM_MODE_SAMPLE] ? "kernel,sample" : "kernel";
    return entry->collectable[WM_MODE_SAMPLE] ? "sample" : "refused";
}

/* A counter's 44 suffixes are four roll-ups, each with the same endings. */
static void print_suffixes(const char *kind, const struct wm_strings *suffixes)
{
    struct wm_strings starts = {0}, endings = {0};
    bool bare = false;
    for (size_t i = 0; i < suffixes->count; i++) {
        const char *ending = strchrnul(suffixes->items[i] + 1, '.');
        char *start = wm_strndup(suffixes->items[i], (size_t)(ending - suffixes->items[i]));
        wm_strings_intern(&starts, start);
        free(start);
        bare |= !*ending;
        if (*ending)
            wm_strings_intern(&endings, ending);
    }
    char *first = wm_strings_join(&starts, " ");
    printf("A %s takes one of %s%s", kind, first,
           !endings.count ? ""
           : bare         ? ", alone or with one of"
                          : ", with one of");
    for (size_t i = 0; i < endings.count; i++)
        printf("%s%s", i % 2 ? " " : "\n    ", endings.items[i]);
    putchar('\n');
    free(first);
    wm_strings_clear(&starts);
    wm_strings_clear(&endings);
}

static void print_suffix_lists(const struct wm_entry *const of_kind[WM_SUFFIX_LISTS])
{
    bool any = false;
    for (size_t i = 0; i < WM_SUFFIX_LISTS / 2; i++) {
        const struct wm_entry *entry = of_kind[i] ? of_kind[i] : of_kind[i + WM_SUFFIX_LISTS / 2];
        if (entry && !any)
            putchar('\n');
        if (entry)
            print_suffixes(entry->kind, entry->suffixes);
        any |= entry != NULL;
    }
    if (any)
        puts("Only some can be sampled with an ending in _active; `warpmeter check` says which.");
}

static void print_text(const struct wm_listing *listing)
{
    int name_width = 4, unit_width = 4;
    const struct wm_entry *of_kind[WM_SUFFIX_LISTS] = {0};
    for (size_t i = 0; i < listing->count; i++) {
        const struct wm_entry *entry = &listing->entries[i];
        int name = (int)strlen(entry->name), unit = (int)strlen(entry->unit);
        name_width = name > name_width && name <= MAX_NAME_COLUMN ? name : name_width;
        unit_width = unit > unit_width && unit <= 10 ? unit : unit_width;
        if (entry->suffixes)
            of_kind[entry->suffixes - listing->suffix_lists] = entry;
    }
    size_t width = wm_terminal_width(stdout);
    printf("%-*s  %-10s  %-*s  %-13s  %s\n", name_width, "NAME", "KIND", unit_width, "UNIT",
           "MODES", "DESCRIPTION");
    for (size_t i = 0; i < listing->count; i++) {
        const struct wm_entry *entry = &listing->entries[i];
        int used = printf("%-*s  %-10s  %-*s  %-13s", name_width, entry->name, entry->kind,
                          unit_width, entry->unit, modes_text(entry));
        bool fits = !width || (size_t)used + 2 + strlen(entry->description) <= width;
        printf("%s%s\n", fits ? "  " : "\n    ", entry->description);
    }
    print_suffix_lists(of_kind);
}

static int run_list(int argc, char **argv)
{
    struct settings settings = {0};
    int status = WM_EXIT_USAGE;
    enum wm_mode mode = WM_MODE_KERNEL;
    char **words = wm_parse_options(&wm_list_command, argc, argv, &settings, &status);
    if (!words || !wm_read_mode(&wm_list_command, settings.mode, &mode))
        return status;
    struct wm_problem error = {0};
    struct wm_catalog *catalog = wm_browse(settings.chip, mode, &error);
    /* With a CUPTI that samples nothing, a Jetson still has its SoC's counters to list. */
    if (catalog && mode == WM_MODE_SAMPLE && catalog->cupti &&
        !wm_chip_has(&catalog->chip, "emc") && !wm_host_can_sample(catalog->cupti, &error)) {
        wm_catalog_close(catalog);
        catalog = NULL;
    }
    if (!catalog)
        return wm_exit_with(&error);

    struct wm_search search = {.words = words,
                               .word_count = (size_t)(argv + argc - words),
                               .modes = {!settings.mode, !settings.mode},
                               .prove = settings.prove,
                               .keep_refused = settings.all};
    search.modes[mode] = true;
    /* A chip's list is most of a megabyte, and each write wakes whoever reads the pipe. */
    static char buffer[1 << 16];
    setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
    struct wm_listing listing = {0};
    wm_list(catalog, &search, &listing);
    if (listing.sets_error.reason)
        wm_problem_print(stderr, "warpmeter", &listing.sets_error);
    if (settings.json)
        print_json(catalog, &settings, &listing);
    else if (listing.count)
        print_text(&listing);
    else if (search.word_count)
        fprintf(stderr,
                "No metric of %s matches. Try fewer words, or `warpmeter check -m NAME` for the "
                "nearest names.\n",
                catalog->chip.name);
    else
        fprintf(stderr, "%s has no metrics in %s mode.\n", catalog->chip.name, wm_mode_name(mode));
    if (listing.count && catalog->source == WM_SOURCE_NVPROF && search.modes[WM_MODE_KERNEL])
        fprintf(stderr, "On %s only nvprof can count per kernel.\n", catalog->chip.name);
    wm_listing_clear(&listing);
    wm_catalog_close(catalog);
    return WM_EXIT_DONE;
}
