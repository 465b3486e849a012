#include "base/data.h"
#include "base/reason.h"
#include "import_text/support.h"

static void each_error_gets_its_reason_and_a_fix(void **state)
{
    (void)state;
    static const struct {
        const char *log, *reason, *part;
    } cases[] = {
        {"==ERROR== ERR_NVGPUCTRPERM - The user does not have permission\n", "no_permission",
         "administrators"},
        {"==ERROR== Profiling failed because a driver resource was unavailable.\n", "counters_busy",
         "another"},
        {"==ERROR== Cuda driver is not compatible with Nsight Compute.\n", "driver_too_old",
         "driver"},
        {"==ERROR== Profiling is not supported on device 0.\n", "unsupported_platform", "nvprof"},
        {"0%....50%==WARNING== No kernels were profiled.\n", "not_collected", "no kernel"},
        {"==ERROR== Something new\n", "system_error", "Something new"},
        {"==ERROR== Failed to find metric regex:^ipc\\.(sum|min|max)$\n", "unknown_metric",
         "find ipc:"},
        {"==ERROR== Unable to access the following 2 metrics: dram__bites.sum, "
         "dram__bytes_reed.sum.\n",
         "unknown_metric", "find dram__bytes_reed.sum:"},
        {"==ERROR== Failed to access the following 1 metrics: dram__bites.sum\n", "unknown_metric",
         "find dram__bites.sum:"},
        {"==ERROR== Failed to initialize the profiler: LibraryNotLoaded.\n", "driver_too_old",
         "WSL"},
        {"==ERROR== Unknown error on device 0.\n", "unsupported_platform", "refused"},
        {"==PROF== Profiling \"a\": 0%\n==WARNING== Launching the workload is taking more time "
         "than expected.\n",
         "not_collected", "did not end"},
        {"==9== Error: Internal profiling error 1:1.\n======== Error: CUDA profiling error.\n",
         "system_error", "1:1"},
        {"==9== Profiling result:\n   Start  Duration  Name\n1.0ms  2.0us  cuInit\n",
         "not_collected", "API calls"},
        {"Generated:\n    No reports were generated.\n", "not_collected", "capture range"},
        {"==9== Warning: Metric \"dram_reed\" cannot be found on device 0.\n", "unknown_metric",
         "find dram_reed:"},
        {"======== Warning: nvprof is not supported on devices with compute capability 8.0 and "
         "higher.\n",
         "unsupported_platform", "Volta"},
        {"======== Error: incompatible CUDA driver version.\n", "driver_too_old", "nvprof"},
        {"==9== Profiling result:\nNo kernels were profiled.\n", "not_collected", "no kernel"},
        {"Illegal --gpu-metrics-devices usage.\nNone of the installed GPUs are supported:\n"
         "\tA100 PCI[0000:01:00.0] - Insufficient privilege\n",
         "no_permission", "nsys"},
        {"None of the installed GPUs are supported:\n\tA100 PCI[0000:01:00.0] - Already under "
         "profiling\n",
         "counters_busy", "nsys"},
        {"Illegal --gpu-metrics-devices usage.\nNone of the installed GPUs are supported:\n",
         "unsupported_platform", "nsys"},
        {"SKIPPED: a.sqlite does not contain CUDA kernel data.\n", "not_collected", "no kernel"},
        {"bash: tegrastats: command not found\n", "unsupported_platform", "Jetson"},
        {"==PROF== Connected to process 1 (/a)\n==PROF== Report: /a.ncu-rep\n", "not_collected",
         "/a.ncu-rep"},
        {"==PROF== Connected to process 1 (/a)\n", "not_collected", "ends before"},
    };
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        json_t *answer = report_on(cases[i].log, "");
        json_t *found = finding(answer, cases[i].reason, cases[i].part);
        if (!found || !count_of(found, "alternatives"))
            fail_msg("%s gave %s", cases[i].log, json_dumps(answer, 0));
        assert_int_equal(count_of(answer, "findings"), strstr(cases[i].log, "2 metrics") ? 2 : 1);
    }
}

