add_library(wm_timelines_fixture STATIC fixture.c)
target_link_libraries(wm_timelines_fixture PUBLIC wm_test_support m)

foreach(name kineto monitors nsys tegrastats timelines_public)
  wm_add_test(test_${name} wm_timelines_fixture)
endforeach()
wm_add_test(test_timelines_damage wm_timelines_fixture wm_output)
target_sources(test_timelines_damage PRIVATE fuzz_timelines.c)

# Only clang can link this; see docs/import.md.
add_executable(fuzz_timelines EXCLUDE_FROM_ALL fuzz_timelines.c)
target_link_libraries(fuzz_timelines PRIVATE wm_output -fsanitize=fuzzer)
