/* Numbers as the tools and spreadsheets of any country write them. */
#ifndef WM_IMPORT_TEXT_NUMBER_H
#define WM_IMPORT_TEXT_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

struct wm_number {
    /* Its value where the decimal mark is a point, and where it is a comma. NaN if it cannot be. */
    double with_point;
    double with_comma;
    /* Likewise, where commas set groups of four digits apart. */
    double in_fours;
    /* It has more decimals than the two that ncu usually prints. */
    bool long_fraction;
    /* The digits after its last point or comma. */
    int decimals;
    /* What follows it, after any spaces. */
    const char *rest;
};

/* Whether the text starts with a number. */
bool wm_read_number(const char *text, struct wm_number *number);
/* A whole number that is all of the text. Separators are taken for those of thousands. */
bool wm_read_count(const char *text, uint64_t *count);
/* The same, or 0 for what is not one or does not fit an int. */
int wm_count_or_zero(const char *text);
/* Whether a tool wrote this for a value that it lacks: n/a, nan, <OVERFLOW> and the like. */
bool wm_is_absent(const char *text);

/* What a file shows of its decimal mark. "6,336" shows nothing, and is read by what others show. */
struct wm_notation {
    /* The first lines that show each, or 0. */
    uint64_t point_line;
    uint64_t comma_line;
    /* "1,2345" shows a decimal comma only in a file that shows no point. */
    uint64_t fours_line;
    bool long_fractions;
    /* ncu groups thousands, and nvprof does not. */
    bool groups_thousands;
    /* Its delimiter is not the tools' comma, so that a spreadsheet saved it. */
    bool resaved;
};

void wm_notation_learn(struct wm_notation *notation, const struct wm_number *number, uint64_t line);
/* NaN where the number can be read in two ways, and the file does not tell which. */
double wm_notation_value(const struct wm_notation *notation, const struct wm_number *number);

#endif
