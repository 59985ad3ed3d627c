# The tests of a cross-build for Windows, which run under Wine. `./dev windows --test` prepares that.
# Those labelled `short` are part of `./dev test --all`.
find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
find_library(KWHET_CMOCKA_LIBRARY cmocka REQUIRED)
get_filename_component(tests .. ABSOLUTE)

# The tests' own code compiles in half the time without optimisation.
add_compile_options(-O0 -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${KWHET_WERROR}>:-Werror>)
add_custom_target(windows_tests)

# Wine's drive Z is this machine's root.
file(GLOB support_sources CONFIGURE_DEPENDS ${tests}/support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC kwhet_tuner ${KWHET_CMOCKA_LIBRARY})
target_compile_definitions(test_support PUBLIC KWHET_FIXTURES="Z:${tests}/fixtures")

function(kwhet_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
    ENVIRONMENT "KWHET_DB=Z:${CMAKE_CURRENT_BINARY_DIR}/absent.db;KWHET_PRESETS=off;PYTHONDONTWRITEBYTECODE=1")
endfunction()

file(GLOB programs CONFIGURE_DEPENDS ${tests}/unit/test_*.c ${tests}/device/test_*.c test_*.c)
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  add_dependencies(windows_tests ${name})
  target_link_libraries(${name} PRIVATE test_support)
  kwhet_test(${name} wine $<TARGET_FILE:${name}>)
endforeach()
include(${tests}/device/accounting.cmake)
target_compile_definitions(test_tuning PRIVATE KWHET_BUILT_COMMAND="Z:$<TARGET_FILE:kwhet_command>")
set_tests_properties(test_tuning PROPERTIES RESOURCE_LOCK tuner)
# Debian built this library for msvcrt.dll, which has another name for setjmp.
target_link_libraries(test_threads PRIVATE pthread)
target_link_options(test_threads PRIVATE LINKER:--defsym=_setjmp=__intrinsic_setjmpex)
# PoCL runs outside Wine, and so does not see the variables that a test sets.
set_property(TEST test_launching APPEND PROPERTY ENVIRONMENT "POCL_DEVICES=pthread pthread")

# These are cheap, and reach most of what differs on Windows.
set_tests_properties(test_os test_db test_databases test_launching test_threads test_source test_tables
  PROPERTIES LABELS short)

add_executable(own_loader own_loader.c)
add_dependencies(windows_tests own_loader)
target_link_libraries(own_loader PRIVATE kwhet_base OpenCL::OpenCL)

# Each case of the script is a test. Tuners share the device's lock, so they run one at a time.
foreach(case Short Long)
  kwhet_test(test_package_${case} ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_package.py -v ${case})
  set_property(TEST test_package_${case} APPEND PROPERTY ENVIRONMENT PYTHONPATH=${tests}/command)
  set_tests_properties(test_package_${case} PROPERTIES RESOURCE_LOCK tuner COST 100)
endforeach()
set_tests_properties(test_package_Short PROPERTIES LABELS short)
