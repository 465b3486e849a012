file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(libwarpmeter SHARED ${sources})
add_library(warpmeter::warpmeter ALIAS libwarpmeter)
target_include_directories(libwarpmeter PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(libwarpmeter PRIVATE wm_advice wm_forms)
target_compile_definitions(libwarpmeter PRIVATE WM_HAS_PAGE=$<BOOL:${WARPMETER_PROGRAM}>)

# guard.c takes the place of what would print or end the process. A thread's error is freed by code
# in the library, so that must outlive any dlclose.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/warpmeter.map)
target_link_options(libwarpmeter PRIVATE LINKER:--version-script=${exports},--no-undefined,-z,nodelete
  LINKER:--wrap=abort,--wrap=exit,--wrap=stdin,--wrap=stdout,--wrap=stderr)
set_target_properties(libwarpmeter PROPERTIES OUTPUT_NAME warpmeter EXPORT_NAME warpmeter
  VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

install(TARGETS libwarpmeter EXPORT warpmeter)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/warpmeter TYPE INCLUDE)
