add_executable(make_recording make_recording.c)
target_link_libraries(make_recording PRIVATE wm_platform)

# setup.sh installs what these need.
find_program(WARPMETER_TEST_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/.deps/python/bin)
foreach(name test_page test_perfetto)
  add_test(NAME ${name} COMMAND ${WARPMETER_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
    ENVIRONMENT WM_BINARY_DIR=${PROJECT_BINARY_DIR})
endforeach()
