cmake_minimum_required(VERSION 3.18)
project(kwhet VERSION 0.1.0 LANGUAGES C DESCRIPTION "An autotuner for OpenCL kernels")

# Inside another project, only the libraries are built unless it asks for more.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(KWHET_COMMAND "Build the kwhet command, which needs Jansson and zlib" ${is_top_level})
option(KWHET_INSTALL "Add the rules for installing and for CPack" ${is_top_level})
option(KWHET_TESTS "Build the tests and benchmarks, which need cmocka and Python" OFF)
option(KWHET_WERROR "Treat warnings as errors" OFF)
set(KWHET_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

if(is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(KWHET_SANITIZE)
  add_compile_options(-fsanitize=${KWHET_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${KWHET_SANITIZE})
endif()
set(warnings -Wall -Wextra -Wconversion $<$<BOOL:${KWHET_WERROR}>:-Werror>)

# kwhet_embed(TABLE ROOT PATTERN...) writes TABLE.c, which holds those files.
function(kwhet_embed table root)
  list(TRANSFORM ARGN PREPEND ${root}/ OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS ${patterns})
  string(REPLACE ";" "," list "${paths}")
  add_custom_command(OUTPUT ${table}.c
    COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DFILES=${list} -DTABLE=${table}
      -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${paths} cmake/embed.cmake
    VERBATIM)
endfunction()

if(WIN32)
  set(system windows)
else()
  set(system posix)
endif()
include(cmake/${system}.cmake)
include(cmake/library.cmake)

if(KWHET_COMMAND)
  include(cmake/layer.cmake)
  kwhet_embed(resource_files ${PROJECT_SOURCE_DIR}/tuner *.cl *.css *.in *.js *.lua *.roff)
  file(GLOB tuner_sources CONFIGURE_DEPENDS tuner/*/*.c tuner/*/*/*.c)
  add_library(kwhet_tuner STATIC ${tuner_sources} base/resources.c resource_files.c)
  target_include_directories(kwhet_tuner SYSTEM PUBLIC ${KWHET_JANSSON_INCLUDE})
  target_compile_options(kwhet_tuner PRIVATE ${warnings})
  target_link_libraries(kwhet_tuner PUBLIC kwhet_core ${KWHET_JANSSON_LIBRARY} ZLIB::ZLIB ${CMAKE_DL_LIBS})
  # The search's linear algebra relies on the vectoriser.
  set_source_files_properties(tuner/engine/search/gaussian.c
    PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")

  add_executable(kwhet_command tuner/main.c)
  target_compile_definitions(kwhet_command PRIVATE KWHET_VERSION="${PROJECT_VERSION}")
  target_compile_options(kwhet_command PRIVATE ${warnings})
  target_link_libraries(kwhet_command PRIVATE kwhet_tuner)
  set_target_properties(kwhet_command PROPERTIES OUTPUT_NAME kwhet)
  add_dependencies(kwhet_command kwhet_layer)
  file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_source_files_properties(tuner/cli/program/layer.c
    PROPERTIES COMPILE_DEFINITIONS KWHET_LIBRARY_FOLDER="${library_folder}")
endif()

if(is_top_level)
  foreach(example filter lu frames)
    add_executable(kwhet_${example} runtime/examples/${example}.c)
    target_compile_options(kwhet_${example} PRIVATE ${warnings})
    target_link_libraries(kwhet_${example} PRIVATE kwhet m)
    set_target_properties(kwhet_${example} PROPERTIES OUTPUT_NAME ${example})
  endforeach()
endif()

if(KWHET_INSTALL)
  include(packaging/install.cmake)
endif()
if(KWHET_TESTS)
  enable_testing()
  if(WIN32)
    add_subdirectory(tests/windows EXCLUDE_FROM_ALL)
  else()
    add_subdirectory(tests)
  endif()
endif()
