find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
find_library(KWHET_CMOCKA_LIBRARY cmocka REQUIRED)
find_program(KWHET_OCLGRIND oclgrind REQUIRED)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${KWHET_WERROR}>:-Werror>)

add_library(timing MODULE bench/timing.c)
target_compile_definitions(timing PRIVATE _GNU_SOURCE)
target_link_libraries(timing PRIVATE kwhet)

add_executable(first_result bench/first_result.c)
add_executable(first_result_bare bench/first_result.c)
target_compile_definitions(first_result PRIVATE _GNU_SOURCE)
target_compile_definitions(first_result_bare PRIVATE _GNU_SOURCE BARE)
target_include_directories(first_result_bare PRIVATE ../runtime/include)
target_link_libraries(first_result PRIVATE kwhet)
target_link_libraries(first_result_bare PRIVATE OpenCL::OpenCL)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC kwhet_tuner ${KWHET_CMOCKA_LIBRARY})
target_compile_definitions(test_support PUBLIC _GNU_SOURCE KWHET_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

add_executable(compare_variants rewriter/compare_variants.c)
target_link_libraries(compare_variants PRIVATE test_support)

add_executable(print_default fixtures/print_default.c)
target_link_libraries(print_default PRIVATE test_support)

add_executable(run_axpy fixtures/run_axpy.c)
target_link_libraries(run_axpy PRIVATE kwhet)

add_executable(tuning_host fixtures/tuning_host.c)
target_compile_definitions(tuning_host PRIVATE _GNU_SOURCE)
target_link_libraries(tuning_host PRIVATE kwhet)

add_executable(ordinary fixtures/ordinary.c)
target_compile_definitions(ordinary PRIVATE _GNU_SOURCE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(ordinary PRIVATE OpenCL::OpenCL Threads::Threads)

# A locale with a decimal comma, for the tests of hosts that set one.
add_custom_command(OUTPUT locales/de_DE/LC_NUMERIC
  COMMAND ${CMAKE_COMMAND} -E make_directory locales
  COMMAND localedef -i de_DE -f ISO-8859-1 locales/de_DE)
add_custom_target(test_locale ALL DEPENDS locales/de_DE/LC_NUMERIC)

# With its hook on thread-local storage, the leak check of GCC 13 and older can crash on PoCL's threads.
set(environment
  KWHET_BUILD=${PROJECT_BINARY_DIR}
  KWHET_DB=${CMAKE_CURRENT_BINARY_DIR}/absent.db
  KWHET_PRESETS=off
  TSAN_OPTIONS=ignore_noninstrumented_modules=1:halt_on_error=1
  POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/driver_leaks.txt:print_suppressions=0:intercept_tls_get_addr=0
  ASAN_OPTIONS=handle_segv=0:handle_sigbus=0:handle_sigill=0:use_sigaltstack=0:verify_asan_link_order=0
  PYTHONDONTWRITEBYTECODE=1)

function(kwhet_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endfunction()

# A label says where `./dev test` runs a test:
# - quick: also without --all. Together these take about three minutes on two cores.
# - unsanitized: not under ASan and UBSan, because it spends its time outside kwhet's own code, or a
#   shorter test reaches the same code there.
# - threads: under TSan too.
function(kwhet_label label)
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS ${label})
endfunction()

file(GLOB programs CONFIGURE_DEPENDS unit/test_*.c device/test_*.c kernels/test_*.c)
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  kwhet_test(${name} ${name})
  if(NOT source MATCHES "/kernels/test_[^/]*$")
    kwhet_label(quick ${name})
  endif()
endforeach()

include(device/accounting.cmake)
target_compile_definitions(test_tuning PRIVATE KWHET_BUILT_COMMAND="$<TARGET_FILE:kwhet_command>")
add_dependencies(test_tuning kwhet_command)
kwhet_label(threads test_threads test_tuning)

# With -DKWHET_SANITIZE=fuzzer-no-link and Clang, these are libFuzzer's. Otherwise they replay their corpus.
string(REGEX MATCH fuzzer fuzzing "${KWHET_SANITIZE}")
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/fuzz_*.c)
add_library(fuzz_support OBJECT fuzz/fuzz.c $<$<NOT:$<BOOL:${fuzzing}>>:fuzz/replay.c>)
target_link_libraries(fuzz_support PUBLIC test_support)
add_custom_target(fuzzers)
foreach(source IN LISTS fuzz_targets)
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE fuzz_ fuzz/corpus/ folder ${name})
  file(GLOB corpus CONFIGURE_DEPENDS ${folder}/*)
  add_executable(${name} ${source})
  add_dependencies(fuzzers ${name})
  target_link_libraries(${name} PRIVATE fuzz_support $<$<BOOL:${fuzzing}>:-fsanitize=fuzzer>)
  kwhet_test(${name} ${name} ${corpus})
  kwhet_label(quick ${name})
endforeach()

# Oclgrind exits with 0 whatever it finds, so a test fails on the words of its reports. The last
# test shows that those words do appear for a kernel with a race.
set(oclgrind ${KWHET_OCLGRIND} --data-races --uniform-writes)
set(findings "Invalid (read|write)|data race|divergence|Unaligned|OCLGRIND FATAL")
file(GLOB kernel_tests CONFIGURE_DEPENDS kernels/test_*.c)
foreach(source IN LISTS kernel_tests)
  get_filename_component(name ${source} NAME_WE)
  kwhet_test(${name}_oclgrind ${oclgrind} $<TARGET_FILE:${name}>)
  kwhet_test(${name}_oclgrind_as_cpu ${CMAKE_COMMAND} -E env KWHET_TEST_AS_CPU=1
    ${oclgrind} --build-options "-D__builtin_prefetch(...)=" $<TARGET_FILE:${name}>)
  set_tests_properties(${name}_oclgrind ${name}_oclgrind_as_cpu PROPERTIES FAIL_REGULAR_EXPRESSION "${findings}")
  kwhet_label(unsanitized ${name} ${name}_oclgrind ${name}_oclgrind_as_cpu)
  kwhet_label(quick ${name}_oclgrind ${name}_oclgrind_as_cpu)
endforeach()
# Plans serve offsets in another way where the device is no CPU.
kwhet_test(test_arguments_oclgrind ${oclgrind} $<TARGET_FILE:test_arguments>)
set_tests_properties(test_arguments_oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "${findings}")
kwhet_label("quick;unsanitized" test_arguments_oclgrind)
kwhet_test(test_matrix_units_oclgrind ${oclgrind} --local-mem-size 231424 $<TARGET_FILE:test_matrix_units>)
set_tests_properties(test_matrix_units_oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "${findings}")
kwhet_label(unsanitized test_matrix_units_oclgrind)
kwhet_test(oclgrind_sees_races ${oclgrind} $<TARGET_FILE:run_axpy> ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/racy.lua)
set_tests_properties(oclgrind_sees_races PROPERTIES PASS_REGULAR_EXPRESSION "${findings}")
kwhet_label("quick;unsanitized" oclgrind_sees_races)

file(GLOB scripts CONFIGURE_DEPENDS command/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  kwhet_test(${name} ${Python3_EXECUTABLE} ${script} -v)
endforeach()

kwhet_label(quick test_rewriter test_formats test_identity test_released test_replay test_report test_run test_tune test_usage)
kwhet_label(unsanitized test_builtins test_install test_python test_real_calls test_released test_survival
  test_resume test_trouble test_tutorial test_plain test_random_kernels test_gpu_passes test_rewritten_images test_spills
  test_faults test_own_kernels test_programs test_in_app test_rewriter)
kwhet_label(threads test_in_app)
if(KWHET_SANITIZE STREQUAL thread)
  # The layer's other cases have only one thread.
  kwhet_test(test_layer_threads ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/command/test_layer.py -v
    -k every_assumption -k every_queue)
  set_tests_properties(test_layer_threads PROPERTIES RESOURCE_LOCK tuner LABELS threads)
endif()
# Tuners on one device share its lock, so running two at once only makes both wait.
set_tests_properties(test_builtins test_dispatch test_fleet test_tune test_faults test_survival test_resume test_trouble test_verification
  test_real_calls test_types test_plain test_programs test_layer test_in_app test_tuning
  PROPERTIES RESOURCE_LOCK tuner COST 100)
