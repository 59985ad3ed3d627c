# What the build does in its own way on Linux. windows.cmake defines the same names.
set(system_definitions _POSIX_C_SOURCE=200809L)
set(libraries kwhet kwhet_static)
set(layer_folder ${CMAKE_INSTALL_LIBDIR}/kwhet)

# Both libraries are made from one object file in which only kwhet_* is global, and which holds Lua, so
# that a host's own Lua, or its own function called text_add, is never confused with kwhet's.
macro(kwhet_add_libraries)
  set(private_lua "")
  set(shared_lua "")
  if(KWHET_LUA_LIBRARY MATCHES "[.]a$")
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
  foreach(library IN LISTS libraries)
    add_dependencies(${library} kwhet_object)
    target_link_libraries(${library} PUBLIC OpenCL::OpenCL PRIVATE ${system_libraries} ${shared_lua})
  endforeach()
endmacro()

function(kwhet_link_layer)
  add_dependencies(kwhet_layer kwhet_object)
  set_target_properties(kwhet_layer PROPERTIES LINK_DEPENDS ${PROJECT_BINARY_DIR}/kwhet.o)
  target_link_options(kwhet_layer PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete
    LINKER:--undefined=no_stream_in)
  if(NOT KWHET_SANITIZE)
    target_link_options(kwhet_layer PRIVATE LINKER:-z,defs)
  endif()
  target_link_libraries(kwhet_layer PRIVATE $<TARGET_FILE:kwhet_core> $<TARGET_FILE:kwhet_base>
    ${private_lua} ${shared_lua} ${system_libraries} ${CMAKE_DL_LIBS})
endfunction()