static void errors_beside_data_are_findings_once_and_harmless_warnings_none(void **state)
{
    (void)state;
    run("(echo '==WARNING== Note: Running with unmodified GPU clocks.'; cat " FILES
        "ncu-details.csv; "
        "yes '==ERROR== The application returned an error code (11).' | head -n 999) > mixed");
    json_t *answer = report("mixed");
    assert_int_equal(launches_of(kernel(answer, "scale")), 2);
    assert_int_equal(count_of(answer, "findings"), 1);
    assert_non_null(finding(answer, "not_collected", "error code (11)"));
}

static void a_failed_launch_is_why_its_values_are_missing(void **state)
{
    (void)state;
    json_t *answer = report_on("==ERROR== LaunchFailed\n"
                               "  k (0, 0, 0)x(0, 0, 0), Context 1, Stream 7, Device 0, CC 8.6\n"
                               "    Section: Launch Statistics\n"
                               "    ---------- -- -------\n"
                               "    Block Size    (!) n/a\n"
                               "    ---------- -- -------\n\n"
                               "    ERR   Required metric launch__block_size could not be found.\n",
                               "");
    assert_contains(text_of(metric(kernel_at(answer, 0), "Block Size"), "message"),
                    "launch failed");
    assert_null(finding(answer, "unknown_metric", ""));
}

static void a_list_of_metrics_says_what_to_run(void **state)
{
    (void)state;
    json_t *answer = report_on("Available Metrics:\n   Name   Description\nDevice 0 (Tesla K80):\n"
                               "    ipc:  Instructions for each cycle\n",
                               "");
    json_t *found = finding(answer, "not_collected", "no measurements");
    assert_string_equal(
        text_of(json_array_get(json_object_get(found, "alternatives"), 0), "command"),
        "warpmeter list --chip GK210");
}

static void other_text_is_not_taken_for_a_log(void **state)
{
    (void)state;
    static const char *const texts[] = {"Error: something\n", "========= Error: process\n",
                                        "======== Error: banner ========\n", "ID,Name\n1,two\n",
                                        "--- --- ---\n  a   b   1\n"};
    for (size_t i = 0; i < WM_COUNT_OF(texts); i++) {
        write_file("other", texts[i], strlen(texts[i]));
        const struct outcome *outcome = run("warpmeter report other");
        assert_int_equal(outcome->status, 1);
        assert_contains(outcome->err, "nvprof's CSV and text");
    }
}

static void a_message_cannot_drive_the_terminal(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("printf '==ERROR== \\033[2Jgone\\n' > log; warpmeter report log");
    assert_contains(outcome->out, "gone");
    assert_lacks(outcome->out, "\033");
}

static void the_table_has_a_known_reason_and_a_fix_in_each_row(void **state)
{
    (void)state;
    const struct wm_table *table = wm_data(WM_DATA_TOOL_MESSAGES);
    for (size_t row = 0; row < table->rows; row++) {
        const char *role = wm_table_cell(table, row, "role");
        if (*role && wm_cell_has("absent wanted device", role)) {
            assert_contains(wm_table_cell(table, row, "text"), "*NAME");
        } else if (!*role || !wm_cell_has("harmless libraries", role)) {
            const char *reason = wm_table_cell(table, row, "reason");
            assert_true(!*role || wm_cell_has("spoils hint", role));
            assert_string_equal(wm_reason_name(wm_reason_from_name(reason)), reason);
            assert_true(*wm_table_cell(table, row, "note"));
        }
    }
}

