#include "runtime/layer/record/objects.h"

#include "base/os/clock.h"
#include "runtime/layer/follow/handles.h"
#include "runtime/layer/record/timings.h"
#include "runtime/opencl.h"

static handle_map memory_objects = HANDLE_MAP_EMPTY, samplers = HANDLE_MAP_EMPTY;

// A kernel may still be given a buffer that only a sub-buffer or a command keeps alive.
static void CL_CALLBACK forget(cl_mem object, void *unused) {
  (void)unused;
  handles_release(&memory_objects, object);
}

static cl_mem follow(cl_mem object, cl_mem_flags flags, double start) {
  if (flags & CL_MEM_COPY_HOST_PTR) timings_add_transfer(os_seconds() - start);
  if (object && !below.clSetMemObjectDestructorCallback(object, forget, NULL))
    handles_add(&memory_objects, object, object);
  return object;
}

#define CREATOR(name, parameters, ...)                    \
  static cl_mem CL_API_CALL follow_##name parameters {    \
    const double start = os_seconds();                    \
    return follow(below.name(__VA_ARGS__), flags, start); \
  }

CREATOR(clCreateBuffer,
        (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code), context,
        flags, size, host, code)
CREATOR(clCreateBufferWithProperties,
        (cl_context context, const cl_mem_properties *properties, cl_mem_flags flags, size_t size,
         void *host, cl_int *code),
        context, properties, flags, size, host, code)
CREATOR(clCreateSubBuffer,
        (cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
         cl_int *code),
        buffer, flags, type, region, code)
CREATOR(clCreateImage,
        (cl_context context, cl_mem_flags flags, const cl_image_format *format,
         const cl_image_desc *description, void *host, cl_int *code),
        context, flags, format, description, host, code)
CREATOR(clCreateImageWithProperties,
        (cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
         const cl_image_format *format, const cl_image_desc *description, void *host, cl_int *code),
        context, properties, flags, format, description, host, code)
CREATOR(clCreateImage2D,
        (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
         size_t height, size_t pitch, void *host, cl_int *code),
        context, flags, format, width, height, pitch, host, code)
CREATOR(clCreateImage3D,
        (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
         size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host,
         cl_int *code),
        context, flags, format, width, height, depth, row_pitch, slice_pitch, host, code)

static cl_sampler follow_sampler(cl_sampler sampler) {
  if (sampler) handles_add(&samplers, sampler, sampler);
  return sampler;
}

static cl_sampler CL_API_CALL create_sampler(cl_context context, cl_bool is_normalized,
                                             cl_addressing_mode addressing, cl_filter_mode filter,
                                             cl_int *code) {
  return follow_sampler(below.clCreateSampler(context, is_normalized, addressing, filter, code));
}

static cl_sampler CL_API_CALL create_sampler_with(cl_context context,
                                                  const cl_sampler_properties *properties,
                                                  cl_int *code) {
  return follow_sampler(below.clCreateSamplerWithProperties(context, properties, code));
}

static cl_int CL_API_CALL retain_sampler(cl_sampler sampler) {
  handles_retain(&samplers, sampler);
  return below.clRetainSampler(sampler);
}

static cl_int CL_API_CALL release_sampler(cl_sampler sampler) {
  handles_release(&samplers, sampler);
  return below.clReleaseSampler(sampler);
}

void objects_install(cl_icd_dispatch *table) {
  table->clCreateBuffer = follow_clCreateBuffer;
  table->clCreateBufferWithProperties = follow_clCreateBufferWithProperties;
  table->clCreateSubBuffer = follow_clCreateSubBuffer;
  table->clCreateImage = follow_clCreateImage;
  table->clCreateImageWithProperties = follow_clCreateImageWithProperties;
  table->clCreateImage2D = follow_clCreateImage2D;
  table->clCreateImage3D = follow_clCreateImage3D;
  table->clCreateSampler = create_sampler;
  table->clCreateSamplerWithProperties = create_sampler_with;
  table->clRetainSampler = retain_sampler;
  table->clReleaseSampler = release_sampler;
}

