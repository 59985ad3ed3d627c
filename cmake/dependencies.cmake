# Finds what kwhet is built on, and names everything that is missing at once.
find_package(Threads REQUIRED)
find_package(SQLite3 3.24)
# The distribution's ICD loader comes first: a CUDA toolkit's ignores OCL_ICD_VENDORS.
find_library(OpenCL_LIBRARY OpenCL)
find_package(OpenCL)
find_path(KWHET_LUA_INCLUDE lua.h PATH_SUFFIXES lua5.4 lua-5.4 lua54)
find_library(KWHET_LUA_LIBRARY NAMES liblua5.4.a liblua-5.4.a liblua54.a lua5.4 lua-5.4 lua54 liblua.a lua)
find_path(KWHET_XXHASH_INCLUDE xxhash.h)
find_path(KWHET_JANSSON_INCLUDE jansson.h)
find_library(KWHET_JANSSON_LIBRARY jansson)
find_package(ZLIB)

if(KWHET_LUA_INCLUDE)
  file(STRINGS ${KWHET_LUA_INCLUDE}/lua.h lua_is_5_4 REGEX "define[ \t]+LUA_VERSION_NUM[ \t]+504")
endif()
# SQLite can be built without its JSON functions, which read the presets.
set(sqlite_is_fit ON)
if(SQLite3_FOUND AND NOT CMAKE_CROSSCOMPILING)
  include(CheckCSourceRuns)
  set(CMAKE_REQUIRED_LIBRARIES SQLite::SQLite3 Threads::Threads m ${CMAKE_DL_LIBS})
  check_c_source_runs([[
    #include <sqlite3.h>
    int main(void) {
      sqlite3 *d;
      return sqlite3_open(":memory:", &d) || sqlite3_exec(d, "SELECT * FROM json_each('[]')", 0, 0, 0) || sqlite3_close(d);
    }]] KWHET_SQLITE_HAS_JSON)
  unset(CMAKE_REQUIRED_LIBRARIES)
  if(NOT KWHET_SQLITE_HAS_JSON)
    set(sqlite_is_fit OFF)
    unset(KWHET_SQLITE_HAS_JSON CACHE)
  endif()
endif()

set(missing "")
macro(kwhet_need found what)
  if(NOT ${found})
    string(APPEND missing "\n  ${what}")
  endif()
endmacro()
kwhet_need(OpenCL_FOUND "OpenCL headers and ICD loader (Debian: ocl-icd-opencl-dev)")
kwhet_need(SQLite3_FOUND "SQLite 3.24 or later (libsqlite3-dev)")
kwhet_need(sqlite_is_fit "SQLite with its JSON functions, which ${SQLite3_LIBRARY} lacks")
kwhet_need(lua_is_5_4 "Lua 5.4 headers, and no other version's (liblua5.4-dev); KWHET_LUA_INCLUDE is ${KWHET_LUA_INCLUDE}")
kwhet_need(KWHET_LUA_LIBRARY "Lua 5.4 library (liblua5.4-dev)")
kwhet_need(KWHET_XXHASH_INCLUDE "xxHash header (libxxhash-dev)")
if(KWHET_COMMAND)
  kwhet_need(KWHET_JANSSON_LIBRARY "Jansson 2.13 or later (libjansson-dev)")
  kwhet_need(ZLIB_FOUND "zlib (zlib1g-dev)")
endif()
if(missing)
  message(FATAL_ERROR "Missing, and installed by `./dev build` on Debian and Ubuntu:${missing}")
endif()
