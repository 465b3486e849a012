/* Makes calls fail as the environment says. */
#include "fake/parts.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum {
    MOST_PLANS = 8
};

bool fake_in_program;

long fake_setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text && *text ? strtol(text, NULL, 10) : otherwise;
}

static void log_call(const char *variable, const char *call)
{
    const char *path = getenv("FAKE_CALLS");
    int file = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file < 0)
        return;
    dprintf(file, "%s %s\n", variable, call);
    close(file);
}

/* FAKE_SIGNAL=CALL:NUMBER signals warpmeter at the first such call that it makes. */
static void signal_at(const char *call)
{
    static atomic_flag sent = ATOMIC_FLAG_INIT;
    const char *plan = fake_in_program ? NULL : getenv("FAKE_SIGNAL");
    size_t length = strlen(call);
    if (plan && strncmp(plan, call, length) == 0 && plan[length] == ':' &&
        !atomic_flag_test_and_set(&sent))
        kill(getpid(), (int)strtol(plan + length + 1, NULL, 10));
}

int fake_failure(const char *call)
{
    static atomic_long calls[MOST_PLANS];
    const char *variable = fake_in_program ? "FAKE_FAIL" : "FAKE_FAIL_TOOL";
    log_call(variable, call);
    signal_at(call);
    size_t length = strlen(call);
    const char *plan = getenv(variable);
    for (size_t i = 0; plan && i < MOST_PLANS; i++) {
        if (strncmp(plan, call, length) == 0 && plan[length] == ':') {
            char *rest;
            long result = strtol(plan + length + 1, &rest, 10);
            long nth = strtol(rest + 1, NULL, 10);
            return ++calls[i] == nth || nth == 0 ? (int)result : 0;
        }
        plan = strchr(plan, ',');
        plan = plan ? plan + 1 : NULL;
    }
    return 0;
}
