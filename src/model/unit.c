#include "model/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/data.h"

struct factor {
    const char *name;
    size_t length;
    double power;
};

struct factors {
    struct factor *items;
    size_t count;
};

static void multiply(struct factors *factors, const char *name, size_t length, double power)
{
    if (!length || (length == 1 && *name == '1'))
        return;
    for (size_t i = 0; i < factors->count; i++) {
        struct factor *each = &factors->items[i];
        if (each->length == length && memcmp(each->name, name, length) == 0) {
            each->power += power;
            return;
        }
    }
    *WM_APPEND(factors->items, factors->count) = (struct factor){name, length, power};
}

static void multiply_by_text(struct factors *factors, const char *unit, int exponent)
{
    for (int sign = 1; *unit;) {
        size_t length = strcspn(unit, "*/^");
        double power = unit[length] == '^' ? strtod(unit + length + 1, NULL) : 1;
        multiply(factors, unit, length, power * sign * exponent);
        unit += strcspn(unit, "*/");
        if (*unit)
            sign = *unit++ == '/' ? -1 : 1;
    }
}

/* Sorted, so that equal units are equal text. */
static int by_side_and_name(const void *left, const void *right)
{
    const struct factor *a = left, *b = right;
    if ((a->power < 0) != (b->power < 0))
        return a->power < 0 ? 1 : -1;
    int order = memcmp(a->name, b->name, a->length < b->length ? a->length : b->length);
    return order ? order : (int)a->length - (int)b->length;
}

static char *take_text(struct factors *factors)
{
    if (factors->count)
        qsort(factors->items, factors->count, sizeof(*factors->items), by_side_and_name);
    char *text;
    size_t length;
    FILE *out = wm_open_text(&text, &length);
    bool first = true;
    for (size_t i = 0; i < factors->count; i++) {
        const struct factor *each = &factors->items[i];
        if (each->power == 0)
            continue;
        if (each->power < 0)
            fputs(first ? "1/" : "/", out);
        else if (!first)
            fputc('*', out);
        fwrite(each->name, 1, each->length, out);
        if (fabs(each->power) != 1)
            fprintf(out, "^%g", fabs(each->power));
        first = false;
    }
    fclose(out);
    free(factors->items);
    return text;
}

char *wm_unit_product(const char *left, const char *right, int exponent)
{
    struct factors factors = {0};
    multiply_by_text(&factors, left, 1);
    multiply_by_text(&factors, right, exponent);
    return take_text(&factors);
}

/* CUPTI writes a product with nothing between its factors: "gpc_cyclewarp". */
static ptrdiff_t row_that_starts(const struct wm_table *table, const char *text)
{
    for (size_t row = 0; row < table->rows; row++) {
        const char *dimension = wm_table_cell(table, row, "dimension");
        if (*text == *dimension && strncmp(text, dimension, strlen(dimension)) == 0)
            return (ptrdiff_t)row;
    }
    return -1;
}

char *wm_unit_of_dimension(const char *dimension, double *scale)
{
    const struct wm_table *table = wm_data(WM_DATA_UNITS);
    struct factors factors = {0};
    *scale = 1;
    for (int power = 1; *dimension;) {
        ptrdiff_t row = row_that_starts(table, dimension);
        if (*dimension == '/') {
            power = -1;
            dimension++;
        } else if (row >= 0) {
            const char *unit = wm_table_cell(table, (size_t)row, "unit");
            const char *factor = wm_table_cell(table, (size_t)row, "scale");
            multiply(&factors, unit, strlen(unit), power);
            *scale *= *factor ? pow(strtod(factor, NULL), power) : 1;
            dimension += strlen(wm_table_cell(table, (size_t)row, "dimension"));
        } else {
            size_t length = strcspn(dimension, "/");
            multiply(&factors, dimension, length, power);
            dimension += length;
        }
    }
    return take_text(&factors);
}
