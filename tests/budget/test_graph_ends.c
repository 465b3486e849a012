/* The records are as an H100 gave them, for a graph of 1 ms that went on after its window. */
#include "agent/trace/graph_ends.h"
#include "support/test.h"

/* Gives the length that is kept, or 0. */
static uint64_t mended(uint32_t correlation, uint64_t node, uint64_t length)
{
    struct wm_activity activity = {
        .correlation = correlation, .start = 1000, .end = 1000 + length, .node = node};
    return wm_graph_ends_mend(&activity) ? activity.end - activity.start : 0;
}

static void launch(const void *graph, uint32_t correlation)
{
    wm_graph_ends_note_launch(graph, correlation);
    wm_graph_ends_note_return(graph, correlation);
}

static void only_a_graphs_last_launch_in_a_window_is_mended(void **state)
{
    (void)state;
    static char first, second;
    launch(&first, 1);
    launch(&first, 2);
    launch(&second, 3);
    launch(&first, 4);
    wm_graph_ends_note_closing();
    assert_int_equal(mended(1, 7, 4000), 4000);
    assert_int_equal(mended(2, 7, 9000), 9000);
    assert_int_equal(mended(3, 8, 6100000), 0);
    assert_int_equal(mended(4, 7, 6100000), 9000);
    assert_int_equal(mended(4, 7, 9500), 9500);
    assert_int_equal(mended(4, 0, 6100000), 6100000);
}

static void the_last_to_be_traced_need_not_be_the_last_to_be_called(void **state)
{
    (void)state;
    static char graph;
    wm_graph_ends_note_opening();
    launch(&graph, 10);
    launch(&graph, 11);
    wm_graph_ends_note_launch(&graph, 12);
    wm_graph_ends_note_closing();
    wm_graph_ends_note_return(&graph, 12);
    launch(&graph, 13);
    launch(&graph, 14);
    wm_graph_ends_note_opening();
    launch(&graph, 15);
    assert_int_equal(mended(10, 9, 1500), 1500);
    for (uint32_t correlation = 11; correlation <= 14; correlation++)
        assert_int_equal(mended(correlation, 9, 1034304), 1500);
    assert_int_equal(mended(15, 9, 4000), 4000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_graphs_last_launch_in_a_window_is_mended),
        cmocka_unit_test(the_last_to_be_traced_need_not_be_the_last_to_be_called),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
