add_library(wm_import_text_support STATIC support.c)
target_link_libraries(wm_import_text_support PUBLIC wm_import wm_test_support m)

foreach(name damage logs ncu ncu_forms nsys numbers nvprof pasted public spreadsheet)
  wm_add_test(test_text_${name} wm_import_text_support)
endforeach()

# Only clang can link it; see docs/import.md.
add_executable(fuzz_text EXCLUDE_FROM_ALL fuzz_text.c)
target_link_libraries(fuzz_text PRIVATE wm_import -fsanitize=fuzzer)
