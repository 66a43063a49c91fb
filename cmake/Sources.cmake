# The C files under a directory that belong on the target system, which folders named posix, linux and windows decide.
# The folders are the only list of files: recorder/ocaml/dune and recorder/ghc/configure read them by the same rule.
function(holdfast_sources result directory)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/${directory}/*.c")
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "/posix/")
  else()
    list(FILTER sources EXCLUDE REGEX "/windows/")
  endif()
  if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    list(FILTER sources EXCLUDE REGEX "/linux/")
  endif()
  list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Generates the null-terminated array TYPEs of each TYPE_NAME, where the names come from the paths that match `glob`.
function(holdfast_registry type header glob name_pattern)
  file(GLOB paths CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${glob}")
  foreach(path IN LISTS paths)
    string(REGEX MATCH "${name_pattern}" matched "${path}")
    string(APPEND declarations "extern const ${type} ${type}_${CMAKE_MATCH_1};\n")
    string(APPEND entries "&${type}_${CMAKE_MATCH_1}, ")
  endforeach()
  set(output "${PROJECT_BINARY_DIR}/generated/${type}s.c")
  file(CONFIGURE OUTPUT "${output}"
       CONTENT "#include \"${header}\"\n${declarations}const ${type} *const ${type}s[] = {${entries}NULL};\n")
  target_sources(holdfast_core PRIVATE "${output}")
endfunction()
