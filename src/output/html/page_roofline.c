/* Each kernel's work, traffic and time, whichever metrics the table shows. */
#include "output/html/page.h"

#include <math.h>
#include <string.h>

#include "analysis/report/roofs.h"

enum input {
    SECONDS,
    BYTES,
    FIRST_PRECISION,
    INPUT_COUNT = FIRST_PRECISION + 4,
};

#define FLOPS "flops_"
static const char *const inputs[INPUT_COUNT] = {"duration",   "dram_bytes", FLOPS "tensor",
                                                FLOPS "fp16", FLOPS "fp32", FLOPS "fp64"};

struct roofline {
    const struct wm_recording *recording;
    /* Where each input is among a row's values, or -1. */
    ptrdiff_t columns[INPUT_COUNT];
    json_t *points;
    json_t *left_out;
};

static const char *precision_name(size_t input)
{
    return inputs[input] + strlen(FLOPS);
}

static void find_columns(struct roofline *roofline, const struct wm_request *request)
{
    for (size_t input = 0; input < INPUT_COUNT; input++) {
        roofline->columns[input] = -1;
        for (size_t i = 0; i < request->metric_count; i++)
            if (!request->metrics[i].problem.reason &&
                strcmp(request->metrics[i].request, inputs[input]) == 0)
                roofline->columns[input] = (ptrdiff_t)i;
    }
}

static void leave_out(struct roofline *roofline, const struct wm_row *row, char *why)
{
    json_array_append_new(roofline->left_out,
                          json_pack("{sI so}", "kernel",
                                    (json_int_t)(row->kernel - roofline->recording->kernels), "why",
                                    wm_page_take_text(why)));
}

static void add_kernel(void *argument, const struct wm_row *row)
{
    struct roofline *roofline = argument;
    double numbers[INPUT_COUNT] = {0}, flops = 0;
    bool estimated = false;
    for (size_t input = 0; input < INPUT_COUNT; input++) {
        if (roofline->columns[input] < 0)
            continue;
        const struct wm_value *value = &row->values[roofline->columns[input]];
        if (!wm_has_number(value->state)) {
            leave_out(roofline, row,
                      wm_format("%s is %s: %s", inputs[input], wm_state_name(value->state),
                                value->problem->message));
            return;
        }
        numbers[input] = value->number;
        estimated |= value->state == WM_ESTIMATED;
    }
    size_t most = FIRST_PRECISION;
    for (size_t input = FIRST_PRECISION; input < INPUT_COUNT; input++) {
        flops += numbers[input];
        most = numbers[input] > numbers[most] ? input : most;
    }
    if (flops <= 0 || numbers[BYTES] <= 0 || numbers[SECONDS] <= 0) {
        leave_out(roofline, row,
                  wm_format("no %s was counted, and the axes have no zero",
                            flops <= 0            ? "floating-point work"
                            : numbers[BYTES] <= 0 ? "DRAM traffic"
                                                  : "time"));
        return;
    }
    json_array_append_new(
        roofline->points,
        json_pack("{sI sf sf sf ss sb so}", "kernel",
                  (json_int_t)(row->kernel - roofline->recording->kernels), "flops", flops, "bytes",
                  numbers[BYTES], "seconds", numbers[SECONDS], "precision", precision_name(most),
                  "estimated", estimated, "share", wm_page_number(row->time_share)));
}

static json_t *counted_precisions(const struct roofline *roofline)
{
    json_t *counted = json_array();
    for (size_t input = FIRST_PRECISION; input < INPUT_COUNT; input++)
        if (roofline->columns[input] >= 0)
            json_array_append_new(counted, json_string(precision_name(input)));
    return counted;
}

static json_t *lacking_inputs(const struct roofline *roofline, const json_t *counted)
{
    json_t *lacking = json_array();
    if (!json_array_size(counted))
        json_array_append_new(lacking, json_string("floating-point counts"));
    if (roofline->columns[BYTES] < 0)
        json_array_append_new(lacking, json_string("DRAM bytes"));
    if (roofline->columns[SECONDS] < 0)
        json_array_append_new(lacking, json_string("durations"));
    return lacking;
}

static json_t *roofs_to_json(const struct wm_recording *recording)
{
    struct wm_roofs roofs = wm_roofs_of(recording);
    return json_pack("{so so so so so}", "dram_bandwidth", wm_page_number(roofs.dram_bandwidth),
                     "tensor", wm_page_number(roofs.tensor), "fp16", wm_page_number(roofs.fp16),
                     "fp32", wm_page_number(roofs.fp32), "fp64", wm_page_number(roofs.fp64));
}

json_t *wm_page_roofline(const struct wm_report *report, struct wm_problem *error)
{
    struct wm_strings names = {0};
    for (size_t input = 0; input < INPUT_COUNT; input++)
        wm_strings_add(&names, inputs[input]);
    struct wm_report_options options = report->options;
    options.metrics = &names;
    options.per_launch = false;

    json_t *object = NULL;
    struct wm_report work;
    if (wm_report_open(&work, report->recording, &options, error)) {
        struct roofline roofline = {report->recording, {0}, json_array(), json_array()};
        find_columns(&roofline, work.request);
        json_t *counted = counted_precisions(&roofline);
        json_t *lacking = lacking_inputs(&roofline, counted);
        object = json_pack("{so so so so so}", "roofs", roofs_to_json(report->recording), "counted",
                           counted, "lacking", lacking, "points", roofline.points, "left_out",
                           roofline.left_out);
        if (!json_array_size(lacking) &&
            !wm_report_visit(&work, WM_ROWS_KERNELS, add_kernel, &roofline, error)) {
            json_decref(object);
            object = NULL;
        }
        wm_report_close(&work);
    }
    wm_strings_clear(&names);
    return object;
}
