/* Answers for a chip and a toolkit that need not be here. */
#include "doctor/checkup.h"

#include "platform/support.h"

static json_t *version_to_json(int version)
{
    return version ? json_string(wm_cuda_text(version).text) : json_null();
}

static void check_toolkit(struct wm_check *check, const struct wm_chip *chip,
                          const struct wm_support *support, int cuda)
{
    struct wm_version_text driver = wm_toolkit_driver(cuda);
    if (cuda && *driver.text && !wm_chip_has(chip, "soc"))
        wm_check_say(check, "CUDA %s, which came with driver %s", wm_cuda_text(cuda).text,
                     driver.text);
    else if (cuda)
        wm_check_say(check, "CUDA %s", wm_cuda_text(cuda).text);
    int newest = wm_toolkit_newest();
    if (cuda > newest && !support->last)
        wm_check_say(check, "this table ends at CUDA %s, and a later one may have dropped the chip",
                     wm_cuda_text(newest).text);
    int first = wm_support_first(support);
    wm_check_say(check, "its counters can be read with CUDA %s %s%s", wm_cuda_text(first).text,
                 support->last ? "to " : "and newer",
                 support->last ? wm_cuda_text(support->last).text : "");
    if (cuda >= support->counters && cuda < first)
        wm_check_say(check, "CUDA %s should do too, but is not known to", wm_cuda_text(cuda).text);
    if (support->last_driver)
        wm_check_say(check, "its last driver is %d", support->last_driver);
    if (*support->note)
        wm_check_say(check, "%s", support->note);
    struct wm_problem problem = {0};
    if (cuda)
        wm_support_check(chip, cuda, &problem);
    wm_check_take(check, &problem);
}

static json_t *name_tools(struct wm_check *check, const struct wm_chip *chip,
                          const struct wm_support *support)
{
    json_t *tools = json_array();
    if (support->own) {
        wm_check_say(check, "warpmeter reads them, with the CUPTI of CUDA %s or newer",
                     wm_cuda_text(support->own).text);
        json_array_append_new(tools, json_string("warpmeter"));
    }
    struct wm_strings names = {0};
    wm_strings_split(&names, support->tools, " ");
    for (size_t i = 0; i < names.count; i++) {
        wm_check_say(check, "%s reads them: %s", names.items[i], wm_tool_command(names.items[i]));
        json_array_append_new(tools, json_string(names.items[i]));
    }
    wm_strings_clear(&names);
    if (!support->own)
        wm_check_say(check,
                     "warpmeter cannot, but `warpmeter report` reads that output, and "
                     "`warpmeter list --chip %s` has the names",
                     chip->name);
    return tools;
}

static void check_sampling(struct wm_check *check, const struct wm_chip *chip,
                           const struct wm_support *support)
{
    if (support->samples)
        wm_check_say(check, "`record` and `top` sample them, with the CUPTI of CUDA %s or newer",
                     wm_cuda_text(support->samples).text);
    else if (support->own)
        wm_check_say(check, "`record` and `top` cannot sample them; `stat` counts them per kernel");
    if (wm_chip_has(chip, "emc"))
        wm_check_say(check, "`record` and `top` read the SoC's memory bandwidth without CUDA");
}

bool wm_check_pairing(const char *name, int cuda, struct wm_checkup *checkup,
                      struct wm_problem *error)
{
    *checkup = (struct wm_checkup){0};
    struct wm_chip chip;
    struct wm_support support;
    if (!wm_chip_find(name, &chip) || !wm_support_find(&chip, &support))
        return wm_chip_fail_unknown(name, error);
    wm_check_say(wm_checkup_add(checkup, "chip"), "%s (%s)", chip.name, chip.architecture);
    check_toolkit(wm_checkup_add(checkup, "toolkit"), &chip, &support, cuda);
    struct wm_check *counters = wm_checkup_add(checkup, "counters");
    json_t *tools = name_tools(counters, &chip, &support);
    check_sampling(counters, &chip, &support);
    checkup->facts = json_pack(
        "{ss ss so so so so so}", "chip", chip.name, "architecture", chip.architecture, "cuda",
        version_to_json(cuda), "first_cuda", version_to_json(wm_support_first(&support)),
        "last_cuda", version_to_json(support.last), "last_driver",
        support.last_driver ? json_integer(support.last_driver) : json_null(), "tools", tools);
    return true;
}
