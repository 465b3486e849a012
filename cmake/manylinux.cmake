# Toolchain file for the wheels: the system's compiler and Debian's static libraries, over the
# glibc 2.28 that `scripts/setup.sh wheel` installs. WHEEL_PROCESSOR is x86_64 or aarch64.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR $ENV{WHEEL_PROCESSOR})
set(triplet ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
set(CMAKE_C_COMPILER ${triplet}-gcc)

get_filename_component(deps ${CMAKE_CURRENT_LIST_DIR}/../.deps ABSOLUTE)
set(glibc ${deps}/glibc/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu/sysroot)
set(WARPMETER_DEBIAN_ROOT "")
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  set(WARPMETER_DEBIAN_ROOT ${deps}/${CMAKE_SYSTEM_PROCESSOR})
endif()
set(CMAKE_LIBRARY_PATH ${WARPMETER_DEBIAN_ROOT}/usr/lib/${triplet})
set(CMAKE_INCLUDE_PATH ${WARPMETER_DEBIAN_ROOT}/usr/include)

# Debian's headers come last, and its start files not at all, so that none is of its own glibc.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=include
  OUTPUT_VARIABLE compiler_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
set(CMAKE_C_FLAGS_INIT "--sysroot=\"${glibc}\" -B \"${glibc}/usr/lib64\" -nostdinc \
-isystem ${compiler_headers} -isystem =/usr/include -idirafter \"${CMAKE_INCLUDE_PATH}\"")
