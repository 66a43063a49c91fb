# The libraries that `holdfast run` preloads: the recorder, and the samplers for --cpu and --native. They need no OCaml
# to build, and lie beside the command in the build directory.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  return()
endif()

holdfast_sources(recorder_core_sources recorder/core)
file(GLOB recorder_ocaml_sources CONFIGURE_DEPENDS recorder/ocaml/*.c)
# These need the compiler's headers, or its runtime at link time.
list(FILTER recorder_ocaml_sources EXCLUDE REGEX "/(library_[a-z_]+|compiled_layout|linked_symbols)\\.c$")

add_library(holdfast_recorder STATIC ${library_sources} ${recorder_core_sources} ${recorder_ocaml_sources})
target_include_directories(holdfast_recorder PUBLIC lib recorder)
target_compile_definitions(holdfast_recorder PUBLIC _GNU_SOURCE)
target_compile_options(holdfast_recorder PUBLIC -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections)
# Binding at load keeps the dynamic linker out of the process that writes a snapshot.
target_link_options(holdfast_recorder INTERFACE "LINKER:--gc-sections,--no-undefined,-z,now")
target_link_libraries(holdfast_recorder PUBLIC Threads::Threads ${CMAKE_DL_LIBS} rt)

# The sampler of C's memory stands in for parts of glibc, and the command looks for the same macro.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ features.h HOLDFAST_HAS_GLIBC)
set(module_folders preload cpu)
if(HOLDFAST_HAS_GLIBC)
  list(APPEND module_folders native)
endif()

foreach(folder IN LISTS module_folders)
  holdfast_sources(module_sources recorder/${folder})
  add_library(holdfast-${folder} MODULE ${module_sources} ${HOLDFAST_PRELOAD_SOURCES})
  set_target_properties(holdfast-${folder} PROPERTIES PREFIX "")
  target_link_libraries(holdfast-${folder} PRIVATE holdfast_recorder ${HOLDFAST_PRELOAD_LINK_OPTIONS})
  add_dependencies(holdfast holdfast-${folder})
  install(TARGETS holdfast-${folder} DESTINATION lib/holdfast)
endforeach()

if(HOLDFAST_HAS_GLIBC)
  target_sources(holdfast-native PRIVATE recorder/cpu/naming.c recorder/cpu/objects.c recorder/cpu/unwinder.c)
  # Its stand-ins pass calls on by a jump, whatever the build type, and are no allocators for the compiler to reason of.
  target_compile_options(holdfast-native PRIVATE -O2 -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free)
endif()

# Its thread wrapper relies on a tail call, whatever the build type.
set_source_files_properties(recorder/cpu/interpose.c PROPERTIES COMPILE_OPTIONS -O2)
