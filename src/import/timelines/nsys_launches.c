/* The kernels, graphs and copies of an nsys export, in the order of the calls that launched them.
 */
#include "import/timelines/nsys_ranges.h"

#include <inttypes.h>
#include <stdlib.h>

#define SHARED_COLUMNS "start end deviceId streamId correlationId globalPid "
#define SHAPE_COLUMNS                                                                              \
    " gridX gridY gridZ blockX blockY blockZ staticSharedMemory dynamicSharedMemory"

enum column {
    CALL_TIME,
    CALL_THREAD,
    KIND,
    START,
    END,
    DEVICE,
    STREAM,
    CORRELATION,
    PROCESS,
    WHICH,
    GRID,
    BLOCK = GRID + 3,
    STATIC_SHARED = BLOCK + 3,
    DYNAMIC_SHARED,
};

enum kind {
    KERNEL,
    GRAPH,
    COPY,
    FILL,
};

/* `which` is the column that tells what was launched. */
static const struct {
    const char *table;
    const char *which;
} kinds[] = {
    [KERNEL] = {"CUPTI_ACTIVITY_KIND_KERNEL", "demangledName|mangledName|shortName"},
    [GRAPH] = {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "graphId"},
    [COPY] = {"CUPTI_ACTIVITY_KIND_MEMCPY", "copyKind"},
    [FILL] = {"CUPTI_ACTIVITY_KIND_MEMSET", "none"},
};

/* By copyKind. */
static const char *const copy_names[] = {"memcpy",
                                         "memcpy HtoD",
                                         "memcpy DtoH",
                                         "memcpy HtoA",
                                         "memcpy AtoH",
                                         "memcpy AtoA",
                                         "memcpy AtoD",
                                         "memcpy DtoA",
                                         "memcpy DtoD",
                                         "memcpy HtoH",
                                         "memcpy PtoP",
                                         "unified memory HtoD",
                                         "unified memory DtoH",
                                         "unified memory DtoD"};

struct reading {
    struct wm_nsys *nsys;
    struct wm_nsys_ranges *ranges;
    struct wm_index *kernels;
    struct wm_index *contexts;
    int64_t end_ns;
};

static int64_t add_kernel(struct wm_nsys *nsys, enum kind kind, int64_t which)
{
    if (kind == FILL)
        return wm_builder_copy(nsys->builder, "memset");
    if (kind == COPY)
        return wm_builder_copy(nsys->builder,
                               copy_names[(uint64_t)which < WM_COUNT_OF(copy_names) ? which : 0]);
    char numbered[48];
    snprintf(numbered, sizeof(numbered), "%s %" PRId64, kind == GRAPH ? "graph" : "unnamed kernel",
             which);
    if (kind == GRAPH)
        return wm_builder_graph(nsys->builder, numbered);
    const char *name = wm_nsys_string(nsys, which);
    return wm_builder_kernel(nsys->builder, name ? name : numbered);
}

static int64_t *pair_at(struct wm_index **index, int64_t first, int64_t second)
{
    char key[48];
    snprintf(key, sizeof(key), "%" PRId64 " %" PRId64, first, second);
    return wm_index_at(index, key);
}

static int64_t kernel_of(struct reading *reading, sqlite3_stmt *row)
{
    enum kind kind = sqlite3_column_int(row, KIND);
    int64_t which = sqlite3_column_int64(row, WHICH);
    int64_t *id = pair_at(&reading->kernels, kind, which);
    if (!*id)
        *id = add_kernel(reading->nsys, kind, which);
    return *id;
}

static int64_t context_of(struct reading *reading, sqlite3_stmt *row)
{
    int pid = wm_nsys_pid(sqlite3_column_int64(row, PROCESS));
    int device = sqlite3_column_int(row, DEVICE);
    int64_t *id = pair_at(&reading->contexts, pid, device);
    if (!*id)
        *id = wm_nsys_context(reading->nsys, pid, device);
    return *id;
}

