#include "runtime/images.h"

static cl_channel_type channel_type_of(const element_type *lane, bool is_normalized) {
  const bool is_signed = lane->kind == ELEMENT_SIGNED;
  // OpenCL numbers each family from 8 bits up.
  const cl_channel_type wider = (cl_channel_type)(lane->size / 2);
  if (lane->kind == ELEMENT_FLOAT) return lane->size == 4 ? CL_FLOAT : CL_HALF_FLOAT;
  if (is_normalized) return (is_signed ? CL_SNORM_INT8 : CL_UNORM_INT8) + wider;
  return (is_signed ? CL_SIGNED_INT8 : CL_UNSIGNED_INT8) + wider;
}

cl_image_format image_format_of(const gen_arg *arg) {
  const element_part pixel = element_part_at(arg->type, 0);
  const cl_channel_order order = arg->image.is_bgra ? CL_BGRA
                                 : pixel.lanes == 4 ? CL_RGBA
                                 : pixel.lanes == 2 ? CL_RG
                                                    : CL_R;
  return (cl_image_format){order, channel_type_of(pixel.type, arg->image.is_normalized)};
}

static cl_mem_object_type object_type_of(const gen_arg *arg) {
  return arg->image.rank == 2 ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
}

kw_status image_create(cl_context context, const gen_arg *arg, void *memory, size_t row_pitch,
                       size_t slice_pitch, cl_mem *out) {
  const cl_image_format format = image_format_of(arg);
  const cl_image_desc description = {.image_type = object_type_of(arg),
                                     .image_width = arg->image.extents[0],
                                     .image_height = arg->image.extents[1],
                                     .image_depth = arg->image.extents[2],
                                     .image_row_pitch = row_pitch,
                                     .image_slice_pitch = arg->image.rank == 3 ? slice_pitch : 0};
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (memory ? CL_MEM_USE_HOST_PTR : 0);
  cl_int code;
  *out = clCreateImage(context, flags, &format, &description, memory, &code);
  if (code == CL_SUCCESS) return KW_OK;
  return FAIL(code == CL_IMAGE_FORMAT_NOT_SUPPORTED ? KW_UNSUPPORTED : KW_OPENCL,
              "the device cannot make the image '%s' of %s: %s", arg->name, arg->type->name,
              opencl_error_name(code));
}

kw_status image_check(const gen_arg *arg, cl_mem image) {
  static const cl_image_info sides[] = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH};
  static const char *const names[] = {"width", "height", "depth"};
  const cl_image_format wanted = image_format_of(arg);
  cl_image_format format = {0};
  cl_mem_object_type type = 0;
  clGetMemObjectInfo(image, CL_MEM_TYPE, sizeof type, &type, NULL);
  if (type != object_type_of(arg))
    return FAIL(KW_INVALID, "'%s' must be an image of %zu dimensions", arg->name, arg->image.rank);
  clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
  if (format.image_channel_order != wanted.image_channel_order ||
      format.image_channel_data_type != wanted.image_channel_data_type) {
    return FAIL(KW_INVALID, "the image '%s' must have pixels of %s%s%s, but has another format",
                arg->name, arg->image.is_normalized ? "normalized " : "", arg->type->name,
                arg->image.is_bgra ? " in bgra order" : "");
  }
  cl_mem_flags flags = 0;
  clGetMemObjectInfo(image, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
  const bool is_written = gen_arg_is_written(arg);
  if (flags & (is_written ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY)) {
    return FAIL(KW_INVALID, "the image '%s' is %s, but was made %s-only", arg->name,
                is_written ? "written" : "read", is_written ? "read" : "write");
  }
  for (size_t i = 0; i < arg->image.rank && i < COUNT_OF(sides); i++) {
    size_t side = 0;
    clGetImageInfo(image, sides[i], sizeof side, &side, NULL);
    if (side == arg->image.extents[i]) continue;
    return FAIL(KW_INVALID, "the image '%s' must have a %s of %zu, but has %zu", arg->name,
                names[i], arg->image.extents[i], side);
  }
  return KW_OK;
}

static cl_addressing_mode addressing_of(const gen_sampler *s) {
  return CL_ADDRESS_NONE + (cl_addressing_mode)s->addressing;
}

static cl_filter_mode filter_of(const gen_sampler *s) {
  return s->is_linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
}

kw_status sampler_create(cl_context context, const gen_arg *arg, cl_sampler *out) {
  const gen_sampler *s = &arg->sampler;
  cl_int code;
  *out = clCreateSampler(context, s->is_normalized, addressing_of(s), filter_of(s), &code);
  return opencl_check(code, "creating a sampler");
}

void sampler_properties(const gen_arg *arg, cl_uint out[3]) {
  out[0] = arg->sampler.is_normalized;
  out[1] = addressing_of(&arg->sampler);
  out[2] = filter_of(&arg->sampler);
}

kw_status sampler_check(const gen_arg *arg, cl_sampler sampler) {
  static const cl_sampler_info queries[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                            CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE};
  static const char *const names[] = {"normalized", "address", "filter"};
  cl_uint wanted[COUNT_OF(queries)];
  sampler_properties(arg, wanted);
  for (size_t i = 0; i < COUNT_OF(queries); i++) {
    cl_uint value;
    if (!sampler || clGetSamplerInfo(sampler, queries[i], sizeof value, &value, NULL))
      return FAIL(KW_INVALID, "'%s' is not a valid cl_sampler", arg->name);
    if (value == wanted[i]) continue;
    return FAIL(KW_INVALID, "the sampler '%s' differs from the template's in `%s`", arg->name,
                names[i]);
  }
  return KW_OK;
}
