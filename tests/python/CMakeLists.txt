if(WARPMETER_SANITIZE)
  # A sanitized library needs the runtime, and that needs the C++ library for pandas.
  add_library(sanitizer_preload MODULE $<TARGET_OBJECTS:wm_sanitizer>)
  target_link_options(sanitizer_preload PRIVATE -fno-sanitize=all)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(preload LD_PRELOAD=$<TARGET_FILE:sanitizer_preload>:${runtime}:libstdc++.so.6
    ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0)
endif()

foreach(name test_module test_examples)
  wm_add_python_test(${name} PYTHONPATH=${PROJECT_BINARY_DIR}/python ${preload}
    LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/fake/driver OPENBLAS_NUM_THREADS=1)
endforeach()
