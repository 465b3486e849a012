/* The texts that the tables of an nsys export refer to by number. */
#include "import/timelines/nsys.h"

const char *wm_nsys_string(struct wm_nsys *nsys, int64_t id)
{
    sqlite3_reset(nsys->find_string);
    sqlite3_bind_int64(nsys->find_string, 1, id);
    return wm_foreign_step(&nsys->file, nsys->find_string) ? wm_foreign_text(nsys->find_string, 0)
                                                           : NULL;
}
