/* Tells the recording which GPUs a counted program really uses, and who else is on them. */
#ifndef WM_COLLECT_COMPANY_H
#define WM_COLLECT_COMPANY_H

#include "collect/chips.h"
#include "collect/others.h"
#include "store/writer.h"

/* Starts zeroed. */
struct wm_company {
    /* The info keys of the GPUs so far, which are empty where they differ. */
    json_t *devices;
    struct wm_others others;
};

void wm_company_note_gpu(struct wm_company *company, struct wm_writer *writer,
                         const struct wm_chip_plans *plans, const char *uuid);
/* own_processes is at least the number that the program has on that GPU. */
void wm_company_look(struct wm_company *company, struct wm_writer *writer, const char *uuid,
                     int own_processes);
void wm_company_clear(struct wm_company *company);

#endif
