# libkwhet. How it is linked, and how it keeps all but kwhet_* to itself, is up to posix.cmake or windows.cmake.

kwhet_embed(embedded_files ${PROJECT_SOURCE_DIR} generator/*.lua templates/*.lua templates/*.cl db/presets/*.json)
file(GLOB base_sources CONFIGURE_DEPENDS base/*.c base/os/*.c base/os/${system}/*.c)
list(FILTER base_sources EXCLUDE REGEX "/base/(resources|os/windows/pinned)\\.c$")
file(GLOB core_sources CONFIGURE_DEPENDS generator/*.c db/*.c runtime/*.c)
set(system_libraries SQLite::SQLite3 Threads::Threads m)

# Of this, libkwhet takes only the objects that it calls, and so nothing that exits or catches signals.
add_library(kwhet_base STATIC ${base_sources} embedded_files.c)
target_include_directories(kwhet_base PUBLIC .)
target_include_directories(kwhet_base SYSTEM PUBLIC ${KWHET_XXHASH_INCLUDE})
target_compile_definitions(kwhet_base PUBLIC ${system_definitions} PRIVATE _GNU_SOURCE)
target_compile_options(kwhet_base PRIVATE ${warnings} -fno-lto)
target_link_libraries(kwhet_base PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# The command and the tests link this, to reach what is not exported.
add_library(kwhet_core STATIC ${core_sources})
target_include_directories(kwhet_core PUBLIC runtime/include)
target_include_directories(kwhet_core SYSTEM PUBLIC ${KWHET_LUA_INCLUDE})
target_compile_definitions(kwhet_core PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_compile_options(kwhet_core PRIVATE ${warnings} -fno-lto)
target_link_libraries(kwhet_core PUBLIC kwhet_base OpenCL::OpenCL ${KWHET_LUA_LIBRARY} ${system_libraries})

kwhet_add_libraries()
foreach(library IN LISTS libraries)
  add_library(kwhet::${library} ALIAS ${library})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME kwhet LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
set_target_properties(kwhet PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
