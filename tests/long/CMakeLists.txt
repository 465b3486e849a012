add_executable(replay replay.c)
target_link_libraries(replay PRIVATE wm_collect)

wm_add_test(test_long_runs wm_test_series wm_collect)
wm_add_test(test_replayed wm_test_series)
target_compile_definitions(test_replayed PRIVATE REPLAY="$<TARGET_FILE:replay>")
add_dependencies(test_replayed replay)
wm_add_test(test_prometheus wm_test_series)
