# Adds the files that git tracks to the bundled viewer. Whatever else lies in the checkout stays out.
execute_process(COMMAND git -c core.quotePath=false ls-files WORKING_DIRECTORY "${CPACK_HOLDFAST_SOURCE_DIR}"
                OUTPUT_VARIABLE tracked OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT tracked)
  message(FATAL_ERROR "The source archive is made from a git clone, which ${CPACK_HOLDFAST_SOURCE_DIR} is not")
endif()

string(REPLACE "\n" ";" tracked "${tracked}")
foreach(path IN LISTS tracked)
  get_filename_component(directory "${path}" DIRECTORY)
  file(COPY "${CPACK_HOLDFAST_SOURCE_DIR}/${path}" DESTINATION "${staged}/${directory}")
endforeach()
