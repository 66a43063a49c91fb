# `holdfast run` shares the recorder's options and its handling of files.
holdfast_sources(recorder_core_sources recorder/core)
target_sources(holdfast_core PRIVATE ${recorder_core_sources})
target_include_directories(holdfast_core PUBLIC recorder)
if(NOT WIN32)
  find_package(Threads REQUIRED)
  target_link_libraries(holdfast_core PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
endif()

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  return()
endif()

# The preload library needs no OCaml to build. It lies beside the command in the build directory.
holdfast_sources(preload_sources recorder)
list(FILTER preload_sources INCLUDE REGEX "/recorder/(core|preload|ocaml)/((posix|linux)/)?[^/]+$")
list(FILTER preload_sources EXCLUDE REGEX "/(library_[a-z]+|compiled_layout|linked_symbols)\\.c$")

add_library(holdfast-preload MODULE ${preload_sources} ${library_sources})
set_target_properties(holdfast-preload PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
target_include_directories(holdfast-preload PRIVATE lib recorder)
target_compile_definitions(holdfast-preload PRIVATE _GNU_SOURCE)
target_compile_options(holdfast-preload PRIVATE -ffunction-sections -fdata-sections)
# Binding at load keeps the dynamic linker out of the process that writes a snapshot.
target_link_options(holdfast-preload PRIVATE "LINKER:--gc-sections,--no-undefined,-z,now")
target_link_libraries(holdfast-preload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(holdfast holdfast-preload)

install(TARGETS holdfast-preload DESTINATION lib/holdfast)
