/* Text from web pages, PDFs and word processors, as the ASCII that it looks like. */
#ifndef WM_CATALOG_PLAIN_H
#define WM_CATALOG_PLAIN_H

#include <stddef.h>

enum wm_repair {
    WM_REPAIR_INVISIBLE = 1 << 0,
    WM_REPAIR_LOOKALIKE = 1 << 1,
    WM_REPAIR_QUOTE = 1 << 2,
    WM_REPAIR_BACKSLASH = 1 << 3,
    WM_REPAIR_SPACE = 1 << 4,
    WM_REPAIR_LINE_BREAK = 1 << 5,
    WM_REPAIR_COMMA = 1 << 6,
    WM_REPAIR_SEPARATOR = 1 << 7,
    WM_REPAIR_FULL_STOP = 1 << 8,
};

/* One byte of plain text, or '\0' for a character that was removed. */
struct wm_plain_byte {
    char byte;
    /* What was done to it, as WM_REPAIR flags. */
    unsigned repairs;
    /* The original character's place in the text. */
    size_t start, end;
};

/* Curly quotes become straight, dashes '-', line breaks '\n' and other white space ' '. */
struct wm_plain_byte *wm_plain_bytes(const char *text, size_t *count);
char *wm_plain_text(const char *text);

#endif
