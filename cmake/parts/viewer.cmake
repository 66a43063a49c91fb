# The viewer's page, which esbuild bundles and the command embeds.
set(HOLDFAST_VIEWER_BUNDLE "${PROJECT_SOURCE_DIR}/web/dist" CACHE PATH
    "A directory with a prebuilt viewer.js, viewer.css and notices; if it has them, the build needs no Node.js")

if(EXISTS "${HOLDFAST_VIEWER_BUNDLE}/viewer.js")
  set(viewer_bundle "${HOLDFAST_VIEWER_BUNDLE}")
else()
  set(viewer_bundle "${PROJECT_BINARY_DIR}/viewer")
  find_program(HOLDFAST_ESBUILD NAMES esbuild.cmd esbuild PATHS "${PROJECT_SOURCE_DIR}/node_modules/.bin"
               NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  if(NOT HOLDFAST_ESBUILD)
    message(FATAL_ERROR "The viewer needs esbuild: run `npm ci` in ${PROJECT_SOURCE_DIR}, or set HOLDFAST_VIEWER_BUNDLE")
  endif()
  file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/web/src/*")
  add_custom_command(
    OUTPUT "${viewer_bundle}/viewer.js" "${viewer_bundle}/viewer.css"
    COMMAND "${HOLDFAST_ESBUILD}" web/src/main.tsx --bundle --minify --format=iife --target=es2020 --jsx=automatic
            --jsx-import-source=preact --log-level=warning "--outfile=${viewer_bundle}/viewer.js"
    DEPENDS ${viewer_sources} "${PROJECT_SOURCE_DIR}/package-lock.json"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Bundling the viewer"
    VERBATIM)

  # The bundle holds code from these.
  file(GLOB bundled CONFIGURE_DEPENDS node_modules/preact/LICENSE node_modules/d3-*/LICENSE node_modules/internmap/LICENSE)
  foreach(licence IN LISTS bundled)
    string(REGEX MATCH "([^/]+)/LICENSE$" matched "${licence}")
    configure_file("${licence}" "${viewer_bundle}/notices/${CMAKE_MATCH_1}.txt" COPYONLY NO_SOURCE_PERMISSIONS)
  endforeach()
endif()

set(viewer_assets "${PROJECT_BINARY_DIR}/generated/viewer_assets.c")
add_custom_command(
  OUTPUT "${viewer_assets}"
  COMMAND "${CMAKE_COMMAND}" "-DBUNDLE=${viewer_bundle}" "-DOUTPUT=${viewer_assets}"
          -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  DEPENDS "${viewer_bundle}/viewer.js" "${viewer_bundle}/viewer.css" "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  COMMENT "Embedding the viewer"
  VERBATIM)
target_sources(holdfast_core PRIVATE "${viewer_assets}")
if(WIN32)
  target_link_libraries(holdfast_core PUBLIC ws2_32)
endif()
