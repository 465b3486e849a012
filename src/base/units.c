#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

static const char *const prefixes[] = {"n", "µ", "m", "", "k", "M", "G", "T", "P", "E"};
enum {
    NO_PREFIX = 3,
    LAST_PREFIX = 9
};

/* The prefix joins a symbol ("GB/s") and stands apart from a word ("1.2M cycle"). */
static bool is_symbol(const char *unit)
{
    return strcmp(unit, "s") == 0 || (*unit >= 'A' && *unit <= 'Z');
}

static int decimals_for(double value)
{
    return fabs(value) < 9.995 ? 2 : fabs(value) < 99.95 ? 1 : 0;
}

struct wm_quantity_text wm_format_quantity(double value, const char *unit)
{
    struct wm_quantity_text out;
    if (strcmp(unit, "%") == 0) {
        /* A small value must not look like a zero. */
        if (value > 0 && value < 0.05)
            snprintf(out.text, sizeof(out.text), "<0.1%%");
        else
            snprintf(out.text, sizeof(out.text), "%.*f%%", value == 0 ? 0 : 1, value);
        return out;
    }

    bool seconds = strcmp(unit, "s") == 0;
    int prefix = NO_PREFIX;
    for (; !seconds && fabs(value) >= 999.5 && prefix < LAST_PREFIX; prefix++)
        value /= 1000;
    for (; seconds && value != 0 && fabs(value) < 0.9995 && prefix > 0; prefix--)
        value *= 1000;

    char number[32];
    if ((prefix == NO_PREFIX && value == rint(value) && fabs(value) < 1000) ||
        fabs(value) < 0.9995 || fabs(value) > 1e9)
        snprintf(number, sizeof(number), "%.3g", value);
    else
        snprintf(number, sizeof(number), "%.*f", decimals_for(value), value);

    if (is_symbol(unit))
        snprintf(out.text, sizeof(out.text), "%s %s%.40s", number, prefixes[prefix], unit);
    else
        snprintf(out.text, sizeof(out.text), "%s%s%s%.40s", number, prefixes[prefix],
                 *unit ? " " : "", unit);
    return out;
}

struct wm_quantity_text wm_format_count(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);
    struct wm_quantity_text out = {{0}};
    char *end = out.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    return out;
}

struct unit_factor {
    const char *name;
    double factor;
};

static bool parse_amount(const char *text, const struct unit_factor *units,
                         int (*compare)(const char *, const char *), uint64_t *amount)
{
    size_t digits = strspn(text, "0123456789.");
    char *end;
    double number = strtod(text, &end);
    if (!digits || end != text + digits)
        return false;
    end += strspn(end, " ");
    for (; units->name; units++) {
        double scaled = rint(number * units->factor);
        if (compare(end, units->name) == 0 && scaled >= 1 && scaled < 0x1p61) {
            *amount = (uint64_t)scaled;
            return true;
        }
    }
    return false;
}

bool wm_parse_duration(const char *text, uint64_t *nanoseconds)
{
    static const struct unit_factor units[] = {
        {"ns", 1},   {"us", 1e3},   {"µs", 1e3},   {"μs", 1e3},    {"ms", 1e6}, {"s", 1e9},
        {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}, {"d", 86400e9}, {0}};
    return parse_amount(text, units, strcmp, nanoseconds);
}

bool wm_parse_size(const char *text, uint64_t *bytes)
{
    static const struct unit_factor units[] = {
        {"B", 1},        {"kB", 1e3},     {"MB", 1e6},     {"GB", 1e9}, {"TB", 1e12},
        {"k", 1e3},      {"M", 1e6},      {"G", 1e9},      {"T", 1e12}, {"KiB", 0x1p10},
        {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}, {0}};
    return parse_amount(text, units, strcasecmp, bytes);
}

struct wm_quantity_text wm_format_seconds(int64_t nanoseconds)
{
    uint64_t size = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds;
    struct wm_quantity_text out;
    snprintf(out.text, sizeof(out.text), "%s%" PRIu64 ".%09" PRIu64, nanoseconds < 0 ? "-" : "",
             size / WM_SECOND, size % WM_SECOND);
    return out;
}
