#include "budget/simulation.h"

#include <math.h>
#include <sys/param.h>

#include "catalog/metrics.h"
#include "collect/totaller.h"
#include "support/test.h"

#define SECOND_NS INT64_C(1000000000)
#define START_UP_NS (3 * SECOND_NS / 2)
#define SHUT_DOWN_NS (7 * SECOND_NS / 10)
enum {
    PID = 42,
    START = STEP_KERNELS + 1,
    RARE,
    MARKER,
};

struct run {
    struct wm_launch launch;
    bool is_traced;
};

struct simulation {
    const struct workload *workload;
    struct truth truth;
    struct wm_writer *writer;
    struct wm_totaller *totaller;
    struct wm_coverage *coverage;
    struct wm_odometer *odometer;
    struct wm_cadence pace;
    bool is_on;
    int64_t window_ends_ns;
    int64_t hole_began_ns;

    int64_t host_ns;
    int64_t gpu_ns;
    int64_t first_step_ns;
    int64_t graph_called_ns;
    int place;
    bool has_run_rare;
    /* Those that have not ended. */
    struct run *runs;
    size_t run_count;
};

static struct wm_gpu_work work_of(void *simulation, int gpu)
{
    (void)gpu;
    return (struct wm_gpu_work){((struct simulation *)simulation)->odometer, false};
}

static struct wm_request request_for(const struct wm_counter *counter, const char *metric)
{
    struct wm_request request = {0};
    struct wm_catalog *catalog = wm_catalog_of_counters(NULL, WM_MODE_KERNEL, counter, 1);
    wm_resolve(catalog, metric, &request);
    wm_catalog_close(catalog);
    return request;
}

static void launch(struct simulation *simulation, int64_t kernel, int64_t length_ns)
{
    const struct workload *workload = simulation->workload;
    int64_t cost_ns = simulation->is_on ? workload->trace_ns : 0, called_ns = simulation->host_ns;
    if (workload->is_graph && kernel == MARKER)
        simulation->graph_called_ns = called_ns;
    called_ns = simulation->graph_called_ns ?: called_ns;
    bool is_slower = workload->slower_from && simulation->truth.steps >= workload->slower_from;
    int64_t gpu_cost_ns = simulation->is_on ? workload->gpu_trace_ns : 0;
    simulation->truth.cost += (double)(cost_ns + gpu_cost_ns) / 1e9;
    simulation->host_ns += workload->call_ns * (is_slower ? 2 : 1) + cost_ns;
    int64_t start_ns = MAX(simulation->gpu_ns, simulation->host_ns);
    simulation->gpu_ns = start_ns + length_ns + gpu_cost_ns;
    simulation->host_ns = MAX(simulation->host_ns, simulation->gpu_ns - workload->queue_ns);
    *WM_APPEND(simulation->runs, simulation->run_count) =
        (struct run){{.kernel = kernel,
                      .context = 1,
                      .shape = {{1, 1, 1}, {32, 1, 1}, 0},
                      .start_ns = start_ns,
                      .end_ns = simulation->gpu_ns,
                      .called_ns = called_ns},
                     simulation->is_on};
}

static bool is_between_steps(const struct simulation *simulation)
{
    const struct workload *workload = simulation->workload;
    int64_t since_ns = simulation->host_ns - simulation->first_step_ns;
    return since_ns < 0 ||
           (workload->epoch_ns && !simulation->place &&
            since_ns % workload->epoch_ns >= workload->epoch_ns - workload->interlude_ns);
}

static void run_host(struct simulation *simulation, int64_t until_ns)
{
    const struct workload *workload = simulation->workload;
    while (simulation->host_ns < until_ns) {
        if (is_between_steps(simulation)) {
            launch(simulation, START, workload->kernel_ns);
            simulation->truth.starts++;
            continue;
        }
        if (workload->hang_ns && !simulation->truth.hung_at_ns &&
            (double)(simulation->host_ns - simulation->first_step_ns) > workload->seconds * 5e8) {
            simulation->truth.hung_at_ns = simulation->host_ns;
            simulation->host_ns += workload->hang_ns;
            continue;
        }
        if (workload->rare_ns && !simulation->is_on && !simulation->has_run_rare) {
            simulation->has_run_rare = true;
            launch(simulation, RARE, workload->rare_ns);
            continue;
        }
        if (!simulation->place)
            launch(simulation, MARKER, 1000);
        int kernel = simulation->place / workload->launches;
        launch(simulation, kernel + 1, (kernel + 1) * workload->kernel_ns);
        simulation->truth.launches[kernel]++;
        simulation->truth.busy += (double)((kernel + 1) * workload->kernel_ns) / 1e9;
        if (++simulation->place < STEP_KERNELS * workload->launches)
            continue;
        simulation->place = 0;
        simulation->truth.steps++;
        if (workload->stall_ns)
            simulation->host_ns = simulation->gpu_ns + workload->stall_ns;
    }
}

