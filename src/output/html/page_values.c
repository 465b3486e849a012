#include "output/html/page.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

json_t *wm_page_text(const char *text)
{
    if (!text)
        return json_null();
    char *printable = wm_printable(text);
    json_t *string = json_string(printable);
    free(printable);
    return string;
}

json_t *wm_page_take_text(char *text)
{
    json_t *string = wm_page_text(text);
    free(text);
    return string;
}

json_t *wm_page_number(double number)
{
    if (!isfinite(number))
        return json_null();
    return wm_is_whole(number) ? json_integer((json_int_t)number) : json_real(number);
}

json_t *wm_page_metric(const struct wm_metric *metric)
{
    json_t *notes = json_array();
    for (size_t i = 0; i < metric->notes.count; i++)
        json_array_append_new(notes, wm_page_text(metric->notes.items[i]));
    return json_pack("{so so so}", "name", wm_page_text(metric->request), "unit",
                     wm_page_text(metric->unit), "notes", notes);
}

json_t *wm_page_note(struct wm_page *page, const struct wm_problem *problem)
{
    const char *message = problem->message ? problem->message : "";
    json_t *index = json_object_get(page->note_indices, message);
    if (!index) {
        index = json_integer((json_int_t)json_array_size(page->notes));
        json_object_set_new_nocheck(page->note_indices, message, index);
        json_t *note = json_object();
        wm_problem_to_json(problem, note);
        json_array_append_new(page->notes, note);
    }
    return json_incref(index);
}

json_t *wm_page_value(struct wm_page *page, const struct wm_value *value)
{
    if (value->state == WM_MEASURED)
        return wm_page_number(value->number);
    const struct wm_problem remark = {.message = (char *)value->remark};
    json_t *object = json_pack("{ss so}", "state", wm_state_name(value->state), "note",
                               wm_page_note(page, value->problem ? value->problem : &remark));
    if (value->state != WM_MISSING)
        json_object_set_new(object, "number", wm_page_number(value->number));
    if (value->state == WM_ESTIMATED && value->coverage < 1)
        json_object_set_new(object, "coverage", wm_page_number(value->coverage));
    if (value->state == WM_ESTIMATED && value->has_interval)
        json_object_set_new(
            object, "interval",
            json_pack("[oo]", wm_page_number(value->low), wm_page_number(value->high)));
    return object;
}
