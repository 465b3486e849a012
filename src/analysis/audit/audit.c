#include "analysis/audit/audit.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/audit/impossible.h"
#include "analysis/audit/rows.h"
#include "analysis/audit/series.h"
#include "base/data.h"

struct wm_audit {
    const struct wm_recording *recording;
    struct wm_rules rules;
    /* For each timeline, one for each of its counters, or NULL where none is in doubt. */
    struct wm_problem **doubts;
    struct wm_row_check *checks;
    size_t check_count;
    struct wm_impossibles impossibles;
};

static bool apply_rule(struct wm_audit *audit, struct wm_rule *rule, struct wm_problem *error)
{
    const struct wm_recording *recording = audit->recording;
    if (strcmp(rule->source, WM_SOURCE_LAUNCH) == 0) {
        struct wm_row_check check;
        if (wm_row_check_bind(&check, &audit->rules, rule, &recording->request))
            *WM_APPEND(audit->checks, audit->check_count) = check;
        return true;
    }
    for (size_t i = 0; i < recording->timeline_count; i++)
        if (wm_cell_matches(rule->source, recording->timelines[i].source) &&
            !wm_audit_series(recording, (int64_t)i + 1, &audit->rules, rule, &audit->doubts[i],
                             error))
            return false;
    return true;
}

struct wm_audit *wm_audit_open(const struct wm_recording *recording, double dram_roof,
                               struct wm_problem *error)
{
    struct wm_audit *audit = wm_alloc(1, sizeof(*audit));
    audit->recording = recording;
    wm_rules_load(&audit->rules, wm_recording_info(recording, "chip"));
    audit->doubts = wm_alloc(recording->timeline_count, sizeof(*audit->doubts));
    bool read = wm_impossibles_find(&audit->impossibles, recording, dram_roof, error);
    for (size_t i = 0; read && i < audit->rules.count; i++)
        read = apply_rule(audit, &audit->rules.items[i], error);
    for (size_t i = 0; read && i < recording->timeline_count; i++)
        read = wm_doubt_impossible_series(recording, (int64_t)i + 1, &audit->doubts[i], error);
    if (read)
        return audit;
    wm_audit_close(audit);
    return NULL;
}

void wm_audit_close(struct wm_audit *audit)
{
    if (!audit)
        return;
    for (size_t i = 0; i < audit->recording->timeline_count; i++) {
        for (size_t j = 0;
             audit->doubts[i] && j < audit->recording->timelines[i].request.counter_count; j++)
            wm_problem_clear(&audit->doubts[i][j]);
        free(audit->doubts[i]);
    }
    for (size_t i = 0; i < audit->check_count; i++)
        wm_row_check_clear(&audit->checks[i]);
    wm_impossibles_clear(&audit->impossibles);
    free(audit->doubts);
    free(audit->checks);
    wm_rules_clear(&audit->rules);
    free(audit);
}

const struct wm_problem *wm_audit_sampled(const struct wm_audit *audit, int64_t timeline,
                                          size_t counter)
{
    const struct wm_problem *doubts = audit->doubts[timeline - 1];
    return doubts && doubts[counter].reason ? &doubts[counter] : NULL;
}

void wm_audit_row(struct wm_audit *audit, const double *values, const struct wm_problem **doubts)
{
    for (size_t i = 0; i < audit->check_count; i++)
        wm_row_check_apply(&audit->checks[i], values, doubts);
}

void wm_audit_limits(struct wm_audit *audit, int64_t kernel, uint64_t launches,
                     const double *values, const struct wm_problem **doubts)
{
    wm_impossibles_mark(&audit->impossibles, kernel, launches, values, doubts);
}

void wm_audit_finding(const struct wm_audit *audit, struct wm_problem *finding)
{
    const struct wm_limits *limits = &audit->impossibles.limits;
    size_t others = 0;
    for (size_t i = 0; i < limits->count; i++)
        if (finding->reason)
            others += limits->items[i].doubt.reason != WM_OK;
        else
            wm_problem_copy(finding, &limits->items[i].doubt);
    if (others)
        wm_add_cause(finding, "%zu more counter%s impossible values too", others,
                     others == 1 ? " has" : "s have");
}
