/* Splits a list of metrics as people type and paste it, and undoes what pasting did to it. */
#ifndef WM_CATALOG_PASTE_H
#define WM_CATALOG_PASTE_H

#include "base/strings.h"

struct wm_item {
    char *typed;
    /* The NAME of NAME=EXPRESSION, or NULL. */
    char *label;
    /* An expression or @SET, repaired. */
    char *text;
    struct wm_strings notes;
};

struct wm_items {
    struct wm_item *items;
    size_t count;
};

/* Decides whether white space breaks one name or separates two. */
struct wm_name_test {
    bool (*is_name)(void *state, const char *text);
    void *state;
};

/* Stops after WM_MAX_METRICS + 1 items. */
void wm_split_list(const char *list, const struct wm_name_test *test, struct wm_items *items);
void wm_items_clear(struct wm_items *items);

#endif
