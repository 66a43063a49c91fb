# Toolchain file: builds against musl on a glibc system. CMAKE_PREFIX_PATH names what scripts/static-libraries prints.
set(CMAKE_C_COMPILER musl-gcc)
set(CMAKE_C_FLAGS_INIT "-idirafter ${CMAKE_PREFIX_PATH}/include")
set(ENV{PKG_CONFIG_LIBDIR} "${CMAKE_PREFIX_PATH}/lib/pkgconfig")
set(ENV{PKG_CONFIG_PATH} "")

# A recorded program may start glibc's programs, whose loader would refuse a preloaded library that asks for musl.
set(HOLDFAST_PRELOAD_LINK_OPTIONS -nodefaultlibs -lgcc -Wl,-z,undefs)
set(HOLDFAST_PRELOAD_SOURCES ${CMAKE_CURRENT_LIST_DIR}/musl_atexit.c)
