/* Jetson boards, from data/boards.tsv. Needs neither CUDA nor a board. */
#ifndef WM_PLATFORM_BOARD_H
#define WM_PLATFORM_BOARD_H

#include "base/problem.h"

struct wm_board {
    /* "Jetson Orin NX". wm_board_find takes it, unless bus_bits is 0. */
    char name[64];
    /* Of the GPU, as CUPTI spells it, or "". */
    char chip[16];
    /* Each is 0 where it is not known. The peak is in bytes per second. */
    unsigned bus_bits;
    double peak_bandwidth;
};

/* From the device tree. False on a machine that is no Tegra SoC. */
bool wm_board_identify(struct wm_board *board);
/* By a name as people give it ("orin-nx", "Jetson Orin Nano 8GB"), or by a bus width ("128-bit").
 * The error is WM_BAD_USAGE, and lists the boards. */
bool wm_board_find(const char *name, struct wm_board *board, struct wm_problem *error);

/* Bytes per second where the memory clock is busy for busy_hz cycles a second: the clock times
 * the utilization. Each cycle makes two transfers. */
static inline double wm_board_bandwidth(const struct wm_board *board, double busy_hz)
{
    return busy_hz * 2 * board->bus_bits / 8;
}

#endif
