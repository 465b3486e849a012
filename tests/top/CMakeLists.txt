wm_add_test(test_panel wm_test_boards wm_output)
foreach(name top_lines top_terminal)
  wm_add_test(test_${name} wm_test_boards wm_test_stat)
endforeach()
