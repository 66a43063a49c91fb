# CPack runs this when it has installed a package's files in a directory, and before it packs them.
set(staged "${CPACK_TEMPORARY_DIRECTORY}")
if(CPACK_HOLDFAST_SYSROOT)
  # dpkg's programs, which CPack runs too, are asked about the other system's libraries.
  set(ENV{DPKG_ADMINDIR} "${CPACK_HOLDFAST_SYSROOT}/var/lib/dpkg")
  set(ENV{DEB_HOST_ARCH} "${CPACK_DEBIAN_PACKAGE_ARCHITECTURE}")
endif()
if(NOT CPACK_INSTALL_CMAKE_PROJECTS)
  include("${CMAKE_CURRENT_LIST_DIR}/Source.cmake")
elseif(CPACK_GENERATOR STREQUAL "DEB")
  include("${CMAKE_CURRENT_LIST_DIR}/Deb.cmake")
elseif(CPACK_HOLDFAST_LIBRARIES)
  include("${CMAKE_CURRENT_LIST_DIR}/Tarball.cmake")
endif()
