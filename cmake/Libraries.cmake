# The system's libraries, as the one target holdfast_libraries.
find_package(PkgConfig REQUIRED)
if(WIN32)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
endif()
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET zlib libzstd jansson libpcre2-8 libmicrohttpd>=0.9.73
                  sqlite3>=3.34)
# The name of utf8proc's shared library changes between Debian's releases, on all of which one package must run.
find_library(HOLDFAST_UTF8PROC NAMES libutf8proc.a utf8proc REQUIRED)
find_path(HOLDFAST_UTF8PROC_HEADERS utf8proc.h REQUIRED)

add_library(holdfast_libraries INTERFACE)
target_link_libraries(holdfast_libraries INTERFACE PkgConfig::LIBRARIES "${HOLDFAST_UTF8PROC}" m)
target_include_directories(holdfast_libraries SYSTEM INTERFACE "${HOLDFAST_UTF8PROC_HEADERS}")
if(WIN32)
  # mingw-w64's own printf follows C99 and rounds as glibc's does, so that both systems print the same reports.
  target_compile_definitions(holdfast_libraries INTERFACE PCRE2_STATIC __USE_MINGW_ANSI_STDIO=1 _WIN32_WINNT=0x0A00)
  target_link_libraries(holdfast_libraries INTERFACE bcrypt shell32 ws2_32)
  # The stack is as large as Linux's.
  target_link_options(holdfast_libraries INTERFACE -static -Wl,--stack,8388608)
else()
  find_package(Threads REQUIRED)
  target_link_libraries(holdfast_libraries INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_definitions(holdfast_libraries INTERFACE _GNU_SOURCE _FILE_OFFSET_BITS=64)
endif()
if(APPLE)
  # A file that asks for X/Open would otherwise lose mkdtemp.
  target_compile_definitions(holdfast_libraries INTERFACE _DARWIN_C_SOURCE)
  target_link_libraries(holdfast_libraries INTERFACE iconv)
endif()
