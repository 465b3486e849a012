wm_add_test(test_ledger wm_analysis)
wm_add_test(test_steps wm_test_series)
add_dependencies(test_steps make_recording)

if(NOT CMAKE_CROSSCOMPILING)
  if(WARPMETER_SANITIZE)
    # Python must load the sanitizer's runtime before the agent.
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
      OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
  wm_add_python_test(test_stacks WM_SANITIZER=${runtime})
endif()
