cmake_minimum_required(VERSION 3.18)
project(kwhet VERSION 0.1.0 LANGUAGES C)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

option(KWHET_TESTS "Build the tests and benchmarks, which need cmocka and Python" OFF)
option(KWHET_WERROR "Treat warnings as errors" OFF)
set(KWHET_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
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

# The generator's Lua, the built-in templates and the tuner's own kernel are compiled in.
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  generator/*.lua templates/*.lua templates/*.cl tuner/*.cl)
string(REPLACE ";" "," embedded_list "${embedded}")
add_custom_command(OUTPUT embedded_files.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILES=${embedded_list}
    -DOUTPUT=embedded_files.c -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded} cmake/embed.cmake
  VERBATIM)

# Everything in libkwhet. The command and the tests link it whole, to reach what is not exported.
file(GLOB core_sources CONFIGURE_DEPENDS base/*.c generator/*.c db/*.c runtime/*.c)
add_library(kwhet_core STATIC ${core_sources} embedded_files.c)
target_include_directories(kwhet_core PUBLIC . runtime/include)
target_include_directories(kwhet_core SYSTEM PUBLIC ${KWHET_LUA_INCLUDE} ${KWHET_XXHASH_INCLUDE})
target_compile_definitions(kwhet_core PUBLIC _GNU_SOURCE CL_TARGET_OPENCL_VERSION=120)
target_compile_options(kwhet_core PRIVATE ${warnings})
target_link_libraries(kwhet_core PUBLIC OpenCL::OpenCL SQLite::SQLite3 ${KWHET_LUA_LIBRARY} Threads::Threads m)

add_library(kwhet SHARED $<TARGET_OBJECTS:kwhet_core>)
target_include_directories(kwhet INTERFACE runtime/include)
target_link_libraries(kwhet PUBLIC OpenCL::OpenCL PRIVATE kwhet_core)
target_link_options(kwhet PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/runtime/libkwhet.map)
set_target_properties(kwhet PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

file(GLOB tuner_sources CONFIGURE_DEPENDS tuner/*/*.c)
add_library(kwhet_tuner STATIC ${tuner_sources})
target_include_directories(kwhet_tuner SYSTEM PUBLIC ${KWHET_JANSSON_INCLUDE})
target_compile_options(kwhet_tuner PRIVATE ${warnings})
target_link_libraries(kwhet_tuner PUBLIC kwhet_core ${KWHET_JANSSON_LIBRARY} ${KWHET_CSV_LIBRARY} ${CMAKE_DL_LIBS})
# The search's linear algebra relies on the vectoriser.
set_source_files_properties(tuner/search/gaussian.c PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")

add_executable(kwhet_command tuner/main.c)
target_compile_definitions(kwhet_command PRIVATE KWHET_VERSION="${PROJECT_VERSION}")
target_compile_options(kwhet_command PRIVATE ${warnings})
target_link_libraries(kwhet_command PRIVATE kwhet_tuner)
set_target_properties(kwhet_command PROPERTIES OUTPUT_NAME kwhet)

add_executable(kwhet_example runtime/examples/filter.c)
target_compile_options(kwhet_example PRIVATE ${warnings})
target_link_libraries(kwhet_example PRIVATE kwhet m)
set_target_properties(kwhet_example PROPERTIES OUTPUT_NAME filter)

install(TARGETS kwhet kwhet_command)
install(FILES runtime/include/kwhet.h TYPE INCLUDE)

if(KWHET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
