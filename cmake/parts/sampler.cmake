# The CPU sampler that `holdfast run --cpu` preloads. It is built like the preload library, from the same shared files.
if(NOT TARGET holdfast-preload)
  return()
endif()

holdfast_sources(sampler_sources recorder/cpu)
add_library(holdfast-cpu MODULE ${sampler_sources} recorder/ocaml/program_symbols.c ${recorder_core_sources} ${library_sources})
foreach(property PREFIX C_VISIBILITY_PRESET INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS LINK_OPTIONS LINK_LIBRARIES)
  get_target_property(value holdfast-preload ${property})
  set_target_properties(holdfast-cpu PROPERTIES ${property} "${value}")
endforeach()
# Its thread wrapper relies on a tail call, whatever the build type.
set_source_files_properties(recorder/cpu/interpose.c PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(holdfast-cpu PRIVATE rt)
add_dependencies(holdfast holdfast-cpu)

install(TARGETS holdfast-cpu DESTINATION lib/holdfast)
