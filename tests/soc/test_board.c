#include "base/sysroot.h"
#include "platform/board.h"
#include "platform/event.h"
#include "soc/boards.h"

#define PMU "/sys/bus/event_source/devices/nvidia_ucf_pmu_0"

static void the_device_tree_names_the_board(void **state)
{
    (void)state;
    static const struct {
        const char *entries, *name, *chip;
        unsigned bits;
        double peak;
    } cases[] = {
        {"p3768-0000+p3767-0005 p3767-0005 tegra234", "Orin Nano 8 GB", "GA10B", 128, 68e9},
        {"p3768-0000+p3767-0005-super p3767-0005", "Orin Nano 8 GB Super", "GA10B", 128, 102e9},
        {"p3768-0000+p3767-0004 tegra234", "Orin Nano 4 GB", "GA10B", 64, 34e9},
        {"p3768-0000+p3767-0004-super", "Orin Nano 4 GB Super", "GA10B", 64, 51e9},
        {"p3509-0000+p3767-0001 tegra234", "Orin NX", "GA10B", 128, 102.4e9},
        {"p3768-0000+p3767-0000-super", "Orin NX", "GA10B", 128, 102.4e9},
        {"p3737-0000+p3701-0005 p3701-0005 tegra234", "AGX Orin", "GA10B", 256, 204.8e9},
        {"p3737-0000+p3701-0000-as-p3767-0003 p3701-0000", "Orin Nano 8 GB", "GA10B", 128, 68e9},
        {"p4071-0000+p3834-0008 tegra264", "AGX Thor", "GB10B", 256, 273e9},
        {"jetson-xavier-nx tegra194", "Xavier NX", "GV11B", 128, 59.7e9},
        {"galen jetson-xavier tegra194", "AGX Xavier", "GV11B", 256, 136.5e9},
        {"p3509-0000+p3636-0001 quill tegra186", "TX2 NX", "GP10B", 128, 51.2e9},
        {"quill tegra186", "TX2", "GP10B", 128, 59.7e9},
        {"p2597-0000+p3489-0000 storm quill", "TX2 4 GB or TX2i", "GP10B", 128, 51.2e9},
        {"p2597-2180 jetson-cv tegra210", "TX1", "GM20B", 64, 25.6e9},
        {"p3450-0000 tegra210", "Nano", "GM20B", 64, 25.6e9},
    };
    use_board("nano");
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        run("printf 'nvidia,%%s\\0' %s >board/proc/device-tree/compatible", cases[i].entries);
        struct wm_board board, named;
        assert_true(wm_board_identify(&board));
        assert_string_equal(board.name + strlen("Jetson "), cases[i].name);
        assert_string_equal(board.chip, cases[i].chip);
        assert_int_equal(board.bus_bits, cases[i].bits);
        assert_about(board.peak_bandwidth, cases[i].peak, 1e-12);
        assert_true(wm_board_find(board.name, &named, NULL));
        assert_string_equal(named.name, board.name);
    }
}

static void other_machines_are_no_boards(void **state)
{
    (void)state;
    struct wm_board board;
    use_board("unknown-orin");
    assert_true(wm_board_identify(&board));
    assert_string_equal(board.chip, "GA10B");
    assert_int_equal(board.bus_bits, 0);
    put("board/proc/device-tree/compatible", "raspberrypi,5-model-b");
    assert_false(wm_board_identify(&board));
    run("rm -r board/proc");
    assert_false(wm_board_identify(&board));
}

static void people_name_boards_in_many_ways(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"orin-nano", "Jetson Orin Nano 8 GB"},
        {"Orin Nano 4GB", "Jetson Orin Nano 4 GB"},
        {"NVIDIA Jetson AGX Orin Developer Kit", "Jetson AGX Orin"},
        {"XAVIER_NX", "Jetson Xavier NX"},
        {"nano", "Jetson Nano"},
        {"128-bit", "128-bit board"},
    };
    struct wm_board board;
    struct wm_problem error = {0};
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        assert_true(wm_board_find(cases[i][0], &board, &error));
        assert_string_equal(board.name, cases[i][1]);
    }
    const char *const refused[] = {"orin", "", "100-bit", "0 bit", "unknown Orin board"};
    for (size_t i = 0; i < WM_COUNT_OF(refused); i++) {
        assert_false(wm_board_find(refused[i], &board, &error));
        assert_int_equal(error.reason, WM_BAD_USAGE);
        assert_contains(error.message, "Orin NX, AGX Orin");
    }
    wm_problem_clear(&error);
}

