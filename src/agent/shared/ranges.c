#include "agent/shared/ranges.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "agent/shared/channel.h"
#include "agent/shared/orders.h"
#include "base/clock.h"

/* These bound what a program that names each step, or never pops, can take. */
enum {
    MOST_PATHS = 200000,
    MOST_OPEN = 1024,
    DEEPEST = 64,
    LONGEST_NAME = 512,
};

struct path {
    UT_hash_handle hh;
    struct wm_range_facts facts;
    unsigned depth;
    /* With the name, the key. */
    struct path *parent;
    char name[];
};

struct open_range {
    struct path *path;
    const char *domain;
    /* 0 for one that was pushed. */
    uint64_t id;
    int thread;
    int64_t start;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct path *paths;
static uint32_t announced_count;
static uint64_t last_id;
static struct open_range open_ranges[MOST_OPEN];
static atomic_size_t open_count;
static bool overflowed;
static int main_thread;
static _Thread_local int own_thread;
static _Thread_local size_t pushes_ignored;

static int this_thread(void)
{
    return own_thread ? own_thread : (own_thread = gettid());
}

static struct path *innermost(void)
{
    if (!main_thread)
        main_thread = getpid();
    struct path *inherited = NULL;
    for (size_t i = open_count; i-- > 0;) {
        if (open_ranges[i].thread == this_thread())
            return open_ranges[i].path;
        if (!inherited && (open_ranges[i].thread == main_thread || open_ranges[i].id))
            inherited = open_ranges[i].path;
    }
    return inherited;
}

/* Past a limit it gives the parent, which then has the range's launches. */
static struct path *path_in(struct path *parent, const char *domain, const char *name)
{
    struct {
        struct path *parent;
        char name[LONGEST_NAME];
    } key;
    key.parent = parent;
    bool in_domain = domain && *domain;
    snprintf(key.name, sizeof(key.name), "%s%s%s", in_domain ? domain : "", in_domain ? ":" : "",
             name && *name ? name : "(unnamed range)");
    size_t size = sizeof(struct path *) + strlen(key.name) + 1;
    struct path *path;
    HASH_FIND(hh, paths, &key, size, path);
    if (path)
        return path;
    unsigned depth = parent ? parent->depth + 1 : 1;
    if (depth <= DEEPEST && HASH_COUNT(paths) < MOST_PATHS &&
        (path = calloc(1, sizeof(*path) + size))) {
        path->depth = depth;
        path->parent = parent;
        memcpy(path->name, key.name, size - sizeof(struct path *));
        HASH_ADD(hh, paths, parent, size, path);
        if (path->hh.tbl)
            return path;
        free(path);
    }
    overflowed = true;
    return parent;
}

static void announce(struct path *path)
{
    struct path *unknown[DEEPEST];
    size_t count = 0;
    for (; path && !path->facts.id && count < DEEPEST; path = path->parent)
        unknown[count++] = path;
    while (count) {
        path = unknown[--count];
        struct wm_name_message range = {path->parent ? path->parent->facts.id : 0};
        path->facts.selected = wm_channel_ask(WM_MESSAGE_RANGE, range, path->name);
        path->facts.id = ++announced_count;
    }
    static bool told;
    if (overflowed && !told)
        wm_channel_send(WM_MESSAGE_TOO_MANY_RANGES, WM_NO_CONTEXT, NULL, 0, NULL, 0);
    told = overflowed;
}

struct wm_range_facts wm_range_of_thread(void)
{
    struct wm_range_facts facts = {0, !wm_orders()->needs_range};
    if (!open_count || !wm_channel_is_open())
        return facts;
    pthread_mutex_lock(&lock);
    struct path *path = innermost();
    announce(path);
    if (path)
        facts = path->facts;
    pthread_mutex_unlock(&lock);
    return facts;
}

/* Gives the range's number, or 0 where it is ignored. */
static uint64_t begin(const char *domain, const char *name, bool pushed)
{
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    uint64_t id = open_count < MOST_OPEN && !(pushed && pushes_ignored) ? ++last_id : 0;
    if (id) {
        open_ranges[open_count] =
            (struct open_range){path_in(innermost(), domain, name), domain, pushed ? 0 : id,
                                this_thread(), wm_real_time()};
        open_count++;
    }
    overflowed |= !id;
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
    return id;
}

static bool is_same_domain(const char *one, const char *other)
{
    return one == other || (one && other && strcmp(one, other) == 0);
}

static void finish(const char *domain, uint64_t id)
{
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    for (struct open_range *range = open_ranges + open_count; range > open_ranges;) {
        range--;
        if (range->id != id ||
            (!id && (range->thread != this_thread() || !is_same_domain(range->domain, domain))))
            continue;
        if (range->path && wm_orders()->work == WM_WORK_TRACE && wm_channel_is_open()) {
            struct wm_span_message span = {0, range->thread, range->start, wm_real_time()};
            announce(range->path);
            span.range = range->path->facts.id;
            wm_channel_send(WM_MESSAGE_SPAN, WM_NO_CONTEXT, &span, sizeof(span), NULL, 0);
        }
        open_count--;
        memmove(range, range + 1, (size_t)(open_ranges + open_count - range) * sizeof(*range));
        break;
    }
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

static void push(const char *domain, const char *name)
{
    pushes_ignored += !begin(domain, name, true);
}

static void pop(const char *domain)
{
    if (pushes_ignored)
        pushes_ignored--;
    else
        finish(domain, 0);
}

static uint64_t start(const char *domain, const char *name)
{
    uint64_t id = begin(domain, name, false);
    return id ? id : UINT64_MAX;
}

static void end(uint64_t id)
{
    if (id)
        finish(NULL, id);
}

const struct wm_nvtx_hooks wm_range_hooks = {push, pop, start, end};

void wm_ranges_hold(void)
{
    pthread_mutex_lock(&lock);
}

void wm_ranges_let_go(void)
{
    pthread_mutex_unlock(&lock);
}

void wm_ranges_forget(void)
{
    open_count = 0;
    main_thread = own_thread = 0;
    pthread_mutex_unlock(&lock);
}
