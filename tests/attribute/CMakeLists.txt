wm_add_test(test_solver wm_attribute)
wm_add_test(test_h100_shares wm_test_stat wm_base m)
wm_add_test(test_sampled_stat wm_test_series)
