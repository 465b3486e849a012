/* The series that nsys sampled together, on their way into a timeline. An export has a row for each
 * value, stamped with the start of its sample. */
#ifndef WM_IMPORT_TIMELINES_NSYS_TRACK_H
#define WM_IMPORT_TIMELINES_NSYS_TRACK_H

#include "import/builder/steps.h"
#include "import/timelines/nsys.h"
#include "import/timelines/nsys_names.h"
#include "import/timelines/nsys_overflow.h"

struct wm_nsys_track {
    int64_t type;
    enum wm_nsys_subject subject;
    struct wm_strings labels;
    /* For each label. */
    int64_t *ids;
    double *scales;
    struct wm_nsys_overflow *overflow;
    size_t last_column;

    /* From a first reading. */
    struct wm_steps steps;

    int64_t timeline;
    int64_t interval_ns;
    /* The sample that is being put together. */
    bool has_sample;
    int64_t time_ns;
    double *values;
};

void wm_nsys_track_add_label(struct wm_nsys_track *track, int64_t id, const char *label);
void wm_nsys_track_begin(struct wm_nsys_track *track, struct wm_nsys *nsys);
/* key is a series' id or its label. */
void wm_nsys_track_add(struct wm_nsys_track *track, struct wm_nsys *nsys, int64_t time_ns,
                       sqlite3_value *key, double value);
void wm_nsys_track_end(struct wm_nsys_track *track, struct wm_nsys *nsys);
void wm_nsys_track_clear(struct wm_nsys_track *track);

#endif
