#include "base/distance.h"

#include <string.h>

/* No metric's name comes near it. */
#define MAX_LENGTH 255

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t wm_edit_distance(const char *left, const char *right, size_t limit)
{
    size_t height = strlen(left), width = strlen(right);
    if (width > MAX_LENGTH || height > width + limit || width > height + limit)
        return limit + 1;
    size_t rows[3][MAX_LENGTH + 1];
    for (size_t j = 0; j <= width; j++)
        rows[0][j] = rows[1][j] = rows[2][j] = j;
    for (size_t i = 1; i <= height; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        size_t best = row[0] = i;
        for (size_t j = 1; j <= width; j++) {
            row[j] = least(least(row[j - 1], above[j]) + 1,
                           above[j - 1] + (left[i - 1] != right[j - 1]));
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
                row[j] = least(row[j], two_above[j - 2] + 1);
            best = least(best, row[j]);
        }
        if (best > limit)
            return limit + 1;
    }
    return least(rows[height % 3][width], limit + 1);
}
