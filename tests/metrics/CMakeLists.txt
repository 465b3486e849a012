add_library(wm_metrics_fixture STATIC fixture.c)
target_link_libraries(wm_metrics_fixture PUBLIC wm_advice wm_test_support)

foreach(name cases check formula paste plan refusals soc_names sweep translate)
  wm_add_test(test_${name} wm_metrics_fixture)
endforeach()

# Only clang can link these; see docs/metrics.md.
foreach(name fuzz_parser fuzz_request)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.c)
  target_link_libraries(${name} PRIVATE wm_advice -fsanitize=fuzzer)
endforeach()
