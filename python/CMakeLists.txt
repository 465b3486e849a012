# The module with the library beside it, as in the wheel: PYTHONPATH=BUILD/python imports it.
file(GLOB files CONFIGURE_DEPENDS warpmeter/*.py warpmeter/py.typed)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/warpmeter)
foreach(file IN LISTS files ITEMS ${PROJECT_BINARY_DIR}/libwarpmeter.so)
  get_filename_component(name ${file} NAME)
  file(CREATE_LINK ${file} ${CMAKE_CURRENT_BINARY_DIR}/warpmeter/${name} SYMBOLIC)
endforeach()
