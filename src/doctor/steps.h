/* The steps of wm_check_machine, in their order. Each adds its check. */
#ifndef WM_DOCTOR_STEPS_H
#define WM_DOCTOR_STEPS_H

#include "doctor/checkup.h"
#include "nvidia/nvml.h"

/* What the steps so far have found of one GPU. */
struct wm_gpu_state {
    struct wm_nvml_gpu nvml;
    /* CUPTI's own refusal, which a later step may explain better. */
    struct wm_problem failure;
    /* Something keeps the counters from that command. */
    bool no_stat;
    bool no_record;
    bool no_trace;
};

struct wm_examination {
    struct wm_checkup *checkup;
    const struct wm_cupti *cupti;
    bool cupti_has_names;
    bool has_soc_bandwidth;
    struct wm_nvml_system system;
    /* One for each of the checkup's devices. */
    struct wm_gpu_state *gpus;
    /* These two are completed by the proof, which is the first to ask for the counters. */
    struct wm_check *permission;
    struct wm_check *holders;
};

void wm_examine_driver(struct wm_examination *examination);
void wm_examine_gpus(struct wm_examination *examination);
void wm_examine_cupti(struct wm_examination *examination, struct wm_problem *not_found);
void wm_examine_versions(struct wm_examination *examination);
void wm_examine_permission(struct wm_examination *examination);
void wm_examine_holders(struct wm_examination *examination);
void wm_examine_platform(struct wm_examination *examination);
void wm_examine_soc(struct wm_examination *examination);

#endif
