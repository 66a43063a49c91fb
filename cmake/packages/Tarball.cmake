# Adds the shared libraries that the command is linked with, and Debian's notice for each.
set(notices "${staged}/share/doc/holdfast/notices")
find_program(dpkg_query dpkg-query)
if(NOT dpkg_query)
  message(FATAL_ERROR "The tarball takes its libraries' licence notices from Debian's packages; use `make install` here")
endif()

foreach(library IN LISTS CPACK_HOLDFAST_LIBRARIES)
  execute_process(COMMAND objdump --private-headers "${library}" OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "SONAME +([^\n]+)" matched "${headers}")
  set(soname "${CMAKE_MATCH_1}")
  file(REAL_PATH "${library}" file)
  configure_file("${file}" "${staged}/lib/holdfast/${soname}" COPYONLY)

  # dpkg may know a file of /usr/lib by its name in /lib.
  string(REGEX REPLACE "^/usr" "*" pattern "${file}")
  execute_process(COMMAND "${dpkg_query}" --search "${pattern}" OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  string(REGEX MATCH "^[^.]+" name "${soname}")
  configure_file("${CPACK_HOLDFAST_SYSROOT}/usr/share/doc/${package}/copyright" "${notices}/${name}.txt" COPYONLY)

  # A notice only refers to the longer licences.
  file(READ "${notices}/${name}.txt" notice)
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" licences "${notice}")
  foreach(licence IN LISTS licences)
    get_filename_component(licence_name "${licence}" NAME)
    configure_file("${licence}" "${notices}/common-licenses/${licence_name}" COPYONLY)
  endforeach()
endforeach()
