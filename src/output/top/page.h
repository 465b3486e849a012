/* The live view as lines of text, for a screen of some width. */
#ifndef WM_OUTPUT_TOP_PAGE_H
#define WM_OUTPUT_TOP_PAGE_H

#include "output/top/view.h"

struct wm_screenful {
    struct wm_page_line {
        /* Printable. It may be wider than a very narrow screen. */
        char *text;
        bool is_heading;
    } * items;
    size_t count;
};

void wm_page_write(struct wm_screenful *page, const struct wm_view *view, size_t width);
void wm_page_clear(struct wm_screenful *page);

#endif
