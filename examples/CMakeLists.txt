add_executable(demo demo.c)
target_link_libraries(demo PRIVATE ${CMAKE_DL_LIBS})
wm_embed(demo demo_ptx ${CMAKE_CURRENT_SOURCE_DIR}/demo.ptx)

if(PROJECT_IS_TOP_LEVEL)
  add_executable(read_file read_file.c)
  target_link_libraries(read_file PRIVATE warpmeter::warpmeter)
  # Linking it takes the CUDA runtime, so that is left to the GPU tests.
  add_library(region_example OBJECT copy_region.c)
  target_link_libraries(region_example PRIVATE warpmeter::warpmeter dep::cupti_headers)
endif()
