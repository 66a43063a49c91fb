# What is installed beside the command, and the archive that CPack makes of it all.
if(WIN32)
  # A zip is unpacked and used where it lies, so it is flat.
  find_path(HOLDFAST_NOTICES libmicrohttpd.txt PATH_SUFFIXES notices REQUIRED DOC "The static libraries' licences")
  install(TARGETS holdfast DESTINATION .)
  install(FILES LICENSE DESTINATION . RENAME LICENSE.txt)
  install(FILES README.md DESTINATION .)
  install(DIRECTORY docs DESTINATION .)
  install(DIRECTORY "${HOLDFAST_NOTICES}/" DESTINATION notices)
  set(notices notices)
  set(CPACK_GENERATOR ZIP)
  set(CPACK_SYSTEM_NAME windows-x86_64)
else()
  install(TARGETS holdfast)
  install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")
  set(notices "${CMAKE_INSTALL_DOCDIR}/notices")
  set(CPACK_GENERATOR TGZ)
  string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_SYSTEM_NAME)
endif()

# The viewer inside the command holds code from these.
file(GLOB bundled CONFIGURE_DEPENDS node_modules/preact/LICENSE node_modules/d3-*/LICENSE node_modules/internmap/LICENSE)
foreach(licence IN LISTS bundled)
  string(REGEX MATCH "([^/]+)/LICENSE$" matched "${licence}")
  install(FILES "${licence}" DESTINATION "${notices}" RENAME "${CMAKE_MATCH_1}.txt")
endforeach()

set(CPACK_STRIP_FILES ON)
include(CPack)
