# What the build does in its own way for Windows, with MinGW-w64. posix.cmake defines the same names.

# The first two ask for Windows 10 and a smaller windows.h. GCC takes "printf" to mean msvcrt.dll's formats, even
# for its own built-in functions, but the Universal C Runtime has standard C's.
set(system_definitions _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN _POSIX_C_SOURCE=200809L __USE_MINGW_ANSI_STDIO=0
  $<$<C_COMPILER_ID:GNU>:PRINTF_STYLE=gnu_printf>)
foreach(name printf fprintf sprintf snprintf vsnprintf sscanf)
  add_compile_options(-fno-builtin-${name})
endforeach()
# MinGW-w64 10's plain strtof rounds twice, by way of a double.
list(APPEND system_definitions strtof=__mingw_strtof)
# In MinGW-w64's isnan and its like, this warns of the branch for float, which a double never takes.
list(APPEND warnings -Wno-float-conversion)
# No DLL of the compiler's is needed, and a program's stack is as large as on Linux.
add_link_options(-static LINKER:--stack,8388608)

# A static library could not keep its own Lua, and its other names, from the program's.
set(libraries kwhet)
set(layer_folder ${CMAKE_INSTALL_BINDIR})

# The DLL exports the functions in `file` whose names start with `prefix`, and nothing else.
function(kwhet_export target file prefix)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} code)
  string(REGEX MATCHALL "\n[A-Za-z][^\n(]*[ *]${prefix}[A-Za-z0-9_]+\\(" names "${code}")
  list(TRANSFORM names REPLACE "^.*[ *]([A-Za-z0-9_]+)\\($" "\\1")
  list(JOIN names "\n" names)
  file(CONFIGURE OUTPUT ${target}.def CONTENT "EXPORTS\n${names}\n")
  target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/${target}.def)
endfunction()

function(kwhet_add_libraries)
  add_library(kwhet SHARED)
  kwhet_export(kwhet ${PROJECT_SOURCE_DIR}/runtime/include/kwhet.h kwhet_)
  target_link_libraries(kwhet PUBLIC OpenCL::OpenCL PRIVATE kwhet_core)
endfunction()

function(kwhet_link_layer)
  kwhet_export(kwhet_layer ${PROJECT_SOURCE_DIR}/runtime/layer/entry.c cl)
  target_sources(kwhet_layer PRIVATE base/os/windows/pinned.c)
  add_dependencies(kwhet_layer kwhet_core)
  set_target_properties(kwhet_layer PROPERTIES LINK_DEPENDS "$<TARGET_FILE:kwhet_core>;$<TARGET_FILE:kwhet_base>")
  target_link_libraries(kwhet_layer PRIVATE $<TARGET_FILE:kwhet_core> $<TARGET_FILE:kwhet_base>
    ${KWHET_LUA_LIBRARY} ${system_libraries})
endfunction()
