#include "model/value.h"

#include <math.h>

const char *wm_state_name(enum wm_state state)
{
    static const char *const names[] = {[WM_MEASURED] = "measured",
                                        [WM_ESTIMATED] = "estimated",
                                        [WM_SUSPECT] = "suspect",
                                        [WM_MISSING] = "missing"};
    return names[state];
}

bool wm_is_whole(double number)
{
    return number == rint(number) && fabs(number) < 0x1p63;
}