static void a_file_holds_one_whole_number_or_none(void **state)
{
    (void)state;
    use_board("nano");
    uint64_t number;
    put("board/n", " 42\r\n");
    assert_int_equal(wm_sysroot_number("/n", &number), 0);
    assert_int_equal(number, 42);
    const char *const rubbish[] = {
        "", "\n", "-1", "12 kHz", "1\n2", "1e6", "nan", "0x10", "99999999999999999999"};
    for (size_t i = 0; i < WM_COUNT_OF(rubbish); i++) {
        put("board/n", rubbish[i]);
        assert_int_not_equal(wm_sysroot_number("/n", &number), 0);
    }
}

static bool describe(const char *format, const char *event, struct perf_event_attr *attributes)
{
    put("board" PMU "/format/event", format);
    put("board" PMU "/events/e", event);
    struct wm_problem error = {0};
    int cpu = -1;
    bool described = wm_event_describe(PMU, "e", "src_loc_cpu", attributes, &cpu, &error);
    assert_int_equal(described, !error.reason);
    assert_true(!described || cpu == 72);
    wm_problem_clear(&error);
    return described;
}

static void events_are_encoded_by_their_formats(void **state)
{
    (void)state;
    use_board("thor-pmu");
    put("board" PMU "/cpumask", "72-73\n");
    put("board" PMU "/type", "23\n");
    struct perf_event_attr attributes;
    assert_true(describe("config:0-32\n", "event=0x1a5\n", &attributes));
    assert_int_equal(attributes.type, 23);
    assert_int_equal(attributes.config, 0x1a5);
    assert_int_equal(attributes.config1, 2);
    assert_true(describe("config2:0-3,60-63", "event=0xab,config=7", &attributes));
    assert_int_equal(attributes.config2, UINT64_C(0xa00000000000000b));
    assert_int_equal(attributes.config, 7);

    const char *const refused[][2] = {
        {"config:0-3", "event=0x10"}, {"config:0-64", "event=1"}, {"config9:0", "event=1"},
        {"config", "event=1"},        {"config:", "event=0"},     {"config:0-7", "event=?"},
        {"config:0-7", "umask=1"},    {"config:0-7", ""},
    };
    for (size_t i = 0; i < WM_COUNT_OF(refused); i++)
        assert_false(describe(refused[i][0], refused[i][1], &attributes));
}

/* Whatever bits a format names, the value can be read back from them. */
static void any_format_holds_its_value(void **state)
{
    (void)state;
    use_board("thor-pmu");
    put("board" PMU "/cpumask", "72");
    unsigned seed = 1;
    for (int round = 0; round < 200; round++) {
        int low = 1 + rand_r(&seed) % 15, high = 1 + rand_r(&seed) % 15;
        int first = rand_r(&seed) % 16, second = 32 + rand_r(&seed) % 16;
        int value = rand_r(&seed) % (1 << (low + high));
        char *format =
            wm_format("config:%d-%d,%d-%d", first, first + low - 1, second, second + high - 1);
        char *event = wm_format("event=%#x", value);
        struct perf_event_attr attributes;
        assert_true(describe(format, event, &attributes));
        assert_int_equal((uint32_t)attributes.config >> first | attributes.config >> second << low,
                         value);
        free(format);
        free(event);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_tree_names_the_board),
        cmocka_unit_test(other_machines_are_no_boards),
        cmocka_unit_test(people_name_boards_in_many_ways),
        cmocka_unit_test(a_file_holds_one_whole_number_or_none),
        cmocka_unit_test(events_are_encoded_by_their_formats),
        cmocka_unit_test(any_format_holds_its_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
