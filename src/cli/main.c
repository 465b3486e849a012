#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/secrets.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/report.h"
#include "cli/stat.h"

extern const struct wm_command wm_check_command, wm_list_command, wm_record_command, wm_top_command,
    wm_diff_command, wm_doctor_command;

static const struct wm_command *const commands[] = {
    &wm_stat_command, &wm_record_command, &wm_top_command,  &wm_report_command,
    &wm_diff_command, &wm_check_command,  &wm_list_command, &wm_doctor_command,
};

static void print_help(FILE *out)
{
    fputs("Hardware counters for NVIDIA GPUs, fast enough to leave on.\n\n"
          "Usage: warpmeter COMMAND [OPTION...]\n\nCommands:\n",
          out);
    for (const struct wm_command *const *command = commands;
         command < commands + WM_COUNT_OF(commands); command++)
        fprintf(out, "  %-8s %s\n", (*command)->name, (*command)->summary);
    fputs("\nExamples:\n"
          "  warpmeter stat -- python train.py\n"
          "  warpmeter report warpmeter.db --json\n"
          "  warpmeter check --chip h100 -m flop_count_sp\n\n"
          "`warpmeter COMMAND --help` lists a command's options.\n",
          out);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return WM_EXIT_USAGE;
    }
    if (argc == 3 && strcmp(argv[1], "help") == 0) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_help(stdout);
        return WM_EXIT_DONE;
    }
    if (strcmp(word, "--version") == 0) {
        puts("warpmeter " WM_VERSION);
        return WM_EXIT_DONE;
    }
    for (const struct wm_command *const *command = commands;
         command < commands + WM_COUNT_OF(commands); command++)
        if (strcmp((*command)->name, word) == 0)
            return (*command)->run(argc - 1, argv + 1);
    char *masked = wm_mask_secrets(word);
    wm_print_line(stderr, "warpmeter: '%s' is not a command. See `warpmeter --help`.", masked);
    free(masked);
    return WM_EXIT_USAGE;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "warpmeter: cannot write the output: %s\n", strerror(errno));
        return WM_EXIT_FAILED;
    }
    return status;
}
