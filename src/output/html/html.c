/* Fills the slots of page/page.html. */
#include "output/html/page.h"

#include <string.h>

#include "output/common/writers.h"

enum {
    SUMMARY_DIGITS = 15,
    /* Two more than the page shows. */
    SAMPLE_DIGITS = 5,
};

extern const char wm_page_frame[], wm_page_style[], wm_page_script[], wm_page_library[];

/* "<" occurs only in strings. Escaped, it cannot end the script element or start a comment. */
static int write_escaped(const char *text, size_t length, void *out)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] == '<')
            fputs("\\u003c", out);
        else
            putc(text[i], out);
    return 0;
}

/* Writes the frame up to a slot, and gives what follows that. */
static const char *write_up_to(FILE *out, const char *frame, const char *slot)
{
    const char *found = strstr(frame, slot);
    fwrite(frame, 1, (size_t)(found - frame), out);
    return found + strlen(slot);
}

static void write_page(FILE *out, const json_t *summary, const json_t *timelines)
{
    const char *rest = write_up_to(out, wm_page_frame, "{{style}}");
    fputs(wm_page_style, out);
    rest = write_up_to(out, rest, "{{summary}}");
    json_dump_callback(summary, write_escaped, out,
                       JSON_COMPACT | JSON_REAL_PRECISION(SUMMARY_DIGITS));
    rest = write_up_to(out, rest, "{{timelines}}");
    json_dump_callback(timelines, write_escaped, out,
                       JSON_COMPACT | JSON_REAL_PRECISION(SAMPLE_DIGITS));
    rest = write_up_to(out, rest, "{{library}}");
    fputs(wm_page_library, out);
    rest = write_up_to(out, rest, "{{script}}");
    fputs(wm_page_script, out);
    fputs(rest, out);
}

bool wm_write_html(FILE *out, struct wm_report *report, struct wm_problem *error)
{
    struct wm_page page = {report, json_array(), json_object()};
    json_t *summary = wm_page_summary(&page, error);
    json_t *timelines = summary ? wm_page_timelines(&page, error) : NULL;
    bool read = timelines != NULL;
    if (read)
        write_page(out, summary, timelines);
    json_decref(timelines);
    json_decref(summary);
    json_decref(page.notes);
    json_decref(page.note_indices);
    return read;
}
