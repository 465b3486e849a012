/* What the parts of the fake share. */
#ifndef WM_TESTS_FAKE_PARTS_H
#define WM_TESTS_FAKE_PARTS_H

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "fake/gpu.h"
#include "nvidia/api/cupti_calls.h"

#include <cupti.h>

#define FAKE_CLOCK_LEAD INT64_C(7000000000)
#define FAKE_SWITCH_TIME 10000
/* With FAKE_MIG, CUDA shows the last of the GPU's instances. */
#define FAKE_GPU_INSTANCE 7

struct fake_range {
    double work;
    /* A bit for each pass that it still lacks. */
    uint64_t lacking;
    /* Of a sample. */
    int64_t start;
    int64_t end;
};

struct fake_image {
    size_t capacity;
    size_t count;
    struct fake_range ranges[];
};

struct CUevent_st {
    CUcontext context;
    bool recorded;
};

struct CUctx_st {
    int gpu;
    bool broken;
    struct fake_stream *waiting;
    struct fake_session *session;
};

extern atomic_int fake_captures;
extern atomic_uint fake_launches_begun, fake_launches_ended;
extern bool fake_in_program;

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "fake GPU: %s needs %s\n", __func__, #condition);                      \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* The number in an environment variable. */
long fake_setting(const char *name, long otherwise);
/* The GPU that this process knows by that number, where CUDA_VISIBLE_DEVICES names one. */
int fake_physical_gpu(int gpu);
int fake_failure(const char *call);
#define MAY_FAIL()                                                                                 \
    do {                                                                                           \
        int failure = fake_failure(__func__);                                                      \
        if (failure)                                                                               \
            return failure;                                                                        \
    } while (0)

bool fake_calls_back(CUpti_CallbackDomain domain, CUpti_CallbackId id);
void fake_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);
void fake_unsubscribe(void);
void fake_tell(CUpti_ApiCallbackSite site, CUpti_CallbackId id, const void *params,
               const char *symbol, CUresult result);
void fake_attach_to_launches(void);
bool fake_hears_call(CUpti_CallbackId id);
void fake_report_call(CUpti_CallbackId id, const CUpti_CallbackData *data);
/* False where CUPTI does not hear of it, and there is then no end. */
bool fake_launch_begins(bool is_graph);
void fake_launch_ends(void);
bool fake_traces_kernels(void);
/* Gives how many times the kernel runs. */
unsigned fake_count_launch(CUcontext context, uint64_t work, bool is_graph);
void fake_capture_kernel(struct fake_stream *stream, const struct fake_kernel *kernel,
                         unsigned grid);
/* Runs what is not timed or counted of it. False where that is all. */
bool fake_graph_begin(const struct fake_kernel *executable);
/* A copy has no symbol. */
void fake_note_done(const char *symbol);
/* With NULL, of an empty graph. */
struct fake_kernel *fake_graph_instantiate(struct fake_graph *source);

/* One holder for each GPU, among the processes that share a working folder. Gives a file, or -1. */
int fake_take_hardware(int gpu);
bool fake_samples_pcs(void *context);
/* Of this thread's last driver call. */
extern _Thread_local uint32_t fake_correlation;
/* Shows a launch to the trace and to the sampler. A copy has no symbol. */
void fake_trace(CUcontext context, const char *symbol, unsigned grid, uint64_t work, bool is_heard);
void fake_run_on_gpu(int gpu, uint64_t work, int64_t *start, int64_t *end);

#endif
