#include "import/text/messages.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "base/text.h"
#include "base/units.h"
#include "import/text/library_errors.h"

enum {
    MOST_MESSAGES = 200,
    /* Lines of one kind, which differ only in a kernel's name or the like. */
    MOST_OF_A_KIND = 8,
    QUOTE_WIDTH = 300,
    LONGEST_NAME = 300,
};

/* A row of the table, which explains the columns. */
struct kind {
    const char *tool, *mark, *role, *reason, *cause, *command, *note;
    struct wm_strings pieces;
    /* Of hints, the first is the best. */
    size_t row;
    /* The name of a library's error, or NULL. */
    const char *result;
};

struct wm_tool_message {
    /* Its pieces are not its own. */
    struct kind kind;
    /* The line, or the name that it gives. */
    char *text;
};

static struct kind *kinds;
static size_t kind_count;

static void read_kinds(void)
{
    const struct wm_table *table = wm_data(WM_DATA_TOOL_MESSAGES);
    for (size_t row = 0; row < table->rows; row++) {
        struct kind *kind = WM_APPEND(kinds, kind_count);
        *kind = (struct kind){.tool = wm_table_cell(table, row, "tool"),
                              .mark = wm_table_cell(table, row, "mark"),
                              .role = wm_table_cell(table, row, "role"),
                              .reason = wm_table_cell(table, row, "reason"),
                              .cause = wm_table_cell(table, row, "cause"),
                              .command = wm_table_cell(table, row, "command"),
                              .note = wm_table_cell(table, row, "note"),
                              .row = row};
        wm_strings_split(&kind->pieces, wm_table_cell(table, row, "text"), "*");
    }
}

static bool has_role(const struct kind *kind, const char *role)
{
    return strcmp(kind->role, role) == 0;
}

static const char *nvprof_mark(const char *line, const char **after, int *pid)
{
    for (const char *mark = line; (mark = strstr(mark, "=="));) {
        size_t signs = strspn(mark, "="), digits = strspn(mark + signs, "0123456789");
        const char *end = mark + signs + digits;
        bool has_pid = signs == 2 && digits && wm_starts_with(end, "== ");
        if (has_pid || (signs == 8 && !digits && *end == ' ' && !strstr(end, "=="))) {
            *pid = has_pid && digits <= 9 ? (int)strtol(mark + signs, NULL, 10) : 0;
            *after = strchr(end, ' ') + 1;
            return mark;
        }
        mark += signs;
    }
    return NULL;
}

const char *wm_after_nvprof_mark(const char *line, int *pid)
{
    const char *after;
    return nvprof_mark(line, &after, pid) ? after : NULL;
}

static const char *ncu_mark(const char *line)
{
    for (const char *mark = line; (mark = strstr(mark, "==")); mark++)
        if (wm_starts_with(mark, "==ERROR==") || wm_starts_with(mark, "==WARNING==") ||
            wm_starts_with(mark, "==PROF=="))
            return mark;
    return NULL;
}

const char *wm_tool_mark(const char *line)
{
    int pid;
    const char *mark = ncu_mark(line), *after;
    return mark ? mark : nvprof_mark(line, &after, &pid);
}

/* Gives what follows the piece that comes before the name, or NULL where the text lacks a piece. */
static const char *match(const struct kind *kind, const char *text, size_t *name_length)
{
    const char *name = text;
    *name_length = 0;
    for (size_t i = 0; i < kind->pieces.count; i++) {
        const char *piece = kind->pieces.items[i];
        if (strcmp(piece, "NAME") == 0) {
            name = text;
            const char *end =
                i + 1 < kind->pieces.count ? strstr(text, kind->pieces.items[i + 1]) : NULL;
            *name_length = end ? (size_t)(end - text) : strlen(text);
        } else if ((text = strstr(text, piece))) {
            text += strlen(piece);
        } else {
            return NULL;
        }
    }
    return name;
}

