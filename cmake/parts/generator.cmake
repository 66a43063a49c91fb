# The man page, the shells' completions and the viewer's types, which a small program makes from the commands.
if(WIN32 OR (CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR))
  return()
endif()

holdfast_sources(generator_sources src/cli/generator)
add_executable(holdfast-generator ${generator_sources})
target_link_libraries(holdfast-generator PRIVATE holdfast_core)

set(generated "${PROJECT_BINARY_DIR}/generated")
set(generated_files holdfast.1 holdfast.bash _holdfast holdfast.fish api.ts)
list(TRANSFORM generated_files PREPEND "${generated}/")
string(TIMESTAMP today "%Y-%m-%d" UTC)
add_custom_command(
  OUTPUT ${generated_files}
  COMMAND holdfast-generator ${today}
  DEPENDS holdfast-generator
  WORKING_DIRECTORY "${generated}"
  COMMENT "Writing the man page, the completions and the viewer's types"
  VERBATIM)
add_custom_target(generated_files ALL DEPENDS ${generated_files})

install(FILES "${generated}/holdfast.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${generated}/holdfast.bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME holdfast)
install(FILES "${generated}/_holdfast" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
install(FILES "${generated}/holdfast.fish" DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
