# A script: writes the files viewer.js and viewer.css of BUNDLE to OUTPUT, as the assets of src/export/page/assets.h.
function(embed name path)
  file(READ "${path}" text)
  string(TOLOWER "${text}" text)
  if(text MATCHES "</script|</style|<!--")
    message(FATAL_ERROR "${path} cannot stand inside an exported page: it contains ${CMAKE_MATCH_0}")
  endif()

  file(READ "${path}" bytes HEX)
  file(SHA256 "${path}" digest)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(REGEX REPLACE "(..)" "0x\\1," digest "${digest}")
  file(APPEND "${OUTPUT}.new"
       "static const uint8_t ${name}[] = {${bytes}0};\n"
       "const hf_asset hf_viewer_${name} = {${name}, sizeof ${name} - 1, {${digest}}};\n")
endfunction()

file(WRITE "${OUTPUT}.new" "#include \"export/page/assets.h\"\n")
embed(script "${BUNDLE}/viewer.js")
embed(style "${BUNDLE}/viewer.css")
file(RENAME "${OUTPUT}.new" "${OUTPUT}")
