# Sends test_resources' allocations through accounting.c.
set(wrapped malloc calloc realloc strdup free clCreateBuffer clCreateKernel clCreateProgramWithSource
  clCreateProgramWithBinary clEnqueueNDRangeKernel)
foreach(kind Context CommandQueue MemObject Program Kernel Event)
  list(APPEND wrapped clRetain${kind} clRelease${kind})
endforeach()
list(TRANSFORM wrapped PREPEND -Wl,--wrap=)
target_sources(test_resources PRIVATE ${CMAKE_CURRENT_LIST_DIR}/accounting.c)
target_link_options(test_resources PRIVATE ${wrapped})
