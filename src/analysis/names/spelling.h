/* Tools spell one kernel's name differently: "void k<(int)4>(const T1 *)" and "k<4>(float const*)".
 * These forms are for comparing, not for showing. */
#ifndef WM_ANALYSIS_NAMES_SPELLING_H
#define WM_ANALYSIS_NAMES_SPELLING_H

#include <stdbool.h>

/* Each gives up more than the one before. */
enum wm_spelling {
    /* No return type, casts, literal suffixes or spaces. */
    WM_SPELLING_WHOLE,
    WM_SPELLING_NO_PARAMETERS,
    WM_SPELLING_NO_NAMESPACES,
    WM_SPELLING_NO_TEMPLATES,
    WM_SPELLING_COUNT,
};

char *wm_spell(const char *name, enum wm_spelling spelling);
/* For two names that are the same in this spelling: whether they differ only in what a tool leaves
 * out. a::k and b::k do not, nor do k<1> and k<2>. */
bool wm_may_be_one_kernel(const char *one, const char *other, enum wm_spelling spelling);

#endif
