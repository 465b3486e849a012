add_library(wm_import_fixture STATIC fixture.c)
target_link_libraries(wm_import_fixture PUBLIC wm_import wm_test_support)

foreach(name builder files ncu_constructed ncu_recorded)
  wm_add_test(test_import_${name} wm_import_fixture)
  add_dependencies(test_import_${name} warpmeter)
endforeach()

# Only clang can link this; see docs/import.md.
add_executable(fuzz_import EXCLUDE_FROM_ALL fuzz_import.c)
target_link_libraries(fuzz_import PRIVATE wm_output -fsanitize=fuzzer)