static void keep(struct wm_messages *messages, const struct kind *kind, const char *text,
                 int64_t most_of_its_kind)
{
    if (messages->count == MOST_MESSAGES) {
        messages->left_out += !has_role(kind, "hint");
        return;
    }
    char *key = wm_format("%p", (const void *)kind->cause);
    int64_t *of_its_kind = wm_index_at(&messages->seen, key);
    free(key);
    if (*of_its_kind >= most_of_its_kind || (*wm_index_at(&messages->seen, text))++)
        return;
    ++*of_its_kind;
    *WM_APPEND(messages->items, messages->count) = (struct wm_tool_message){*kind, wm_strdup(text)};
}

/* ncu looks for a name as "regex:^NAME\.(sum|min|...)$", and sets several apart with commas. */
static void keep_names(struct wm_messages *messages, const struct kind *kind, char *list)
{
    for (char *word; (word = strsep(&list, ", ;\t"));) {
        word += strspn(word, "\"'");
        if (wm_starts_with(word, "regex:^"))
            word += strlen("regex:^");
        char name[LONGEST_NAME];
        size_t length = 0;
        for (; length + 1 < sizeof(name) && *word && !strchr("\"'($", *word); word++)
            if (*word != '\\')
                name[length++] = *word;
        while (length && name[length - 1] == '.')
            length--;
        name[length] = 0;
        if (length)
            keep(messages, kind, name, MOST_MESSAGES);
    }
}

/* Without the quotes and empty cells that a spreadsheet adds. */
static char *quote_of(const char *text)
{
    text += strspn(text, " \t\"");
    size_t length = strnlen(text, BUFSIZ);
    while (length && strchr(" \t\",;", text[length - 1]))
        length--;
    char *part = wm_alloc(length + 1, 1), *end = part;
    for (size_t i = 0; i < length; i++)
        if (text[i] != ' ' || text[i + 1] != ' ')
            *end++ = (char)(text[i] == '\t' ? ' ' : text[i]);
    char *printable = wm_printable(part);
    char *quote = wm_text_fit(printable, QUOTE_WIDTH);
    free(part);
    free(printable);
    return quote;
}

static bool add_library_error(struct wm_messages *messages, const char *line)
{
    struct wm_library_error error;
    if (!wm_find_library_error(line, &error))
        return false;
    char *quote = quote_of(line);
    /* Each rank prints it, and each call that follows. */
    keep(messages,
         &(struct kind){.tool = error.library,
                        .role = "",
                        .reason = error.reason,
                        .cause = error.cause,
                        .command = error.command,
                        .note = error.note,
                        .result = strstr(quote, error.result) ? NULL : error.result},
         quote, 1);
    free(quote);
    return true;
}

bool wm_messages_add(struct wm_messages *messages, const char *line)
{
    int pid;
    const char *of_ncu = ncu_mark(line), *of_nvprof = wm_after_nvprof_mark(line, &pid);
    size_t length;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_kinds);
    for (const struct kind *kind = kinds; *line && kind < kinds + kind_count; kind++) {
        if (has_role(kind, "libraries") && add_library_error(messages, line))
            return true;
        if (!kind->pieces.count || (*kind->mark && !of_ncu && !of_nvprof))
            continue;
        const char *text = !*kind->mark                     ? line
                           : strcmp(kind->tool, "ncu") == 0 ? of_ncu
                                                            : of_nvprof;
        const char *name = text ? match(kind, text, &length) : NULL;
        if (!name)
            continue;
        char *kept = length ? wm_strndup(name, length) : quote_of(of_nvprof ? of_nvprof : text);
        if (has_role(kind, "absent") || has_role(kind, "wanted"))
            keep_names(messages, kind, kept);
        else if (!has_role(kind, "harmless"))
            keep(messages, kind, kept, has_role(kind, "hint") ? 1 : MOST_OF_A_KIND);
        free(kept);
        messages->names_device |= has_role(kind, "device");
        return true;
    }
    messages->lists_names |= messages->names_device && strstr(line, ":  ");
    return false;
}

