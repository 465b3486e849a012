# test_archives and test_wheel take what `make dist wheel` has left. The others use this build.
set(slow test_archives test_completion test_fetch_content test_wheel)
foreach(name test_manual ${slow})
  wm_add_python_test(${name} WM_CUPTI=${CUPTI_LIBRARY} WM_CUPTI_HEADERS=${CUPTI_INCLUDE_DIR})
endforeach()
set_tests_properties(${slow} PROPERTIES LABELS full)
