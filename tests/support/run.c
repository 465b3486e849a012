#include "support/test.h"

#include <ftw.h>
#include <sys/wait.h>
#include <unistd.h>

#include <uthash.h>

static char scratch[] = "/tmp/warpmeter-test-XXXXXX";
static struct outcome last;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

__attribute__((constructor)) static void enter_scratch(void)
{
    char *path = wm_format("%s:%s", WM_BINARY_DIR, getenv("PATH"));
    if (!mkdtemp(scratch) || chdir(scratch) != 0 || setenv("PATH", path, 1) != 0)
        abort();
    free(path);
    unsetenv("COLUMNS");
    atexit(remove_scratch);
    /* scripts/aarch64.sh names a case that cannot hold there. */
    cmocka_set_skip_filter(getenv("WM_SKIP_CASE"));
}

static char *read_text(const char *path)
{
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char *text = NULL;
    size_t size = 0;
    if (getdelim(&text, &size, '\0', file) < 0) {
        free(text);
        text = wm_strdup("");
    }
    fclose(file);
    return text;
}

const struct outcome *run(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *command = wm_vformat(format, arguments);
    va_end(arguments);
    char *redirected = wm_format("(%s\n) </dev/null >.stdout 2>.stderr", command);
    int status = system(redirected);
    free(redirected);
    free(command);

    free(last.out);
    free(last.err);
    json_decref(last.json);
    last.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    last.out = read_text(".stdout");
    last.err = read_text(".stderr");
    last.json = json_loads(last.out, 0, NULL);
    assert_lacks(last.err, "Sanitizer");
    assert_lacks(last.err, "runtime error:");
    return &last;
}

bool is_full_run(void)
{
    return getenv("WM_FULL");
}

bool is_drawn(const char *name, unsigned stride)
{
    unsigned hash;
    HASH_JEN(name, strlen(name), hash);
    return is_full_run() || (hash + strtoul(getenv("WM_SEED") ?: "0", NULL, 10)) % stride == 0;
}

void check_contains(const char *text, const char *part, int wanted, const char *file, int line)
{
    if (text && (strstr(text, part) != NULL) == wanted)
        return;
    print_error("expected %s\"%s\" in:\n%s\n", wanted ? "" : "no ", part, text ? text : "(null)");
    _fail(file, line);
}
