/* How the samples of one refresh become one value. */
#include "catalog/metrics.h"
#include "output/top/panel.h"
#include "soc/boards.h"

#define RATIO "sm__warps_active.avg.pct_of_peak_sustained_active"

static struct wm_sampler sampler;
static struct wm_live_panel panel;

/* Each sample holds bytes, cycles, a load and a ratio. */
static void open_panel(const char *list)
{
    static const struct wm_counter counters[] = {{"x__bytes.sum", "B", 1, WM_COMBINE_SUM},
                                                 {"x__cycles.sum", "cycle", 1, WM_COMBINE_SUM},
                                                 {"load", "%", 1, WM_COMBINE_MEAN},
                                                 {RATIO, "%", 1, WM_COMBINE_MEAN},
                                                 {WM_DURATION_COUNTER, "s", 1, WM_COMBINE_SUM}};
    struct wm_catalog *catalog =
        wm_catalog_of_counters(NULL, WM_MODE_SAMPLE, counters, WM_COUNT_OF(counters));
    struct wm_request *request = &sampler.timeline.request;
    wm_resolve(catalog, "x__bytes.sum,x__cycles.sum,load," RATIO, request);
    wm_resolve(catalog, list, request);
    wm_catalog_close(catalog);
    if (request->counter_count == WM_COUNT_OF(counters)) {
        request->counter_count--;
        free(request->counters[request->counter_count].name);
        free(request->counters[request->counter_count].unit);
    }
    wm_live_panel_open(&panel, &sampler);
}

static int close_panel(void **state)
{
    (void)state;
    wm_live_panel_close(&panel);
    wm_request_clear(&sampler.timeline.request);
    return 0;
}

static void assert_row(size_t index, enum wm_state state, double number, enum wm_reason reason)
{
    const struct wm_live_row *row = &panel.rows[index];
    assert_int_equal(row->value.state, state);
    assert_int_equal(row->value.problem ? row->value.problem->reason : WM_OK, reason);
    if (wm_has_number(state))
        assert_about(row->value.number, number, 1e-12);
    assert_int_equal(isnan(row->history[WM_HISTORY - 1]) != 0, reason != WM_OK);
}

static void counters_are_combined_before_formulas_are_evaluated(void **state)
{
    (void)state;
    open_panel("x__bytes.sum/x__cycles.sum,x__bytes.sum/duration");
    wm_live_panel_add_sample(&panel, 0.1, (double[]){100, 1, 100, 40});
    wm_live_panel_add_sample(&panel, 0.4, (double[]){900, 99, 0, NAN});
    wm_live_panel_refresh(&panel);
    assert_row(0, WM_MEASURED, 2000, WM_OK);
    assert_string_equal(panel.rows[0].unit, "B/s");
    assert_row(2, WM_MEASURED, 20, WM_OK);
    assert_row(3, WM_MEASURED, 40, WM_OK);
    assert_row(4, WM_MEASURED, 10, WM_OK);
    assert_row(5, WM_MEASURED, 2000, WM_OK);
    assert_string_equal(panel.rows[5].unit, "B/s");

    wm_live_panel_add_sample(&panel, 1, (double[]){0, 0, 0, NAN});
    wm_live_panel_refresh(&panel);
    assert_row(0, WM_MEASURED, 0, WM_OK);
    assert_row(3, WM_MISSING, 0, WM_DIVISION_BY_ZERO);
    assert_row(4, WM_MISSING, 0, WM_DIVISION_BY_ZERO);
    assert_about(panel.rows[0].history[WM_HISTORY - 2], 2000, 1e-12);
}

static void a_loss_is_never_a_zero(void **state)
{
    (void)state;
    open_panel("nonsense");
    wm_live_panel_refresh(&panel);
    assert_row(0, WM_MISSING, 0, WM_NO_SAMPLES);

    wm_live_panel_add_sample(&panel, 0.25, (double[]){100, 1, NAN, 1});
    wm_live_panel_add_sample(&panel, 0.25, (double[]){NAN, 1, NAN, 1});
    wm_live_panel_refresh(&panel);
    assert_row(0, WM_ESTIMATED, 400, WM_SAMPLES_LOST);
    assert_row(1, WM_MEASURED, 4, WM_OK);
    assert_row(2, WM_MISSING, 0, WM_SAMPLES_LOST);

    wm_live_panel_add_sample(&panel, 0.5, (double[]){100, 1, 1, 1});
    wm_live_panel_add_gap(&panel, "the buffer overflowed");
    wm_live_panel_refresh(&panel);
    assert_row(0, WM_ESTIMATED, 200, WM_SAMPLES_LOST);

    wm_live_panel_add_gap(&panel, "the buffer overflowed");
    wm_live_panel_refresh(&panel);
    assert_row(0, WM_MISSING, 0, WM_SAMPLES_LOST);
    assert_row(4, WM_MISSING, 0, WM_UNKNOWN_METRIC);

    wm_live_panel_add_sample(&panel, 0.5, (double[]){100, 1, 1, 1});
    wm_live_panel_refresh(&panel);
    panel.heard_at = 1;
    wm_live_panel_refresh(&panel);
    assert_row(0, WM_MISSING, 0, WM_NO_SAMPLES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(counters_are_combined_before_formulas_are_evaluated, close_panel),
        cmocka_unit_test_teardown(a_loss_is_never_a_zero, close_panel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
