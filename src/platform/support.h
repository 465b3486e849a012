/* Which CUDA toolkits and drivers suit which chips, from data/support.tsv and data/toolkits.tsv.
 * Needs no GPU. A CUDA version is a number as the driver gives it: 12040 for 12.4. */
#ifndef WM_PLATFORM_SUPPORT_H
#define WM_PLATFORM_SUPPORT_H

#include "base/problem.h"
#include "model/chip.h"

struct wm_version_text {
    char text[24];
};

static inline int wm_cuda_version(int major, int minor)
{
    return 1000 * major + 10 * minor;
}

static inline int wm_cuda_major(int version)
{
    return version / 1000;
}

/* Takes "12", "12.4", "V12.4.131" or "CUDA 12.4". Gives 0 for anything else. */
int wm_cuda_parse(const char *text);
struct wm_version_text wm_cuda_text(int version);
/* The branch of the Linux driver that came with a toolkit, such as "550", or "". */
struct wm_version_text wm_toolkit_driver(int version);
/* The last toolkit in the table. */
int wm_toolkit_newest(void);
/* From what cuptiGetVersion gives. 0 where that is not known. */
int wm_toolkit_of_cupti(unsigned api_version);

/* data/support.tsv explains these. A version that does not apply is 0. */
struct wm_support {
    int runs;
    int counters;
    int known;
    int last;
    int last_driver;
    int own;
    int samples;
    char tools[32];
    char note[160];
};

/* The first toolkit that is known to read the counters. */
static inline int wm_support_first(const struct wm_support *support)
{
    return support->known ? support->known : support->counters;
}

bool wm_support_find(const struct wm_chip *chip, struct wm_support *support);
/* Whether a toolkit's own profiler can read the chip's counters. */
bool wm_support_check(const struct wm_chip *chip, int cuda, struct wm_problem *problem);
/* Whether warpmeter can, with the CUPTI of that toolkit. A chip or a toolkit that is not known
 * passes, since CUPTI then decides. */
bool wm_support_check_own(const char *chip, int cuda, struct wm_problem *problem);
/* A command that reads counters with one of a row's tools. */
const char *wm_tool_command(const char *tool);

#endif
