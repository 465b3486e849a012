# What `cmake --install` adds to the programs and libraries. No file holds the prefix, so that the
# installed tree can be moved.

include(CMakePackageConfigHelpers)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(generated ${PROJECT_BINARY_DIR}/packaging)

install(FILES CONTRIBUTING.md LICENSE README.md TYPE DOC)

install(EXPORT warpmeter NAMESPACE warpmeter:: FILE warpmeterConfig.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/warpmeter)
write_basic_package_version_file(${generated}/warpmeterConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/warpmeterConfigVersion.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/warpmeter)

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
configure_file(${packaging}/warpmeter.pc.in ${generated}/warpmeter.pc @ONLY)
install(FILES ${generated}/warpmeter.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(WARPMETER_PROGRAM)
  install(DIRECTORY docs TYPE DOC)
  install(DIRECTORY examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
  configure_file(${packaging}/warpmeter.1.in ${generated}/warpmeter.1 @ONLY)
  install(FILES ${generated}/warpmeter.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  include(${CMAKE_CURRENT_LIST_DIR}/Completion.cmake)
endif()