static void offer(struct wm_builder *builder, const struct kind *kind, struct wm_problem *finding)
{
    const char *chip = wm_builder_chip(builder), *place = strstr(kind->command, "CHIP");
    if (strstr(kind->command, "warpmeter stat") && wm_builder_needs_nvprof(builder)) {
        wm_builder_offer_toolkits(builder, finding);
    } else if (chip && place) {
        char *command = wm_format("%.*s%s%s", (int)(place - kind->command), kind->command, chip,
                                  place + strlen("CHIP"));
        wm_offer_command(finding, command, kind->note);
        free(command);
    } else if (*kind->command) {
        wm_offer_command(finding, kind->command, kind->note);
    }
}

static void store_finding(struct wm_builder *builder, const struct wm_tool_message *message)
{
    const struct kind *kind = &message->kind;
    struct wm_problem finding = {0};
    wm_fail(&finding, wm_reason_from_name(kind->reason), "%s (%s: %s)", kind->cause,
            kind->result ? kind->result : kind->tool, message->text);
    offer(builder, kind, &finding);
    wm_writer_add_finding(wm_builder_writer(builder), &finding);
    wm_problem_clear(&finding);
}

/* nvprof lists no metrics for a GPU that is newer than itself. */
static void store_empty_list(struct wm_builder *builder, const struct wm_tool_message *hint)
{
    struct wm_problem finding = {0};
    wm_fail(&finding, WM_TOOLKIT_TOO_OLD,
            "nvprof lists no metrics for the GPU, so its toolkit is older than the chip");
    if (hint)
        wm_add_cause(&finding, "it then prints \"%s\"", hint->text);
    wm_builder_offer_toolkits(builder, &finding);
    wm_writer_add_finding(wm_builder_writer(builder), &finding);
    wm_problem_clear(&finding);
}

static void store_wanted(struct wm_builder *builder, const struct wm_tool_message *message)
{
    struct wm_problem finding = {0};
    wm_builder_explain(builder, message->text, WM_MODE_KERNEL, "it was not collected", &finding);
    char *cause = finding.message;
    finding.message = wm_format("%s, %s: %s", message->kind.cause, message->text, cause);
    wm_writer_add_finding(wm_builder_writer(builder), &finding);
    wm_problem_clear(&finding);
    free(cause);
}

void wm_messages_store(const struct wm_messages *messages, struct wm_builder *builder,
                       bool has_data)
{
    const struct wm_tool_message *hint = NULL;
    bool spoiled = false, explained = has_data;
    for (size_t i = 0; i < messages->count; i++) {
        const struct wm_tool_message *each = &messages->items[i];
        if (has_role(&each->kind, "device"))
            wm_builder_set_device(builder, each->text, NULL);
        if (has_role(&each->kind, "spoils")) {
            wm_builder_blame(builder, each->kind.cause);
            spoiled = true;
        }
    }
    for (size_t i = 0; i < messages->count; i++) {
        const struct wm_tool_message *message = &messages->items[i];
        if (has_role(&message->kind, "hint")) {
            hint = !hint || message->kind.row < hint->kind.row ? message : hint;
            continue;
        }
        /* After a failed launch, ncu's rules lack every metric for that one cause. */
        if (has_role(&message->kind, "device") || (spoiled && has_role(&message->kind, "wanted")))
            continue;
        if (has_role(&message->kind, "absent"))
            wm_builder_not_found(builder, message->text, WM_MODE_KERNEL);
        else if (has_role(&message->kind, "wanted"))
            store_wanted(builder, message);
        else
            store_finding(builder, message);
        explained = true;
    }
    if (messages->names_device && !messages->lists_names && !has_data)
        store_empty_list(builder, hint && *hint->kind.mark ? hint : NULL);
    else if (hint && !explained)
        store_finding(builder, hint);
    else if (!explained)
        wm_builder_finding(builder, WM_NOT_COLLECTED, "the file holds no results, and no error");
    if (messages->left_out)
        wm_builder_finding(builder, WM_NOT_COLLECTED, "%s more of the tool's messages are left out",
                           wm_format_count(messages->left_out).text);
}

void wm_messages_clear(struct wm_messages *messages)
{
    for (size_t i = 0; i < messages->count; i++)
        free(messages->items[i].text);
    free(messages->items);
    wm_index_clear(&messages->seen);
    *messages = (struct wm_messages){0};
}
