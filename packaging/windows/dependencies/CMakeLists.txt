# Builds what kwhet needs for Windows as static libraries, and installs those with their headers and
# licences. SOURCES is the folder that sources.sh has filled.
cmake_minimum_required(VERSION 3.18)
project(kwhet_dependencies LANGUAGES C)

file(GLOB lua_sources ${SOURCES}/lua5.4/src/*.c)
list(FILTER lua_sources EXCLUDE REGEX "/luac?\\.c$")
add_library(lua STATIC ${lua_sources})
target_compile_options(lua PRIVATE -O2)
foreach(header lua.h luaconf.h lualib.h lauxlib.h)
  install(FILES ${SOURCES}/lua5.4/src/${header} TYPE INCLUDE)
endforeach()

# kwhet spends little time in SQLite, which takes twice as long to compile with -O2.
add_library(sqlite3 STATIC ${SOURCES}/sqlite3/whole/sqlite3.c)
target_compile_options(sqlite3 PRIVATE -Og)
target_compile_definitions(sqlite3 PRIVATE SQLITE_OMIT_LOAD_EXTENSION SQLITE_ENABLE_MATH_FUNCTIONS)
install(FILES ${SOURCES}/sqlite3/whole/sqlite3.h TYPE INCLUDE)

# The builds of Jansson and cmocka take longer to examine the compiler than to compile, so their
# findings are given here.
set(json_inline inline)
foreach(feature json_have_long_long json_have_localeconv json_have_atomic_builtins json_have_sync_builtins)
  set(${feature} 1)
endforeach()
configure_file(${SOURCES}/jansson/src/jansson_config.h.in jansson_config.h @ONLY)
file(WRITE ${PROJECT_BINARY_DIR}/jansson_private_config.h "#define INITIAL_HASHTABLE_ORDER 3\n")
file(GLOB jansson_sources ${SOURCES}/jansson/src/*.c)
add_library(jansson STATIC ${jansson_sources})
target_include_directories(jansson PRIVATE ${PROJECT_BINARY_DIR} ${SOURCES}/jansson/src)
target_compile_options(jansson PRIVATE -O1 -Wno-format)
target_compile_definitions(jansson PRIVATE HAVE_STDINT_H HAVE_ATOMIC_BUILTINS WIN32_LEAN_AND_MEAN)
install(FILES ${SOURCES}/jansson/src/jansson.h ${PROJECT_BINARY_DIR}/jansson_config.h TYPE INCLUDE)

add_library(cmocka STATIC ${SOURCES}/cmocka/src/cmocka.c)
target_include_directories(cmocka PRIVATE ${SOURCES}/cmocka/include)
target_compile_definitions(cmocka PRIVATE HAVE_SIGNAL_H HAVE_INTTYPES_H HAVE_MALLOC_H HAVE_IO_H HAVE_SNPRINTF
  HAVE_VSNPRINTF)
install(FILES ${SOURCES}/cmocka/include/cmocka.h TYPE INCLUDE)

install(TARGETS lua sqlite3 jansson cmocka)

# The headers of OpenCL and xxHash are the same for every system.
install(DIRECTORY /usr/include/CL TYPE INCLUDE)
install(FILES /usr/include/xxhash.h TYPE INCLUDE)

# An import library for the system's OpenCL.dll, with each function that the header declares.
file(STRINGS /usr/include/CL/cl.h functions REGEX "^cl[A-Z][A-Za-z0-9]*\\(")
list(TRANSFORM functions REPLACE "\\(.*" "")
list(JOIN functions "\n" functions)
file(WRITE ${PROJECT_BINARY_DIR}/OpenCL.def "LIBRARY OpenCL.dll\nEXPORTS\n${functions}\n")
add_custom_target(OpenCL ALL ${CMAKE_DLLTOOL} --input-def OpenCL.def --output-lib libOpenCL.a)
install(FILES ${PROJECT_BINARY_DIR}/libOpenCL.a TYPE LIB)

function(install_licence name file)
  install(FILES ${file} RENAME ${name}.txt DESTINATION licences)
endfunction()
install_licence(lua ${SOURCES}/lua5.4/debian/copyright)
install_licence(sqlite ${SOURCES}/sqlite3/LICENSE.md)
install_licence(jansson ${SOURCES}/jansson/LICENSE)
install_licence(zlib /usr/share/doc/libz-mingw-w64-dev/copyright)
install_licence(xxhash /usr/share/doc/libxxhash-dev/copyright)
install_licence(mingw-w64 /usr/share/doc/mingw-w64-common/copyright)
