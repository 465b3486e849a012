/* cmocka, and a way to run commands as a user would. */
#ifndef WM_TESTS_SUPPORT_TEST_H
#define WM_TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <jansson.h>

#include "base/alloc.h"

struct outcome {
    /* The exit status, or 128 plus the signal. */
    int status;
    char *out;
    char *err;
    /* Standard output as JSON, or NULL. */
    json_t *json;
};

/* Runs a shell command in the test program's scratch folder, with this build's warpmeter first on
 * the PATH. The outcome lasts until the next call. A sanitizer report fails the test. */
const struct outcome *run(const char *format, ...) WM_PRINTF(1, 2);

/* Whether sweeps run whole, as in `make test-full`, which sets WM_FULL. */
bool is_full_run(void);
/* Whether a sweep takes the case of this name: one in `stride`, as WM_SEED draws them, or all. */
bool is_drawn(const char *name, unsigned stride);

#define assert_contains(text, part) check_contains((text), (part), 1, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains((text), (part), 0, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, int wanted, const char *file, int line);

#endif
