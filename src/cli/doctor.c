#include <stdint.h>

#include "cli/command.h"
#include "cli/doctor_print.h"
#include "cli/progress.h"
#include "doctor/kernels.h"
#include "platform/preflight.h"
#include "platform/support.h"

struct settings {
    bool json;
    const char *chip;
    const char *cuda;
    uint64_t kernel_launches;
};

enum {
    MOST_LAUNCHES = 1000000
};
#define NO_KERNELS UINT64_MAX
#define AT(field) offsetof(struct settings, field)

extern const struct wm_command wm_doctor_command;

static const struct wm_option options[] = {
    {"json", 0, WM_OPTION_FLAG, AT(json), NULL, "for a bug report or a health check"},
    {"chip", 0, WM_OPTION_TEXT, AT(chip), "CHIP", "answer for this chip, product or sm_NN"},
    {"cuda", 0, WM_OPTION_TEXT, AT(cuda), "VERSION", "with this CUDA toolkit"},
    {"run-kernels", 0, WM_OPTION_COUNT, AT(kernel_launches), "N",
     "only launch each built-in kernel N times"},
    {0},
};

static void print_json(json_t *object)
{
    json_dumpf(object, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(object);
}

static int run_kernels(const struct settings *settings)
{
    if (settings->kernel_launches < 1 || settings->kernel_launches > MOST_LAUNCHES)
        return wm_usage_error(&wm_doctor_command, "--run-kernels takes 1 to %d", MOST_LAUNCHES);
    if (settings->chip || settings->cuda)
        return wm_usage_error(&wm_doctor_command, "--run-kernels cannot go with --chip or --cuda");
    struct wm_problem error = {0};
    json_t *truth = wm_run_kernels((unsigned)settings->kernel_launches, &error);
    if (!truth)
        return wm_exit_with(&error);
    print_json(truth);
    return WM_EXIT_DONE;
}

static bool check_pairing(const struct settings *settings, struct wm_checkup *checkup,
                          struct wm_problem *error)
{
    int cuda = settings->cuda ? wm_cuda_parse(settings->cuda) : 0;
    if (settings->cuda && !cuda)
        return wm_fail(error, WM_BAD_USAGE, "--cuda takes a version such as 12.4, not '%s'",
                       settings->cuda);
    if (settings->chip)
        return wm_check_pairing(settings->chip, cuda, checkup, error);
    struct wm_device device;
    if (!wm_device_first(NULL, &device, error))
        return wm_fail(error, WM_BAD_USAGE, "%s, so name the GPU with --chip", error->message);
    wm_name_chip(&device);
    return wm_check_pairing(*device.chip ? device.chip : device.name, cuda, checkup, error);
}

static int run(int argc, char **argv)
{
    struct settings settings = {.kernel_launches = NO_KERNELS};
    int status;
    char **operands = wm_parse_options(&wm_doctor_command, argc, argv, &settings, &status);
    if (!operands)
        return status;
    if (*operands)
        return wm_usage_error(&wm_doctor_command, "unexpected '%s'; quote a name with spaces",
                              *operands);
    if (settings.kernel_launches != NO_KERNELS)
        return run_kernels(&settings);

    struct wm_checkup checkup;
    struct wm_problem error = {0};
    if (!settings.chip && !settings.cuda) {
        wm_progress_begin("checking this machine");
        wm_check_machine(&checkup);
        wm_progress_end();
    } else if (!check_pairing(&settings, &checkup, &error)) {
        return wm_exit_with(&error);
    }
    if (settings.json)
        print_json(wm_checkup_to_json(&checkup));
    else
        wm_print_checkup(stdout, &checkup);
    status = wm_checkup_passed(&checkup) ? WM_EXIT_DONE : WM_EXIT_INCOMPLETE;
    wm_checkup_clear(&checkup);
    return status;
}

const struct wm_command wm_doctor_command = {
    .name = "doctor",
    .summary = "Find out why counters do not work here, and prove them where they do.",
    .usage = "warpmeter doctor [--json] [--chip CHIP --cuda VERSION]",
    .examples = "  warpmeter doctor\n"
                "  warpmeter doctor --json > report.json\n"
                "  warpmeter doctor --chip \"GTX 960\" --cuda 6.5\n",
    .options = options,
    .run = run,
};
