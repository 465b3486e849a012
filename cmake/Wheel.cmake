# What scikit-build-core puts in the wheel, beside python/warpmeter.

# A wheel holds no links, so the library has its plain name alone.
set_property(TARGET libwarpmeter PROPERTY VERSION)
set_property(TARGET libwarpmeter PROPERTY SOVERSION)
install(TARGETS libwarpmeter DESTINATION warpmeter COMPONENT wheel)

# The program itself is the command. A Python script in front of it would change the signals and
# the locale that the profiled program inherits.
install(TARGETS warpmeter DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
install(TARGETS warpmeter_inject
  DESTINATION ${SKBUILD_DATA_DIR}/${CMAKE_INSTALL_LIBDIR}/warpmeter COMPONENT wheel)
