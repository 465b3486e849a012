/* The live view on a terminal. */
#ifndef WM_OUTPUT_TOP_SCREEN_H
#define WM_OUTPUT_TOP_SCREEN_H

#include "output/top/view.h"

struct wm_screen;

/* NULL unless standard output is a terminal that can place its cursor. */
struct wm_screen *wm_screen_open(void);
void wm_screen_draw(struct wm_screen *screen, const struct wm_view *view);
/* Acts on the keys and changes of size that are waiting. False once the user has quit. */
bool wm_screen_react(struct wm_screen *screen, const struct wm_view *view);
/* Restores the terminal. NULL is fine. */
void wm_screen_close(struct wm_screen *screen);

#endif
