# The sources of holdfast-types, which the command embeds so that it can build one for any program's compiler.
file(GLOB reader_sources CONFIGURE_DEPENDS names/*.ml names/*.mli names/compat/*.ml)
set(reader_bundle "${PROJECT_BINARY_DIR}/generated/reader_bundle.c")
add_custom_command(
  OUTPUT "${reader_bundle}"
  COMMAND "${CMAKE_COMMAND}" "-DNAMES=${PROJECT_SOURCE_DIR}/names" "-DOUTPUT=${reader_bundle}"
          -P "${PROJECT_SOURCE_DIR}/cmake/BundleReader.cmake"
  DEPENDS ${reader_sources} "${PROJECT_SOURCE_DIR}/names/build.sh" "${PROJECT_SOURCE_DIR}/cmake/BundleReader.cmake"
  COMMENT "Embedding the reader of build files"
  VERBATIM)
target_sources(holdfast_core PRIVATE "${reader_bundle}")
