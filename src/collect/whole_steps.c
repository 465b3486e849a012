#include "collect/whole_steps.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/order.h"

enum {
    MOST_LAUNCHES = 1 << 17,
    /* One of so many steps weighs too little to matter. */
    MOST_STEPS = 200,
};

struct wm_listed_launch {
    int64_t called_ns;
    int64_t start_ns;
    int64_t kernel;
};

void wm_step_search_add(struct wm_step_search *search, const struct wm_launch *launch)
{
    if (search->count == MOST_LAUNCHES || !launch->called_ns)
        wm_step_search_end(search);
    if (search->is_over)
        return;
    *WM_APPEND(search->launches, search->count) =
        (struct wm_listed_launch){launch->called_ns, launch->start_ns, launch->kernel};
    search->has_new = true;
}

static int compare_launches(const void *left, const void *right)
{
    const struct wm_listed_launch *one = left, *other = right;
    return wm_compare_integers(&one->called_ns, &other->called_ns)
               ?: wm_compare_integers(&one->start_ns, &other->start_ns);
}

/* The least shift that leaves each kernel on its like, by Knuth, Morris and Pratt's table. */
static size_t period_of(const struct wm_listed_launch *launches, size_t count)
{
    size_t *borders = wm_alloc(count, sizeof(*borders)), border = 0;
    for (size_t i = 1; i < count; i++) {
        while (border && launches[i].kernel != launches[border].kernel)
            border = borders[border - 1];
        border += launches[i].kernel == launches[border].kernel;
        borders[i] = border;
    }
    free(borders);
    return count - border;
}

struct wm_whole_steps wm_step_search_find(struct wm_step_search *search, size_t *known_length)
{
    struct wm_listed_launch *launches = search->launches;
    size_t count = search->count;
    search->has_new = false;
    if (!count)
        return (struct wm_whole_steps){0};
    qsort(launches, count, sizeof(*launches), compare_launches);
    size_t length = period_of(launches, count), whole = count - count % length;
    if (count >= 2 * length)
        *known_length = length;
    /* A graph's nodes share one call. */
    if (length != *known_length || whole == count || count / length > MOST_STEPS ||
        launches[whole].called_ns == launches[whole - 1].called_ns)
        return (struct wm_whole_steps){0};
    return (struct wm_whole_steps){launches[whole].called_ns,
                                   launches[whole].start_ns - launches[0].start_ns,
                                   (double)whole / (double)count};
}

void wm_step_search_end(struct wm_step_search *search)
{
    free(search->launches);
    *search = (struct wm_step_search){.is_over = true};
}
