# A script: writes build.sh of the folder NAMES, and after it each OCaml source there, to OUTPUT as one C array.
file(READ "${NAMES}/build.sh" bytes HEX)
file(GLOB sources "${NAMES}/*.ml" "${NAMES}/*.mli" "${NAMES}/compat/*.ml")
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME)
  string(HEX "\n#file ${name}\n" heading)
  file(READ "${source}" text HEX)
  string(APPEND bytes "${heading}${text}")
endforeach()
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE "${OUTPUT}"
     "#include \"capture/names_tool.h\"\n"
     "static const uint8_t bytes[] = {${bytes}};\n"
     "const hf_slice hf_reader_bundle = {(const char *)bytes, sizeof bytes};\n")
