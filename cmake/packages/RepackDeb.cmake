# CPack takes the recorder's libraries for public ones, and adds scripts that run ldconfig. This removes them.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(unpacked "${CPACK_TOPLEVEL_DIRECTORY}/unpacked")
  execute_process(COMMAND dpkg-deb --raw-extract "${CPACK_PACKAGE_FILES}" "${unpacked}" COMMAND_ERROR_IS_FATAL ANY)
  file(REMOVE "${unpacked}/DEBIAN/postinst" "${unpacked}/DEBIAN/postrm")
  execute_process(COMMAND dpkg-deb --root-owner-group -Zxz --build "${unpacked}" "${CPACK_PACKAGE_FILES}" OUTPUT_QUIET
                  COMMAND_ERROR_IS_FATAL ANY)
endif()
