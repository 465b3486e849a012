#include "import/refusal.h"

#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "model/shell.h"

static bool has_bytes_at(const struct wm_input *input, size_t at, const char *escaped)
{
    for (; *escaped && at < input->head_size; at++) {
        long byte = (unsigned char)*escaped++;
        if (byte == '%') {
            byte = strtol((char[]){escaped[0], escaped[1], 0}, NULL, 16);
            escaped += 2;
        }
        if ((unsigned char)input->head[at] != byte)
            return false;
    }
    return !*escaped;
}

static char *command_for(const char *pattern, const char *name)
{
    const char *place = strstr(pattern, "FILE");
    if (!place)
        return wm_strdup(pattern);
    char *quoted = wm_shell_quote(name);
    char *command =
        wm_format("%.*s%s%s", (int)(place - pattern), pattern, quoted, place + strlen("FILE"));
    free(quoted);
    return command;
}

bool wm_explain_refusal(const struct wm_input *input, struct wm_problem *error)
{
    const struct wm_table *table = wm_data(WM_DATA_REFUSALS);
    for (size_t row = 0; row < table->rows; row++) {
        const char *held = wm_table_cell(table, row, "holds");
        if (!has_bytes_at(input, strtoul(wm_table_cell(table, row, "at"), NULL, 10),
                          wm_table_cell(table, row, "bytes")) ||
            !memmem(input->head, input->head_size, held, strlen(held)))
            continue;
        wm_fail(error, WM_BAD_FILE, "cannot read %s: it is %s", input->name,
                wm_table_cell(table, row, "what"));
        char *command = command_for(wm_table_cell(table, row, "command"), input->name);
        if (*command)
            wm_offer_command(error, command, wm_table_cell(table, row, "note"));
        free(command);
        return true;
    }
    return false;
}
