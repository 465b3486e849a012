add_executable(make_recording make_recording.c)
target_link_libraries(make_recording PRIVATE wm_platform)

wm_add_python_test(test_page)
wm_add_python_test(test_perfetto)
# Installing and starting the browser take too long for `make test`.
set_tests_properties(test_page test_perfetto PROPERTIES LABELS full)
