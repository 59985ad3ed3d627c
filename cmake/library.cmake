# libkwhet, shared and static. Both are made from one object file in which only kwhet_* is global, and
# which holds Lua, so that a host's own Lua, or its own function called text_add, is never confused
# with kwhet's.

kwhet_embed(embedded_files ${PROJECT_SOURCE_DIR} generator/*.lua templates/*.lua templates/*.cl db/presets/*.json)
file(GLOB base_sources CONFIGURE_DEPENDS base/*.c base/os/*.c)
list(FILTER base_sources EXCLUDE REGEX "/base/resources\\.c$")
file(GLOB core_sources CONFIGURE_DEPENDS generator/*.c db/*.c runtime/*.c)
set(system_libraries SQLite::SQLite3 Threads::Threads m)

# Of this, libkwhet takes only the objects that it calls, and so nothing that exits or catches signals.
add_library(kwhet_base STATIC ${base_sources} embedded_files.c)
target_include_directories(kwhet_base PUBLIC .)
target_include_directories(kwhet_base SYSTEM PUBLIC ${KWHET_XXHASH_INCLUDE})
target_compile_definitions(kwhet_base PUBLIC _POSIX_C_SOURCE=200809L PRIVATE _GNU_SOURCE)
target_compile_options(kwhet_base PRIVATE ${warnings} -fno-lto)
target_link_libraries(kwhet_base PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# The command and the tests link this, to reach what is not exported.
add_library(kwhet_core STATIC ${core_sources})
target_include_directories(kwhet_core PUBLIC runtime/include)
target_include_directories(kwhet_core SYSTEM PUBLIC ${KWHET_LUA_INCLUDE})
target_compile_definitions(kwhet_core PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_compile_options(kwhet_core PRIVATE ${warnings} -fno-lto)
target_link_libraries(kwhet_core PUBLIC kwhet_base OpenCL::OpenCL ${KWHET_LUA_LIBRARY} ${system_libraries})

set(private_lua "")
set(shared_lua "")
if(KWHET_LUA_LIBRARY MATCHES "\\.a$")
  # See generator/no_streams.c.
  set(private_lua ${PROJECT_BINARY_DIR}/private_lua.a)
  add_custom_command(OUTPUT ${private_lua}
    COMMAND ${CMAKE_OBJCOPY} --redefine-sym stdin=no_stream_in --redefine-sym stdout=no_stream_out
      --redefine-sym stderr=no_stream_error ${KWHET_LUA_LIBRARY} ${private_lua}
    DEPENDS ${KWHET_LUA_LIBRARY}
    VERBATIM)
else()
  message(WARNING "There is no static Lua, so libkwhet will not work in a program that exports another Lua")
  set(shared_lua ${KWHET_LUA_LIBRARY})
endif()

add_custom_command(OUTPUT kwhet.o
  COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:kwhet_core> --no-whole-archive
    $<TARGET_FILE:kwhet_base> ${private_lua} -o whole.o
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=kwhet_* whole.o kwhet.o
  DEPENDS kwhet_core kwhet_base ${private_lua}
  VERBATIM)
add_custom_target(kwhet_object DEPENDS kwhet.o)

add_library(kwhet SHARED ${PROJECT_BINARY_DIR}/kwhet.o)
add_library(kwhet_static STATIC ${PROJECT_BINARY_DIR}/kwhet.o)
foreach(library kwhet kwhet_static)
  add_library(kwhet::${library} ALIAS ${library})
  add_dependencies(${library} kwhet_object)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME kwhet LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PUBLIC OpenCL::OpenCL PRIVATE ${system_libraries} ${shared_lua})
endforeach()
set_target_properties(kwhet PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