static void keep_pace(struct simulation *simulation, int64_t now_ns)
{
    if (now_ns < simulation->window_ends_ns)
        return;
    int64_t length_ns = wm_window_length(simulation->pace);
    simulation->window_ends_ns = now_ns - now_ns % length_ns + length_ns;
    bool on = wm_is_traced_at(simulation->pace, now_ns);
    if (on || simulation->is_on)
        wm_coverage_note(
            simulation->coverage, PID,
            &(struct wm_window_message){.length_ns = simulation->window_ends_ns - now_ns,
                                        .state = on ? WM_TRACE_ON : WM_TRACE_BETWEEN_WINDOWS,
                                        .unmuted_calls = simulation->workload->is_unmuted},
            now_ns);
    if (simulation->is_on)
        simulation->hole_began_ns = now_ns;
    else if (simulation->hole_began_ns)
        simulation->truth.longest_hole_ns =
            MAX(simulation->truth.longest_hole_ns, now_ns - simulation->hole_began_ns);
    simulation->is_on = on;
}

static void sample(struct simulation *simulation, int64_t from_ns, int64_t until_ns)
{
    const struct workload *workload = simulation->workload;
    size_t first = 0;
    for (int64_t end_ns; (end_ns = from_ns + workload->sample_ns) <= until_ns; from_ns = end_ns) {
        double work = 0, dispatches = 0, cycles = 0;
        for (size_t i = first;
             i < simulation->run_count && simulation->runs[i].launch.start_ns < end_ns; i++) {
            const struct wm_launch *run = &simulation->runs[i].launch;
            double ns = (double)MAX(MIN(run->end_ns, end_ns) - MAX(run->start_ns, from_ns), 0);
            work += ns;
            dispatches += run->start_ns >= from_ns;
            cycles += ns * (workload->is_narrow ? 0.02 : 2) *
                      (1 + simulation->runs[i].is_traced * workload->inflation);
            first = run->end_ns <= end_ns ? i + 1 : first;
        }
        wm_writer_add_sample(simulation->writer, 1, from_ns, end_ns, &work);
        wm_odometer_add(simulation->odometer, from_ns, end_ns, (double[]){dispatches, cycles});
    }
}

static void deliver(struct simulation *simulation, int64_t until_ns)
{
    size_t done = 0;
    for (; done < simulation->run_count && simulation->runs[done].launch.end_ns <= until_ns;
         done++) {
        const struct wm_launch *run = &simulation->runs[done].launch;
        if (!simulation->runs[done].is_traced)
            continue;
        wm_writer_add_launch(simulation->writer, run);
        wm_coverage_add_launch(simulation->coverage, run);
        wm_totaller_add_launch(simulation->totaller, run, 0, PID, false);
    }
    simulation->run_count -= done;
    if (done)
        memmove(simulation->runs, simulation->runs + done,
                simulation->run_count * sizeof(struct run));
}

static void describe(struct simulation *simulation, const struct wm_timeline *timeline)
{
    static char *const names[] = {"k0", "k1", "k2", "start", "rare", "marker"};
    struct wm_writer *writer = simulation->writer;
    wm_writer_pack_trace(writer);
    wm_writer_set_info(writer, "stat", "sampled");
    wm_writer_add_context(writer, &(struct wm_context){.pid = PID});
    for (size_t i = 0; i < WM_COUNT_OF(names); i++)
        wm_writer_add_kernel(writer, &(struct wm_kernel){.name = names[i], .symbol = names[i]});
    if (simulation->workload->is_unsampled)
        return;
    wm_writer_add_timeline(writer, timeline);
    wm_totaller_add_timeline(simulation->totaller, timeline);
    struct wm_counter counters[] = {{.name = "gr__dispatch_count.sum"},
                                    {.name = "TPC.TriageCompute.sm__cycles_active.avg"}};
    simulation->odometer = wm_odometer_open(
        &(struct wm_request){.counters = counters, .counter_count = WM_COUNT_OF(counters)});
}

