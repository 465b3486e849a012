/* Numbers in base units, written for people. A unit is "s", "B", "%", "" or a counted thing such
 * as "FLOP" or "cycle", or a quotient of those such as "B/s". */
#ifndef WM_BASE_UNITS_H
#define WM_BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

struct wm_quantity_text {
    char text[80];
};

/* Three significant digits and an SI prefix: "1.07 GB", "765 µs", "93.1%". */
struct wm_quantity_text wm_format_quantity(double value, const char *unit);
/* With thousands separators: "1,000,000". */
struct wm_quantity_text wm_format_count(uint64_t count);

/* Exact, as a number of seconds: "-0.000190944". */
struct wm_quantity_text wm_format_seconds(int64_t nanoseconds);

/* A time above zero with its unit, such as "100us" or "1.5s". */
bool wm_parse_duration(const char *text, uint64_t *nanoseconds);
/* Bytes with their unit, such as "256MB" or "1.5GiB". */
bool wm_parse_size(const char *text, uint64_t *bytes);

#endif
