/* Reads from each site's stack the operator, the module and the line that it belongs to. */
#ifndef WM_ANALYSIS_SITES_SPOTS_H
#define WM_ANALYSIS_SITES_SPOTS_H

#include "model/loss.h"
#include "store/reader.h"

enum wm_spot_kind {
    WM_SPOT_OP,
    WM_SPOT_MODULE,
    WM_SPOT_LINE,
    WM_SPOT_KIND_COUNT,
};

/* An operator, module or line, however it was reached. */
struct wm_spot {
    /* NULL and 0 but for a line. A function of C or C++ has no line, and its file is the binary. */
    const char *file;
    uint32_t line;
};

struct wm_site_facts {
    /* Ids of spots. */
    uint32_t spots[WM_SPOT_KIND_COUNT];
    /* What the host waits for if it pauses here. */
    enum wm_loss_kind pause;
    bool is_copy_op;
    /* Its own frame is one of a runtime's, as PyTorch's or CUDA's. */
    bool is_runtime;
};

/* Spot i has id i + 1. The first of them stand for launches that lack a spot of each kind. */
struct wm_spots {
    struct wm_spot *items;
    /* Each has only a name, as a report's row needs it. */
    struct wm_kernel *names;
    size_t count;
    /* By site id, where 0 is no site. */
    struct wm_site_facts *sites;
};

void wm_spots_open(struct wm_spots *spots, const struct wm_recording *recording);
void wm_spots_close(struct wm_spots *spots);

static inline bool wm_spot_is_known(uint32_t spot)
{
    return spot > WM_SPOT_KIND_COUNT;
}

/* "op", "module" or "line". */
const char *wm_spot_kind_name(enum wm_spot_kind kind);

#endif
