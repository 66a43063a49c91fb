# The system's libraries, as the one target holdfast_libraries.
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET zlib libzstd jansson libpcre2-8 libmicrohttpd)

add_library(holdfast_libraries INTERFACE)
target_link_libraries(holdfast_libraries INTERFACE PkgConfig::LIBRARIES m)
if(NOT WIN32)
  target_compile_definitions(holdfast_libraries INTERFACE _GNU_SOURCE _FILE_OFFSET_BITS=64)
endif()