static void run_program(struct simulation *simulation, int64_t now_ns)
{
    struct wm_problem error = {0};
    int64_t first_step_ns = simulation->first_step_ns = now_ns + START_UP_NS;
    int64_t last_call_ns = first_step_ns + (int64_t)(simulation->workload->seconds * 1e9) +
                           simulation->workload->hang_ns;
    keep_pace(simulation, now_ns);
    wm_coverage_add_context(simulation->coverage, PID, 1, 0);
    simulation->host_ns = now_ns + WM_SHORTEST_WINDOW_NS / 2;
    launch(simulation, START, 1000000);
    if (!simulation->workload->has_busy_start)
        simulation->host_ns = first_step_ns;
    for (int64_t next_ns; now_ns < MAX(simulation->gpu_ns, last_call_ns) + SHUT_DOWN_NS ||
                          (simulation->workload->ends_in_window && !simulation->is_on);
         now_ns = next_ns) {
        next_ns = now_ns + WM_SHORTEST_WINDOW_NS;
        run_host(simulation, MIN(next_ns, last_call_ns));
        if (simulation->odometer)
            sample(simulation, now_ns, next_ns);
        keep_pace(simulation, next_ns);
        deliver(simulation, next_ns);
        simulation->pace = wm_coverage_pace(simulation->coverage, next_ns);
        wm_coverage_poll(simulation->coverage, next_ns);
        if (next_ns % SECOND_NS)
            continue;
        wm_totaller_poll(simulation->totaller, next_ns);
        assert_true(wm_writer_commit(simulation->writer, &error));
    }
    wm_coverage_end_process(simulation->coverage, PID, now_ns + WM_SHORTEST_WINDOW_NS / 2);
    simulation->truth.seconds = (double)(simulation->gpu_ns - first_step_ns) / 1e9;
    simulation->truth.busy /= simulation->truth.seconds;
}

struct truth simulate(const struct workload *workload, unsigned seed, const char *path)
{
    struct wm_problem error = {0};
    struct wm_request of_launches =
        request_for(&(struct wm_counter){WM_DURATION_COUNTER, "s", 1, WM_COMBINE_SUM}, "duration");
    struct wm_timeline timeline = {
        .source = "pm",
        .interval_ns = workload->sample_ns,
        .request = request_for(&(struct wm_counter){"dram__bytes_read.sum", "B", 1, WM_COMBINE_SUM},
                               "dram__bytes_read.sum")};
    int64_t now_ns = (INT64_C(17000000000) + (int64_t)seed * 987654) * WM_SHORTEST_WINDOW_NS;
    struct simulation simulation = {.workload = workload,
                                    .writer = wm_writer_create_scratch(path, &of_launches, &error)};
    assert_non_null(simulation.writer);
    simulation.totaller = wm_totaller_open(
        simulation.writer,
        &(struct wm_totaller_options){.most_bytes = workload->most_bytes ?: WM_ANY_SIZE,
                                      .launch_count = UINT64_MAX},
        now_ns);
    simulation.coverage =
        wm_coverage_open(simulation.writer,
                         &(struct wm_coverage_options){workload->budget, workload->notes_sites,
                                                       work_of, &simulation},
                         now_ns);
    wm_totaller_weigh_by(simulation.totaller, simulation.coverage);
    describe(&simulation, &timeline);
    run_program(&simulation, now_ns);
    wm_coverage_finish(simulation.coverage);
    wm_totaller_close(simulation.totaller);
    assert_true(wm_writer_close(simulation.writer, &error));
    wm_coverage_close(simulation.coverage);
    wm_odometer_close(simulation.odometer);
    wm_request_clear(&of_launches);
    wm_request_clear(&timeline.request);
    free(simulation.runs);
    return simulation.truth;
}
