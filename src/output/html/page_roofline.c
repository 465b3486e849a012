/* The page's roofline. */
#include "output/html/page.h"

#include "analysis/report/roofline.h"
#include "analysis/report/roofs.h"

static json_t *roofs_to_json(const struct wm_recording *recording)
{
    struct wm_roofs roofs = wm_roofs_of(recording);
    return json_pack("{so so so so so}", "dram_bandwidth", wm_page_number(roofs.dram_bandwidth),
                     "tensor", wm_page_number(roofs.tensor), "fp16", wm_page_number(roofs.fp16),
                     "fp32", wm_page_number(roofs.fp32), "fp64", wm_page_number(roofs.fp64));
}

static json_t *list_to_json(const struct wm_strings *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_string(list->items[i]));
    return array;
}

static json_t *roofline_to_json(const struct wm_roofline *roofline,
                                const struct wm_recording *recording)
{
    json_t *points = json_array(), *left_out = json_array();
    for (size_t i = 0; i < roofline->count; i++) {
        const struct wm_roofline_point *point = &roofline->points[i];
        json_int_t kernel = point->kernel - recording->kernels;
        if (point->left_out)
            json_array_append_new(left_out, json_pack("{sI so}", "kernel", kernel, "why",
                                                      wm_page_text(point->left_out)));
        else
            json_array_append_new(points, json_pack("{sI sf sf sf ss sb so}", "kernel", kernel,
                                                    "flops", point->flops, "bytes", point->bytes,
                                                    "seconds", point->seconds, "precision",
                                                    point->precision, "estimated", point->estimated,
                                                    "share", wm_page_number(point->time_share)));
    }
    return json_pack("{so so so so so}", "roofs", roofs_to_json(recording), "counted",
                     list_to_json(&roofline->counted), "lacking", list_to_json(&roofline->lacking),
                     "points", points, "left_out", left_out);
}

json_t *wm_page_roofline(const struct wm_report *report, struct wm_problem *error)
{
    struct wm_roofline roofline;
    json_t *object = wm_roofline_find(&roofline, report, error)
                         ? roofline_to_json(&roofline, report->recording)
                         : NULL;
    wm_roofline_clear(&roofline);
    return object;
}
