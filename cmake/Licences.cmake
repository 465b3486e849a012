# Installs the licence of each library that is linked in, as its Debian package states it.

if(SKBUILD)
  set(licences ${SKBUILD_METADATA_DIR}/licenses)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME wheel)
else()
  set(licences ${CMAKE_INSTALL_DOCDIR}/licences)
endif()
if(WARPMETER_PROGRAM)
  install(FILES ${WARPMETER_CHART_JS_LICENCE} DESTINATION ${licences} RENAME libjs-chart.js)
endif()

get_property(linked_packages GLOBAL PROPERTY wm_linked_packages)
list(REMOVE_DUPLICATES linked_packages)

foreach(package IN LISTS linked_packages)
  file(REAL_PATH ${CMAKE_SYSROOT}${WARPMETER_DEBIAN_ROOT}/usr/share/doc/${package}/copyright licence)
  if(NOT EXISTS ${licence})
    message(WARNING "${licence} is absent. Add the licence of ${package} to what you distribute.")
    continue()
  endif()
  install(FILES ${licence} DESTINATION ${licences} RENAME ${package})

  # Debian keeps the text of the usual licences apart, and other systems lack it.
  file(READ ${licence} text)
  string(REGEX MATCHALL "L?GPL-[0-9](\\.1)?|Apache-2\\.0" cited "${text}")
  list(REMOVE_DUPLICATES cited)
  foreach(name IN LISTS cited)
    install(FILES /usr/share/common-licenses/${name} DESTINATION ${licences}/common-licenses OPTIONAL)
  endforeach()
endforeach()