static uint64_t sampler_fact(cl_sampler sampler, cl_sampler_info what) {
  cl_uint value = 0;
  below.clGetSamplerInfo(sampler, what, sizeof value, &value, NULL);
  return value;
}

static uint64_t image_size(cl_mem image, cl_image_info what) {
  size_t value = 0;
  below.clGetImageInfo(image, what, sizeof value, &value, NULL);
  return value ? value : 1;
}

static void describe_image(cl_mem image, cl_mem_object_type type, capture_argument *a) {
  cl_image_format format = {0};
  below.clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
  a->kind = CAPTURED_IMAGE;
  a->image_type = type;
  a->order = format.image_channel_order;
  a->channel_type = format.image_channel_data_type;
  a->extents[0] = image_size(image, CL_IMAGE_WIDTH);
  a->extents[1] = image_size(image, CL_IMAGE_HEIGHT);
  a->extents[2] = image_size(image, CL_IMAGE_DEPTH);
  a->bytes =
      image_size(image, CL_IMAGE_ELEMENT_SIZE) * a->extents[0] * a->extents[1] * a->extents[2];
}

// The bytes of a buffer, or of the program's own memory, that an argument lies in.
typedef struct {
  const void *root;
  size_t from, to;
} span;

static const char host_memory;

// An image that was made from a buffer is taken to use all of it.
static span describe_memory(cl_mem object, capture_argument *a) {
  cl_mem_object_type type = 0;
  size_t size = 0, unused = 0;
  span s = {0};
  below.clGetMemObjectInfo(object, CL_MEM_TYPE, sizeof type, &type, NULL);
  cl_mem storage = type == CL_MEM_OBJECT_BUFFER ? object : opencl_root_of(object, &unused);
  below.clGetMemObjectInfo(storage, CL_MEM_SIZE, sizeof size, &size, NULL);
  s.root = opencl_root_of(storage, &s.from);
  if (host_address_of(storage)) s = (span){&host_memory, host_address_of(storage), 0};
  s.to = s.from + size;
  a->kind = CAPTURED_BUFFER;
  a->bytes = size;
  if (type != CL_MEM_OBJECT_BUFFER) describe_image(object, type, a);
  return s;
}

static void relate(const layer_kernel *kernel, const span *spans, size_t i, capture_argument *all) {
  for (size_t j = 0; j < i && all[i].same_as == i; j++) {
    if (spans[j].root != spans[i].root) continue;
    if (argument_handle(&kernel->arguments[j]) == argument_handle(&kernel->arguments[i])) {
      all[i].same_as = j;
    } else if (spans[i].from < spans[j].to && spans[j].from < spans[i].to) {
      all[i].overlapping |= (uint64_t)1 << j;
    }
  }
}

void objects_describe(const layer_kernel *kernel, capture_argument *out) {
  span spans[GEN_MOST_ARGS] = {0};
  for (size_t i = 0; i < kernel->argument_count; i++) {
    const kernel_argument *given = &kernel->arguments[i];
    void *handle = argument_handle(given);
    capture_argument *a = &out[i];
    *a = (capture_argument){
        .kind = given->state == ARGUMENT_VALUE ? CAPTURED_VALUE : CAPTURED_NOTHING,
        .bytes = given->size,
        .same_as = i};
    if (handle && handles_find(&memory_objects, handle)) {
      spans[i] = describe_memory(handle, a);
      relate(kernel, spans, i, out);
    } else if (handle && handles_find(&samplers, handle)) {
      a->kind = CAPTURED_SAMPLER;
      a->is_normalized = sampler_fact(handle, CL_SAMPLER_NORMALIZED_COORDS);
      a->addressing = sampler_fact(handle, CL_SAMPLER_ADDRESSING_MODE);
      a->filter = sampler_fact(handle, CL_SAMPLER_FILTER_MODE);
    }
  }
}
