add_library(cluster_mount MODULE cluster_mount.c)
target_compile_options(cluster_mount PRIVATE -fno-sanitize=all)
target_link_options(cluster_mount PRIVATE -fno-sanitize=all)
set_target_properties(cluster_mount PROPERTIES C_VISIBILITY_PRESET default)

add_library(wm_test_safety STATIC safety.c)
target_link_libraries(wm_test_safety PUBLIC wm_test_stat wm_store)
add_dependencies(wm_test_safety cluster_mount)

foreach(name file_systems outputs secrets shared_folder signals)
  wm_add_test(test_${name} wm_test_safety)
endforeach()
