add_library(wm_test_boards STATIC boards.c)
target_link_libraries(wm_test_boards PUBLIC wm_test_support m)

foreach(name board soc_sampler)
  wm_add_test(test_${name} wm_test_boards wm_collect)
endforeach()
wm_add_test(test_soc_commands wm_test_boards wm_test_stat wm_store)
