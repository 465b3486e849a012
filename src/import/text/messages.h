/* Turns the errors and warnings of ncu, nsys, nvprof and tegrastats into findings, by
 * data/tool_messages.tsv, and those of NVIDIA's libraries too. */
#ifndef WM_IMPORT_TEXT_MESSAGES_H
#define WM_IMPORT_TEXT_MESSAGES_H

#include "base/index.h"
#include "import/builder/builder.h"

/* A zeroed struct is empty. */
struct wm_messages {
    struct wm_tool_message *items;
    size_t count;
    /* Those past the limit. */
    uint64_t left_out;
    struct wm_index *seen;
    /* nvprof's list of metrics has begun, and has one. */
    bool names_device;
    bool lists_names;
};

/* Keeps the line if it is a tool's message, and tells whether it is. Repeats are kept once. */
bool wm_messages_add(struct wm_messages *messages, const char *line);
/* Call it once the builder knows the file's GPU. Without data, a log that has no error still gets a
 * finding on why it has none. */
void wm_messages_store(const struct wm_messages *messages, struct wm_builder *builder,
                       bool has_data);
void wm_messages_clear(struct wm_messages *messages);

/* Where the line has a mark of ncu or nvprof, or NULL. */
const char *wm_tool_mark(const char *line);
/* What follows "==1234== " or "======== ", or NULL. The pid is 0 for the second. */
const char *wm_after_nvprof_mark(const char *line, int *pid);

#endif
