wm_add_test(test_audit wm_analysis)
