/* Counting a program that works with other processes, or whose kernels wait for each other. */
#include "stat/stat.h"

#include "model/communication.h"

#define EXACT "--passes auto "

static void names_tell_which_kernels_communicate(void **state)
{
    (void)state;
    static const char *const peers[] = {
        "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<4096ul>)",
        "(anonymous namespace)::multimem_one_shot_reduce_kernel<float, 16>(float*)",
        "deep_gemm::sm100_fp8_fp4_mega_moe_impl<1024u, 8192u>(void*)",
        "flashinfer::comm::lamport_initialize<float>(float*)",
        "comm::barrier(int*)",
        "tensorrt_llm::kernels::moe_comm::moeA2ADispatchKernel<8>(int const*)",
        "(anonymous namespace)::dispatchKernel<10u, true, true>(int*)",
        "(anonymous namespace)::combineKernel<float, float, 32ul>(float*)",
        "a2a_dispatch_send_kernel<true, 16ul>(unsigned long)",
        "one_shot_all_reduce_kernel"};
    static const char *const locals[] = {"triton_poi_fused_all_reduce_0",
                                         "triton_red_fused_add_all_gather_into_tensor_3",
                                         "flash::flash_fwd_splitkv_combine_kernel<float>(Params)",
                                         "telecomm::filter(float*)", "moeDispatchKernelLocal(int)"};
    for (size_t i = 0; i < WM_COUNT_OF(peers); i++)
        if (!wm_kernel_communicates(peers[i]))
            fail_msg("%s communicates", peers[i]);
    for (size_t i = 0; i < WM_COUNT_OF(locals); i++)
        if (wm_kernel_communicates(locals[i]))
            fail_msg("%s is local", locals[i]);
}

static void a_kernel_that_communicates_is_only_timed_unless_it_is_named(void **state)
{
    (void)state;
    /* The fake aborts where a kernel that is waited for is counted. */
    const char *script = "stream 0 launch k 1 2 wait-for-other-stream launch ncclRecv 5000 1 "
                         "stream 1 launch ncclSend 7000 1 launch k 1 2 launch ncclSend 7000 1 "
                         "launch k 1 1";
    assert_contains(stat_of(EXACT "-m " BYTES, script)->err, "try warpmeter stat --exact -k .");
    json_t *report = report_of("");
    assert_value(kernel_named(report, "k"), BYTES, "measured", 5);
    assert_value(kernel_named(report, "ncclRecv"), "duration", "measured", 6e-6);
    assert_value(kernel_named(report, "ncclSend"), "duration", "measured", 16e-6);
    assert_missing(kernel_named(report, "ncclSend"), BYTES, "not_collected");

    stat_of(EXACT "-m " BYTES " -k nccl", "launch ncclSend 7 2");
    assert_value(kernel_named(report_of(""), "ncclSend"), BYTES, "measured", 14);
}

static void a_process_with_peers_is_replayed_only_on_request(void **state)
{
    (void)state;
    static const char *const signs[] = {"open-peer-memory", "launch ncclSend 1 1",
                                        "push-in NCCL ncclCommInitRank pop-in NCCL"};
    for (size_t i = 0; i < WM_COUNT_OF(signs); i++) {
        char *script =
            wm_format("push-in NC x launch a 1 1 runs %s launch unknown 3 1 runs", signs[i]);
        assert_string_equal(stat_of(EXACT "-m " BYTES "," ADDS, script)->out, "2\n1\n");
        json_t *lacking = metric_of(kernel_named(report_of(""), "unknown"), ADDS);
        assert_contains(text_of(lacking, "message"), "works with others");
        free(script);
    }
    assert_string_equal(
        stat_of("--passes replay -m " BYTES "," ADDS, "open-peer-memory launch k 3 1 runs")->out,
        "2\n");
}

static void an_excluded_kernel_may_wait_for_a_later_one(void **state)
{
    (void)state;
    const char *err = stat_of(EXACT "-m " BYTES " --exclude consumer",
                              "stream 0 launch first 3 1 wait-for-other-stream launch consumer 5 1 "
                              "stream 1 launch producer 1 1 launch later 2 1")
                          ->err;
    assert_lacks(err, "is taking long");
    json_t *report = report_of("");
    assert_contains(finding_of(report, "not_collected"), "excluded or communicates");
    assert_missing(kernel_named(report, "producer"), BYTES, "not_collected");
    assert_value(kernel_named(report, "later"), BYTES, "measured", 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_tell_which_kernels_communicate),
        cmocka_unit_test(a_kernel_that_communicates_is_only_timed_unless_it_is_named),
        cmocka_unit_test(a_process_with_peers_is_replayed_only_on_request),
        cmocka_unit_test(an_excluded_kernel_may_wait_for_a_later_one),
    };
    return cmocka_run_group_tests(tests, use_fake_gpu, NULL);
}
