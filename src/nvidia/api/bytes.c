#include "nvidia/api/bytes.h"

#include <errno.h>
#include <stdlib.h>

bool wm_bytes_allocate(struct wm_bytes *bytes, size_t size, struct wm_fault *fault)
{
    free(bytes->data);
    *bytes = (struct wm_bytes){calloc(size + 1, 1), size};
    return wm_succeeded(fault, "calloc", bytes->data ? 0 : ENOMEM);
}
