# Puts the files where Debian's policy wants them.
set(share "${staged}/usr/share")
set(documents "${share}/doc/holdfast")

file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")

file(READ "${documents}/LICENSE" copyright)
file(GLOB notices "${documents}/notices/*.txt")
foreach(path IN LISTS notices)
  get_filename_component(name "${path}" NAME_WLE)
  file(READ "${path}" notice)
  string(APPEND copyright "\n\nThe viewer inside the command holds code from ${name}:\n\n${notice}")
endforeach()
file(WRITE "${documents}/copyright" "${copyright}")

execute_process(COMMAND date --rfc-email OUTPUT_VARIABLE now COMMAND_ERROR_IS_FATAL ANY)
file(WRITE "${documents}/changelog" "holdfast (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
           "  * Version ${CPACK_PACKAGE_VERSION}.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${now}")
file(CHMOD "${documents}/copyright" "${documents}/changelog" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
execute_process(COMMAND gzip --best --no-name "${documents}/changelog" "${share}/man/man1/holdfast.1"
                COMMAND_ERROR_IS_FATAL ANY)
