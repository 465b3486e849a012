# ASan and UBSan for every target that follows.

add_library(wm_sanitizer OBJECT src/nvidia/host_sanitizer.c tests/support/sanitizer.c)
set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
link_libraries($<BUILD_INTERFACE:$<${is_program}:$<TARGET_OBJECTS:wm_sanitizer>>>)

# -O1 and line tables alone compile in half the time.
add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
  -fno-omit-frame-pointer)
add_link_options(-fsanitize=address,undefined)