static void a_librarys_error_is_found_by_name_number_or_words_and_blames_no_tool(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"WARNING init.cpp:1] function cuptiSubscribe failed with error "
         "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED (39)",
         "counters_busy", "(CUPTI: "},
        {"RuntimeError: Failed to execute cuptiSubscribe with error 35", "no_permission",
         "CUPTI_ERROR_INSUFFICIENT_PRIVILEGES"},
        {"E0000 cupti_error_manager.cc:184] cuptiSubscribe: error 15: the call failed",
         "driver_too_old", "CUPTI_ERROR_NOT_INITIALIZED"},
        {"function cuptiFinalize() failed with error CUPTI_ERROR_OF_A_LATER_RELEASE",
         "system_error", "no known cause"},
        {"Could not load dynamic library 'libcupti.so.12'; dlerror: no such file", "no_cupti",
         "not found"},
        {"function cupti_interface_->Subscribe(&subscriber_) failed with error 35", "no_permission",
         "administrators"},
        {"CUPTI initialization failed\nIf you see CUPTI_ERROR_INSUFFICIENT_PRIVILEGES, refer to\n",
         "system_error", "did not start"},
        {"Failed to initialize NVML: Unknown Error", "no_device", "NVML_ERROR_UNKNOWN"},
        {"pynvml.NVMLError_NotSupported: Not Supported", "unsupported_platform", "MIG"},
        {"nvmlInit_v2() returned 18", "no_device", "differ in version"},
        {"Error setting watches. Result: The third-party Profiling module returned an "
         "unrecoverable error",
         "system_error", "DCGM"},
        {"dcgmWatchFields failed with error: -34", "counters_busy", "DCGM_ST_IN_USE"}};
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        json_t *answer = report_on(cases[i][0], ""),
               *found = finding(answer, cases[i][1], cases[i][2]);
        if (!found || !count_of(found, "alternatives") || count_of(answer, "findings") != 1)
            fail_msg("%s gave %s", cases[i][0], json_dumps(answer, 0));
        assert_lacks(text_of(found, "message"), "nsys");
    }
    assert_int_equal(
        run("echo 'CUPTI 13 loaded, status 0; cuDNN error 3; Not Supported' | warpmeter report -")
            ->status,
        1);
}

static void every_error_that_the_troubleshooting_page_lists_gets_its_reason(void **state)
{
    (void)state;
    char *page = read_file(WM_SOURCE_DIR "/docs/doctor.md"),
         *rest = strstr(page, "| Text | Reason |");
    size_t tried = 0;
    for (char *row; (row = strsep(&rest, "\n")) && *row == '|';) {
        char *reasons = strstr(row + 1, " | ");
        *reasons++ = 0;
        for (char *text; strsep(&row, "`") && (text = strsep(&row, "`"));) {
            /* These are no lines of a log, or lack the metric's name. */
            if (strstr(text, "n/a") || strstr(text, "--") || strstr(text, "etric \"") ||
                strstr(text, "find metric"))
                continue;
            json_t *found = json_array_get(json_object_get(report_on(text, ""), "findings"), 0);
            if (!count_of(found, "alternatives") ||
                (strchr(reasons, '[') && !strstr(reasons, text_of(found, "reason"))))
                fail_msg("%s gave %s", text, json_dumps(found, 0));
            tried++;
        }
    }
    assert_true(tried > 20);
    free(page);
}

static void a_toolkit_older_than_its_gpu_is_named_and_stat_is_not_offered_on_maxwell(void **state)
{
    (void)state;
    assert_non_null(
        finding(report(FILES "old-toolkit.log"), "toolkit_too_old", "CUDA profiling error"));
    assert_non_null(finding(report(FILES "old-toolkit.log"), "toolkit_too_old", "stall_sync"));
    const struct outcome *outcome =
        run("(cat " FILES "old-toolkit.log; echo No kernels were profiled.) | warpmeter report -");
    assert_contains(outcome->out, "doctor --chip 'GeForce GTX 960'");
    assert_lacks(outcome->out, "warpmeter stat");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_error_gets_its_reason_and_a_fix),
        cmocka_unit_test(errors_beside_data_are_findings_once_and_harmless_warnings_none),
        cmocka_unit_test(a_failed_launch_is_why_its_values_are_missing),
        cmocka_unit_test(a_list_of_metrics_says_what_to_run),
        cmocka_unit_test(other_text_is_not_taken_for_a_log),
        cmocka_unit_test(a_message_cannot_drive_the_terminal),
        cmocka_unit_test(the_table_has_a_known_reason_and_a_fix_in_each_row),
        cmocka_unit_test(a_librarys_error_is_found_by_name_number_or_words_and_blames_no_tool),
        cmocka_unit_test(every_error_that_the_troubleshooting_page_lists_gets_its_reason),
        cmocka_unit_test(a_toolkit_older_than_its_gpu_is_named_and_stat_is_not_offered_on_maxwell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
