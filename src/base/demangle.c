#include "base/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

enum {
    LONGEST_NAME = 65536
};

struct demangling {
    char text[LONGEST_NAME];
    size_t length;
    jmp_buf too_long;
};

static void add_piece(const char *piece, size_t length, void *argument)
{
    struct demangling *demangling = argument;
    if (length >= sizeof(demangling->text) - demangling->length)
        longjmp(demangling->too_long, 1);
    memcpy(demangling->text + demangling->length, piece, length);
    demangling->length += length;
}

/* Back-references let a short symbol stand for a name of any length, so the demangler is stopped.
 * It holds no memory of its own. */
static bool demangle(const char *symbol, struct demangling *demangling)
{
    if (setjmp(demangling->too_long))
        return false;
    return cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP, add_piece,
                                      demangling);
}

char *wm_demangle(const char *symbol)
{
    struct demangling *demangling = wm_realloc(NULL, 1, sizeof(*demangling));
    demangling->length = 0;
    char *name =
        demangle(symbol, demangling) ? wm_strndup(demangling->text, demangling->length) : NULL;
    free(demangling);
    return name;
}
