# Finds the libraries, as targets named dep::NAME, and NVIDIA's headers.

# Configuring goes on, so that one message can name all that is lacking.
function(wm_lacks package)
  set_property(GLOBAL APPEND PROPERTY wm_lacking_packages ${package})
endfunction()

function(wm_name_lacking_packages)
  get_property(packages GLOBAL PROPERTY wm_lacking_packages)
  if(packages)
    list(REMOVE_DUPLICATES packages)
    list(JOIN packages " " packages)
    message(FATAL_ERROR "warpmeter needs system packages that were not found. On Debian or Ubuntu:"
      "\n  sudo apt-get install ${packages}\n")
  endif()
endfunction()
cmake_language(DEFER CALL wm_name_lacking_packages)

function(wm_find_dependency name header library package)
  set(file ${library})
  if(WARPMETER_STATIC_DEPS)
    set(file lib${library}.a lib${library}_s.a)
  endif()
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY NAMES ${file})
  if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
    wm_lacks(${package})
  endif()
  add_library(dep::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(dep::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR}
    INTERFACE_LINK_LIBRARIES m)
  set_property(GLOBAL APPEND PROPERTY wm_linked_packages ${package})
endfunction()

wm_find_dependency(sqlite sqlite3.h sqlite3 libsqlite3-dev)
wm_find_dependency(jansson jansson.h jansson libjansson-dev)
wm_find_dependency(csv csv.h csv libcsv-dev)
wm_find_dependency(utf8proc utf8proc.h utf8proc libutf8proc-dev)
wm_find_dependency(iberty libiberty/demangle.h iberty libiberty-dev)
wm_find_dependency(zstd zstd.h zstd libzstd-dev)
wm_find_dependency(zlib zlib.h z zlib1g-dev)
wm_find_dependency(yajl yajl/yajl_parse.h yajl libyajl-dev)
wm_find_dependency(protobuf protobuf-c/protobuf-c.h protobuf-c libprotobuf-c-dev)
find_path(UTHASH_INCLUDE_DIR uthash.h)
if(NOT UTHASH_INCLUDE_DIR)
  wm_lacks(uthash-dev)
endif()
find_program(PROTOC_C protoc-c)
if(NOT PROTOC_C)
  wm_lacks(protobuf-c-compiler)
endif()
set_property(GLOBAL APPEND PROPERTY wm_linked_packages uthash-dev)
find_package(Threads REQUIRED)

# NVIDIA's wheels, which `make setup` unpacks when there is no toolkit, come last. Those that
# pip installs for a build are in CMAKE_PREFIX_PATH, which comes first.
set(cuda_roots ${CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda /usr
  ${PROJECT_SOURCE_DIR}/.deps/nvidia/cu13)
find_path(CUPTI_INCLUDE_DIR cupti_profiler_host.h
  HINTS ${cuda_roots} PATH_SUFFIXES include extras/CUPTI/include nvidia/cu13/include)
if(NOT CUPTI_INCLUDE_DIR)
  message(FATAL_ERROR "The headers of CUPTI 12.6 update 2 or newer were not found. "
    "Run `make setup`, or set CUDAToolkit_ROOT.")
endif()
find_path(CUDA_INCLUDE_DIR cuda.h
  HINTS ${CUPTI_INCLUDE_DIR} ${CUPTI_INCLUDE_DIR}/../../../include REQUIRED)
# The program looks there as a last resort, so it must not be a temporary folder of pip's.
if(NOT SKBUILD)
  find_file(CUPTI_LIBRARY NAMES libcupti.so.13 libcupti.so.12 HINTS ${CUPTI_INCLUDE_DIR}/..
    PATH_SUFFIXES lib64 lib lib/${CMAKE_LIBRARY_ARCHITECTURE} NO_DEFAULT_PATH)
endif()

add_library(dep::cupti_headers INTERFACE IMPORTED)
set_target_properties(dep::cupti_headers PROPERTIES INTERFACE_INCLUDE_DIRECTORIES
  "${CUPTI_INCLUDE_DIR};${CUDA_INCLUDE_DIR};${PROJECT_SOURCE_DIR}/src/nvidia/shim")
