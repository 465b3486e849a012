#include "catalog/plain.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "base/alloc.h"

/* What compatibility decomposition leaves as it is. */
static const struct {
    utf8proc_int32_t character;
    char ascii;
} lookalikes[] = {
    {0x00D7, '*'},  {0x00B7, '*'}, {0x2217, '*'}, {0x22C5, '*'},  {0x00F7, '/'},  {0x2215, '/'},
    {0x2044, '/'},  {0x2212, '-'}, {0x3001, ','}, {0x2018, '\''}, {0x2019, '\''}, {0x201A, '\''},
    {0x2032, '\''}, {0x201C, '"'}, {0x201D, '"'}, {0x201E, '"'},  {0x00AB, '"'},  {0x00BB, '"'},
};

/* '\0' where there is none. */
static char ascii_for(utf8proc_int32_t character)
{
    if (character == '\t')
        return ' ';
    if ((character >= '\n' && character <= '\r') || character == 0x85)
        return '\n';
    if (character < 0x80)
        return (char)character;
    for (size_t i = 0; i < WM_COUNT_OF(lookalikes); i++)
        if (lookalikes[i].character == character)
            return lookalikes[i].ascii;
    switch (utf8proc_category(character)) {
    case UTF8PROC_CATEGORY_ZS:
        return ' ';
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
        return '\n';
    case UTF8PROC_CATEGORY_PD:
        return '-';
    default:
        return '\0';
    }
}

/* Writes the ASCII that a character stands for. Gives its length, or -1 if it stands for none. */
static int decompose(utf8proc_int32_t character, char ascii[4])
{
    utf8proc_int32_t parts[4];
    utf8proc_ssize_t count = utf8proc_decompose_char(
        character, parts, 4, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE, NULL);
    if (count < 0 || count > 4)
        return -1;
    for (int i = 0; i < count; i++) {
        ascii[i] = ascii_for(parts[i]);
        if (!ascii[i])
            return -1;
    }
    return (int)count;
}

struct wm_plain_byte *wm_plain_bytes(const char *text, size_t *count)
{
    struct wm_plain_byte *bytes = NULL;
    *count = 0;
    size_t size = strlen(text);
    for (size_t start = 0, end; start < size; start = end) {
        utf8proc_int32_t character;
        utf8proc_ssize_t taken = utf8proc_iterate((const utf8proc_uint8_t *)text + start,
                                                  (utf8proc_ssize_t)(size - start), &character);
        end = start + (taken > 0 ? (size_t)taken : 1);
        char ascii[4];
        int length = taken > 0 ? decompose(character, ascii) : -1;
        if (length == 0)
            *WM_APPEND(bytes, *count) = (struct wm_plain_byte){0, WM_REPAIR_INVISIBLE, start, end};
        for (int i = 0; i < length; i++)
            *WM_APPEND(bytes, *count) =
                (struct wm_plain_byte){ascii[i], taken > 1 ? WM_REPAIR_LOOKALIKE : 0, start, end};
        for (size_t at = start; length < 0 && at < end; at++)
            *WM_APPEND(bytes, *count) = (struct wm_plain_byte){text[at], 0, start, end};
    }
    return bytes;
}

char *wm_plain_text(const char *text)
{
    size_t count, length = 0;
    struct wm_plain_byte *bytes = wm_plain_bytes(text, &count);
    char *plain = wm_alloc(count + 1, 1);
    for (size_t i = 0; i < count; i++)
        if (bytes[i].byte)
            plain[length++] = bytes[i].byte;
    free(bytes);
    return plain;
}
