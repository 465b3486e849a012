#include "output/common/nesting.h"

#include <stdlib.h>
#include <sys/param.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The ends of the spans that are open, outermost first. */
struct stack {
    int64_t *ends;
    size_t depth;
};

static void keep_span(void *argument, const struct wm_span *span)
{
    struct wm_nesting *nesting = argument;
    struct wm_span *kept = &WM_APPEND(nesting->spans, nesting->count)->span;
    *kept = *span;
    kept->end_ns = MAX(span->start_ns, span->end_ns);
}

static int compare_spans(const void *left, const void *right)
{
    const struct wm_nested_span *a = left, *b = right;
    const int orders[] = {COMPARE(a->span.pid, b->span.pid),
                          COMPARE(a->span.thread, b->span.thread),
                          COMPARE(a->stack, b->stack),
                          COMPARE(a->span.start_ns, b->span.start_ns),
                          COMPARE(b->span.end_ns, a->span.end_ns),
                          COMPARE(a->span.range, b->span.range)};
    for (size_t i = 0; i < WM_COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static bool push_if_inside(struct stack *stack, struct wm_nested_span *nested)
{
    while (stack->depth && stack->ends[stack->depth - 1] <= nested->span.start_ns)
        stack->depth--;
    if (stack->depth && stack->ends[stack->depth - 1] < nested->span.end_ns)
        return false;
    nested->depth = stack->depth++;
    stack->ends = wm_realloc(stack->ends, stack->depth, sizeof(*stack->ends));
    stack->ends[nested->depth] = nested->span.end_ns;
    return true;
}

static void nest_thread(struct wm_nested_span *spans, size_t count)
{
    struct stack *stacks = NULL;
    size_t stack_count = 0;
    for (struct wm_nested_span *nested = spans; nested < spans + count; nested++) {
        while (nested->stack < stack_count && !push_if_inside(&stacks[nested->stack], nested))
            nested->stack++;
        if (nested->stack == stack_count)
            push_if_inside(WM_APPEND(stacks, stack_count), nested);
    }
    for (size_t i = 0; i < stack_count; i++)
        free(stacks[i].ends);
    free(stacks);
    qsort(spans, count, sizeof(*spans), compare_spans);
}

bool wm_nest_spans(struct wm_nesting *nesting, const struct wm_recording *recording,
                   struct wm_problem *error)
{
    *nesting = (struct wm_nesting){0};
    if (!wm_recording_visit_spans(recording, keep_span, nesting, error))
        return false;
    struct wm_nested_span *spans = nesting->spans;
    if (nesting->count)
        qsort(spans, nesting->count, sizeof(*spans), compare_spans);
    for (size_t first = 0, past = 0; first < nesting->count; first = past) {
        while (past < nesting->count && wm_same_thread(&spans[first], &spans[past]))
            past++;
        nest_thread(spans + first, past - first);
    }
    return true;
}
