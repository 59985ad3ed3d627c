#include "runtime/layer/record/transfers.h"

#include "runtime/layer/record/timings.h"

// `made` is NULL if the command failed. `wanted` is where the program takes its event, if it does.
static void watch(cl_command_queue queue, cl_bool blocks, cl_event made, cl_event *wanted) {
  if (made && wanted) {
    *wanted = made;
    below.clRetainEvent(made);
  }
  if (made) timings_watch(&(timed_command){.queue = queue, .event = made});
  if (blocks) timings_collect();
}

#define UNPACK(...) __VA_ARGS__
#define TRANSFER(name, blocks, parameters, ...)                                       \
  static cl_int CL_API_CALL time_##name(cl_command_queue queue, UNPACK parameters,    \
                                        EVENT_PARAMETERS) {                           \
    cl_event made = NULL;                                                             \
    const cl_int code = below.name(queue, __VA_ARGS__, wait_count, wait_list, &made); \
    watch(queue, blocks, code == CL_SUCCESS ? made : NULL, event);                    \
    return code;                                                                      \
  }
#define BUFFER_TRANSFER(name, host_type)                                                        \
  TRANSFER(name, blocks,                                                                        \
           (cl_mem buffer, cl_bool blocks, size_t offset, size_t size, host_type host), buffer, \
           blocks, offset, size, host)
#define RECTANGLE_TRANSFER(name, host_type)                                                     \
  TRANSFER(name, blocks,                                                                        \
           (cl_mem buffer, cl_bool blocks, const size_t *origin, const size_t *host_origin,     \
            const size_t *region, size_t row, size_t slice, size_t host_row, size_t host_slice, \
            host_type host),                                                                    \
           buffer, blocks, origin, host_origin, region, row, slice, host_row, host_slice, host)
#define IMAGE_TRANSFER(name, host_type)                                                           \
  TRANSFER(name, blocks,                                                                          \
           (cl_mem image, cl_bool blocks, const size_t *origin, const size_t *region, size_t row, \
            size_t slice, host_type host),                                                        \
           image, blocks, origin, region, row, slice, host)

BUFFER_TRANSFER(clEnqueueReadBuffer, void *)
BUFFER_TRANSFER(clEnqueueWriteBuffer, const void *)
RECTANGLE_TRANSFER(clEnqueueReadBufferRect, void *)
RECTANGLE_TRANSFER(clEnqueueWriteBufferRect, const void *)
IMAGE_TRANSFER(clEnqueueReadImage, void *)
IMAGE_TRANSFER(clEnqueueWriteImage, const void *)
TRANSFER(clEnqueueCopyBuffer, CL_FALSE,
         (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size), from, to,
         from_offset, to_offset, size)
TRANSFER(clEnqueueCopyImage, CL_FALSE,
         (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin,
          const size_t *region),
         from, to, from_origin, to_origin, region)
TRANSFER(clEnqueueCopyImageToBuffer, CL_FALSE,
         (cl_mem from, cl_mem to, const size_t *origin, const size_t *region, size_t offset), from,
         to, origin, region, offset)
TRANSFER(clEnqueueCopyBufferToImage, CL_FALSE,
         (cl_mem from, cl_mem to, size_t offset, const size_t *origin, const size_t *region), from,
         to, offset, origin, region)
TRANSFER(clEnqueueUnmapMemObject, CL_FALSE, (cl_mem object, void *host), object, host)

static void *CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                    cl_map_flags flags, size_t offset, size_t size,
                                    EVENT_PARAMETERS, cl_int *code) {
  cl_event made = NULL;
  void *host = below.clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, wait_count,
                                        wait_list, &made, code);
  watch(queue, blocks, host ? made : NULL, event);
  return host;
}

static void *CL_API_CALL map_image(cl_command_queue queue, cl_mem image, cl_bool blocks,
                                   cl_map_flags flags, const size_t *origin, const size_t *region,
                                   size_t *row, size_t *slice, EVENT_PARAMETERS, cl_int *code) {
  cl_event made = NULL;
  void *host = below.clEnqueueMapImage(queue, image, blocks, flags, origin, region, row, slice,
                                       wait_count, wait_list, &made, code);
  watch(queue, blocks, host ? made : NULL, event);
  return host;
}

void transfers_install(cl_icd_dispatch *table) {
  table->clEnqueueReadBuffer = time_clEnqueueReadBuffer;
  table->clEnqueueWriteBuffer = time_clEnqueueWriteBuffer;
  table->clEnqueueReadBufferRect = time_clEnqueueReadBufferRect;
  table->clEnqueueWriteBufferRect = time_clEnqueueWriteBufferRect;
  table->clEnqueueReadImage = time_clEnqueueReadImage;
  table->clEnqueueWriteImage = time_clEnqueueWriteImage;
  table->clEnqueueCopyBuffer = time_clEnqueueCopyBuffer;
  table->clEnqueueCopyImage = time_clEnqueueCopyImage;
  table->clEnqueueCopyImageToBuffer = time_clEnqueueCopyImageToBuffer;
  table->clEnqueueCopyBufferToImage = time_clEnqueueCopyBufferToImage;
  table->clEnqueueUnmapMemObject = time_clEnqueueUnmapMemObject;
  table->clEnqueueMapBuffer = map_buffer;
  table->clEnqueueMapImage = map_image;
}
