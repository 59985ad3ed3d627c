# The OpenCL layer. It holds all of the library, exports only what a loader looks for, and links no
# loader; see runtime/layer/follow/driver.h. A driver may call back into it late, so it is never unloaded.

file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS runtime/layer/*.c)
add_library(kwhet_layer MODULE ${layer_sources})
add_dependencies(kwhet_layer kwhet_object)
set_target_properties(kwhet_layer PROPERTIES OUTPUT_NAME kwhet-layer C_VISIBILITY_PRESET hidden
  LINK_DEPENDS ${PROJECT_BINARY_DIR}/kwhet.o)
target_include_directories(kwhet_layer PRIVATE . runtime/include)
target_include_directories(kwhet_layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(kwhet_layer PRIVATE _POSIX_C_SOURCE=200809L CL_TARGET_OPENCL_VERSION=300
  CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_compile_options(kwhet_layer PRIVATE ${warnings})
target_link_options(kwhet_layer PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete
  LINKER:--undefined=no_stream_in)
if(NOT KWHET_SANITIZE)
  target_link_options(kwhet_layer PRIVATE LINKER:-z,defs)
endif()
target_link_libraries(kwhet_layer PRIVATE $<TARGET_FILE:kwhet_core> $<TARGET_FILE:kwhet_base>
  ${private_lua} ${shared_lua} ${system_libraries} ${CMAKE_DL_LIBS})
