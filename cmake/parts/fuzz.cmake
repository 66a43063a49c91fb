# One libFuzzer program holds every target; scripts/fuzz builds and runs it.
option(HOLDFAST_FUZZ "Instrument everything for libFuzzer; needs clang and HOLDFAST_SANITIZE" OFF)

if(HOLDFAST_FUZZ)
  # The stack's depth varies with its address, and would make seeded runs differ.
  target_compile_options(holdfast_core PUBLIC -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth)
  # Tracing comparisons finds magic numbers, which only parsers have. Elsewhere it only costs time.
  set(untraced_sources ${library_sources} ${core_sources})
  list(FILTER untraced_sources INCLUDE REGEX "/(lib/(base|os|ocaml)|src/(analysis|query|render|export|server|cli|capture/attach))")
  set_source_files_properties(${untraced_sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
endif()

# Other builds know the target too, which gives clang-tidy its flags.
if(HOLDFAST_TESTS AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  holdfast_sources(fuzzer_sources tests/fuzz)
  add_executable(fuzzer EXCLUDE_FROM_ALL ${fuzzer_sources} tests/unit/linux/jobs.c src/capture/windows/stack_walk.c)
  target_include_directories(fuzzer PRIVATE tests/unit)
  target_link_libraries(fuzzer PRIVATE holdfast_core)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
