add_library(wm_test_series STATIC series.c)
target_link_libraries(wm_test_series PUBLIC wm_test_stat)

wm_add_test(test_platforms wm_test_series)
wm_add_test(test_record wm_test_series)
wm_add_test(test_ranges wm_test_series)
wm_add_test(test_series wm_test_series wm_store)