static uint32_t size_at(sqlite3_stmt *row, int column)
{
    return (uint32_t)sqlite3_column_int64(row, column);
}

static void add_launch(struct reading *reading, sqlite3_stmt *row)
{
    struct wm_nsys *nsys = reading->nsys;
    struct wm_launch launch = {.stream = size_at(row, STREAM)};
    if (!wm_foreign_time(row, CALL_TIME, &launch.time_ns) ||
        !wm_foreign_time(row, START, &launch.start_ns) ||
        !wm_foreign_time(row, END, &launch.end_ns) || launch.end_ns < launch.start_ns) {
        wm_foreign_note_damage(&nsys->file, "a launch has impossible times");
        return;
    }
    launch.kernel = kernel_of(reading, row);
    launch.context = context_of(reading, row);
    for (int axis = 0; axis < 3; axis++) {
        launch.shape.grid[axis] = size_at(row, GRID + axis);
        launch.shape.block[axis] = size_at(row, BLOCK + axis);
    }
    launch.shape.shared_bytes = size_at(row, STATIC_SHARED) + size_at(row, DYNAMIC_SHARED);
    if (sqlite3_column_type(row, CALL_THREAD) != SQLITE_NULL) {
        launch.called_ns = launch.time_ns;
        launch.range = wm_nsys_range_at(reading->ranges, sqlite3_column_int64(row, CALL_THREAD),
                                        launch.time_ns);
    }
    wm_builder_set_duration(nsys->builder, (double)(launch.end_ns - launch.start_ns) / 1e9);
    wm_builder_add_launch(nsys->builder, &launch);
    enum kind kind = sqlite3_column_int(row, KIND);
    nsys->launches++;
    nsys->kernels += kind == KERNEL || kind == GRAPH;
    if (launch.end_ns > reading->end_ns)
        reading->end_ns = launch.end_ns;
}

static char *select_activities(struct wm_foreign_db *file)
{
    struct wm_strings selects = {0};
    for (size_t kind = 0; kind < WM_COUNT_OF(kinds); kind++) {
        char *columns = wm_format(SHARED_COLUMNS "%s" SHAPE_COLUMNS, kinds[kind].which);
        wm_strings_take(&selects, wm_format("SELECT %zu AS kind, * FROM %s", kind,
                                            wm_foreign_rows(file, kinds[kind].table, columns)));
        free(columns);
    }
    char *all = wm_strings_join(&selects, " UNION ALL ");
    wm_strings_clear(&selects);
    return all;
}

/* Each process numbers its calls itself, and a driver call shares the number of the runtime call
 * that made it. The LIMIT keeps SQLite from indexing the calls once for each kind. */
static sqlite3_stmt *query_launches(struct wm_foreign_db *file)
{
    char *activities = select_activities(file);
    sqlite3_stmt *row = wm_foreign_query(
        file,
        "SELECT coalesce(call.time, work.start), call.globalTid, work.* FROM (%s LIMIT -1) AS work "
        "LEFT JOIN (SELECT correlationId, globalTid >> 24 AS process, min(start) AS time, "
        "globalTid FROM %s WHERE correlationId > 0 GROUP BY 1, 2) AS call "
        "ON call.correlationId = work.correlationId AND call.process = work.globalPid >> 24 "
        "ORDER BY 1, work.start",
        activities,
        wm_foreign_rows(file, "CUPTI_ACTIVITY_KIND_RUNTIME", "start globalTid correlationId"));
    free(activities);
    return row;
}

void wm_nsys_read_launches(struct wm_nsys *nsys)
{
    struct reading reading = {.nsys = nsys, .ranges = wm_nsys_ranges_open(nsys)};
    sqlite3_stmt *row = query_launches(&nsys->file);
    while (wm_foreign_step(&nsys->file, row))
        add_launch(&reading, row);
    sqlite3_finalize(row);
    wm_nsys_ranges_close(reading.ranges, reading.end_ns);
    wm_index_clear(&reading.kernels);
    wm_index_clear(&reading.contexts);
}
