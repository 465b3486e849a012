#include "import/text/number.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/strings.h"

#define DIGITS "0123456789"

enum {
    LONGEST_NUMBER = 96,
    EXACT_DIGITS = 15,
};

/* The bytes of a space or apostrophe that stands before three digits, or 0. */
static size_t spacer_at(const char *text)
{
    static const char *const spacers[] = {" ", "'", "\xA0", "\u2019"};
    for (size_t i = 0; *text && i < WM_COUNT_OF(spacers); i++)
        if (wm_starts_with(text, spacers[i]) && strspn(text + strlen(spacers[i]), DIGITS) == 3)
            return strlen(spacers[i]);
    return 0;
}

/* Copies digits and what stands between them, with an apostrophe for every kind of spacer. */
static const char *copy_digits(const char *text, char *digits)
{
    for (size_t length = 0, spacer; length < LONGEST_NUMBER; length++) {
        if (isdigit((unsigned char)*text) ||
            ((*text == '.' || *text == ',') && isdigit((unsigned char)text[1]))) {
            digits[length] = *text++;
        } else if (length && (spacer = spacer_at(text))) {
            digits[length] = '\'';
            text += spacer;
        } else {
            digits[length] = 0;
            return length ? text : NULL;
        }
    }
    return NULL;
}

/* Groups have three digits. In India, all but the last have two. */
static bool is_grouped(const char *digits, const char *end)
{
    size_t size = strspn(digits, DIGITS);
    if (digits + size == end)
        return true;
    if (!size || size > 3 || *digits == '0')
        return false;
    char separator = digits[size];
    for (digits += size; digits < end; digits += size) {
        size = strspn(digits + 1, DIGITS);
        if (*digits++ != separator || size < 2 || size > 3)
            return false;
    }
    return size == 3;
}

/* As in China and Japan. */
static bool is_grouped_in_fours(const char *digits, const char *end)
{
    size_t size = strspn(digits, DIGITS);
    if (!size || size > 4 || *digits == '0' || digits + size == end)
        return false;
    for (digits += size; digits < end; digits += 1 + 4)
        if (*digits != ',' || strspn(digits + 1, DIGITS) != 4)
            return false;
    return true;
}

static double value_with(const char *digits, char mark,
                         bool (*grouping)(const char *, const char *), const char *exponent,
                         size_t exponent_size)
{
    const char *fraction = strchrnul(digits, mark);
    if (!grouping(digits, fraction) || (*fraction && fraction[1 + strspn(fraction + 1, DIGITS)]))
        return NAN;
    char plain[2 * LONGEST_NUMBER], *end = plain;
    for (; *digits; digits++)
        if (*digits == mark || isdigit((unsigned char)*digits))
            *end++ = (char)(*digits == mark ? '.' : *digits);
    *(char *)mempcpy(end, exponent, exponent_size) = 0;
    double value = strtod(plain, NULL);
    return isfinite(value) ? value : NAN;
}

static size_t exponent_at(const char *text)
{
    if (*text != 'e' && *text != 'E')
        return 0;
    size_t start = 1 + (text[1] == '+' || text[1] == '-'), size = strspn(text + start, DIGITS);
    return size && size <= 3 ? start + size : 0;
}

bool wm_read_number(const char *text, struct wm_number *number)
{
    double sign = *text == '-' ? -1 : 1;
    char digits[LONGEST_NUMBER];
    const char *end = copy_digits(text + (*text == '-' || *text == '+'), digits);
    if (!end)
        return false;
    size_t exponent = exponent_at(end), length = strlen(digits), last = 0;
    while (last < length && isdigit((unsigned char)digits[length - 1 - last]))
        last++;
    *number =
        (struct wm_number){.in_fours = NAN, .rest = end + exponent + strspn(end + exponent, " ")};
    if (last == length && length <= EXACT_DIGITS && !exponent) {
        number->with_point = number->with_comma = sign * (double)strtoull(digits, NULL, 10);
        return true;
    }
    number->with_point = sign * value_with(digits, '.', is_grouped, end, exponent);
    number->with_comma = sign * value_with(digits, ',', is_grouped, end, exponent);
    /* An exponent follows a decimal mark, never a group. */
    if (exponent && last < length)
        *(digits[length - 1 - last] == '.' ? &number->with_comma : &number->with_point) = NAN;
    if (isnan(number->with_point) && !exponent)
        number->in_fours = sign * value_with(digits, '.', is_grouped_in_fours, end, 0);
    if (isnan(number->with_comma) && !isnan(number->in_fours))
        number->with_point = number->in_fours;
    number->decimals = last < length ? (int)last : 0;
    number->long_fraction = last > 3 && last < length && !exponent;
    return !isnan(number->with_point) || !isnan(number->with_comma);
}

bool wm_read_count(const char *text, uint64_t *count)
{
    struct wm_number number;
    if (!wm_read_number(text, &number) || *number.rest)
        return false;
    double value = fmax(fmax(number.with_point, number.with_comma), number.in_fours);
    if (value < 0 || value > 0x1p53 || value != floor(value))
        return false;
    *count = (uint64_t)value;
    return true;
}

int wm_count_or_zero(const char *text)
{
    uint64_t count;
    return wm_read_count(text, &count) && count <= INT_MAX ? (int)count : 0;
}

bool wm_is_absent(const char *text)
{
    static const char *const words[] = {"n/a",  "#n/a", "na",         "nan",       "-nan",   "inf",
                                        "-inf", "null", "<overflow>", "<invalid>", "no data"};
    if (wm_starts_with(text, "(!)"))
        return true;
    size_t length = strcspn(text, "(%");
    while (length && text[length - 1] == ' ')
        length--;
    for (size_t i = 0; i < WM_COUNT_OF(words); i++)
        if (strlen(words[i]) == length && strncasecmp(text, words[i], length) == 0)
            return true;
    return false;
}

void wm_notation_learn(struct wm_notation *notation, const struct wm_number *number, uint64_t line)
{
    if (isnan(number->with_comma) && !notation->point_line)
        notation->point_line = line;
    uint64_t *comma_line = isnan(number->in_fours) ? &notation->comma_line : &notation->fours_line;
    if (isnan(number->with_point) && !*comma_line)
        *comma_line = line;
    notation->long_fractions |= number->long_fraction;
}

double wm_notation_value(const struct wm_notation *notation, const struct wm_number *number)
{
    double point = number->with_point, comma = number->with_comma;
    if (notation->point_line && !isnan(number->in_fours))
        return number->in_fours;
    if (isnan(point) || isnan(comma) || point == comma)
        return isnan(point) ? comma : point;
    if (notation->point_line)
        return point;
    /* A spreadsheet that takes ncu's "6,240" for a fraction saves "6,24", which seems to show a
     * decimal comma. Three decimals are believed only beside other long fractions. */
    bool has_comma = fabs(comma) < fabs(point);
    if (notation->comma_line || notation->fours_line)
        return has_comma && notation->groups_thousands && !notation->long_fractions ? NAN : comma;
    if (notation->resaved)
        return NAN;
    return has_comma || !notation->groups_thousands ? point : comma;
}
