# What is installed beside the command, and the packages that CPack makes of it all.
if(WIN32)
  # A zip is unpacked and used where it lies, so it is flat.
  find_path(HOLDFAST_NOTICES libmicrohttpd.txt PATH_SUFFIXES notices REQUIRED DOC "The static libraries' licences")
  set(documents .)
  install(TARGETS holdfast DESTINATION .)
  install(FILES LICENSE DESTINATION . RENAME LICENSE.txt)
  install(DIRECTORY "${HOLDFAST_NOTICES}/" DESTINATION notices)
  set(CPACK_GENERATOR ZIP)
  set(CPACK_SYSTEM_NAME windows-x86_64)
else()
  set(documents "${CMAKE_INSTALL_DOCDIR}")
  install(TARGETS holdfast)
  install(FILES LICENSE DESTINATION "${documents}")
  install(FILES /usr/share/doc/libutf8proc-dev/copyright DESTINATION "${documents}/notices" RENAME utf8proc.txt OPTIONAL)
  set(CPACK_GENERATOR TGZ)
  string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_SYSTEM_NAME)
endif()
install(FILES README.md DESTINATION "${documents}")
install(DIRECTORY docs "${viewer_bundle}/notices" DESTINATION "${documents}")

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # The tarball has its libraries there.
  set_target_properties(holdfast PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/holdfast" INSTALL_RPATH_USE_LINK_PATH ON
                                            BUILD_WITH_INSTALL_RPATH ON)
  list(APPEND CPACK_GENERATOR DEB)
  set(CPACK_HOLDFAST_LIBRARIES ${LIBRARIES_LINK_LIBRARIES})
endif()

set(CPACK_PACKAGE_VENDOR "The holdfast authors")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR} <maintainers@holdfast.invalid>" CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profiler for OCaml programs and GHC heaps")
set(CPACK_PACKAGE_DESCRIPTION "holdfast says what occupies a program's heap, who allocated it and who keeps
it alive, and where the time went. It records unmodified native executables,
and reports in the terminal or in a browser.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME "holdfast-${PROJECT_VERSION}-source")
set(CPACK_SOURCE_INSTALLED_DIRECTORIES "${viewer_bundle};/web/dist")
set(CPACK_SOURCE_IGNORE_FILES "")

set(CPACK_HOLDFAST_SOURCE_DIR "${PROJECT_SOURCE_DIR}")
set(CPACK_HOLDFAST_SYSROOT "${CMAKE_SYSROOT}")
set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_SOURCE_DIR}/cmake/packages/Finish.cmake")
set(CPACK_POST_BUILD_SCRIPTS "${PROJECT_SOURCE_DIR}/cmake/packages/RepackDeb.cmake")
include(CPack)
