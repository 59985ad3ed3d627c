# The OpenCL layer. It holds all of the library, exports only what a loader looks for, and links no
# loader; see runtime/layer/follow/driver.h. A driver may call back into it late, so it is never unloaded.

file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS runtime/layer/*.c)
add_library(kwhet_layer MODULE ${layer_sources})
set_target_properties(kwhet_layer PROPERTIES OUTPUT_NAME kwhet-layer C_VISIBILITY_PRESET hidden)
target_include_directories(kwhet_layer PRIVATE . runtime/include)
target_include_directories(kwhet_layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(kwhet_layer PRIVATE ${system_definitions} CL_TARGET_OPENCL_VERSION=300
  CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_compile_options(kwhet_layer PRIVATE ${warnings})
kwhet_link_layer()
