wm_add_test(test_text)
wm_add_test(test_masking)
wm_add_test(test_pattern_limits)
