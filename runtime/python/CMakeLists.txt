# Builds the library and the command into the wheel. Away from kwhet's source tree there is nothing to
# build, and the package uses the ones that are installed.
cmake_minimum_required(VERSION 3.18)
project(kwhet_python LANGUAGES C)

if(EXISTS ${PROJECT_SOURCE_DIR}/../include/kwhet.h)
  set(KWHET_COMMAND ON CACHE BOOL "")
  add_subdirectory(../.. kwhet)
  # A wheel cannot hold the links of a versioned name.
  install(FILES $<TARGET_FILE:kwhet> RENAME libkwhet.so.0 DESTINATION kwhet/bundled)
  install(TARGETS kwhet_command kwhet_layer DESTINATION kwhet/bundled)
  install(FILES ../../LICENSE ../../packaging/NOTICE DESTINATION kwhet/bundled)
endif()
