#include "runtime/arguments.h"

#include "runtime/blocks.h"
#include "runtime/images.h"
#include "runtime/opencl.h"

// The bytes of a root buffer that an array occupies.
typedef struct {
  cl_mem root;
  block bytes;
} span;

static kw_status refuse_count(const gen_problem *problem, size_t count) {
  text names = {0};
  for (size_t i = 0; i < problem->arg_count; i++) {
    text_printf(&names, "%s%s", i ? ", " : "", problem->args[i].name);
  }
  error_set("expected %zu arguments (%s), but got %zu", problem->arg_count, text_string(&names),
            count);
  text_free(&names);
  return KW_INVALID;
}

static kw_status check_scalar(const gen_arg *wanted, const kwhet_arg *given) {
  if (!given->value) return FAIL(KW_INVALID, "the scalar '%s' has a NULL address", wanted->name);
  if (given->size != wanted->bytes) {
    return FAIL(KW_INVALID, "the scalar '%s' is %s, of %zu bytes, but has %zu", wanted->name,
                wanted->type->name, wanted->bytes, given->size);
  }
  if (wanted->type->kind != ELEMENT_SAMPLER) return KW_OK;
  return sampler_check(wanted, *(const cl_sampler *)given->value);
}

// An image that was made from a buffer is taken to use all of it.
static kw_status check_image(const gen_arg *wanted, cl_mem image, span *out) {
  TRY(image_check(wanted, image));
  size_t unused = 0, origin = 0, size = 1;
  cl_mem storage = opencl_root_of(image, &unused);
  clGetMemObjectInfo(storage, CL_MEM_SIZE, sizeof size, &size, NULL);
  out->root = opencl_root_of(storage, &origin);
  out->bytes = (block){origin, origin + size, size, size};
  return KW_OK;
}

static kw_status refuse_size(const gen_arg *wanted, size_t offset, size_t size) {
  if (!offset && wanted->span == wanted->bytes) {
    return FAIL(KW_INVALID, "the array '%s' needs %zu bytes (%zu of %s), but its buffer has %zu",
                wanted->name, wanted->bytes, wanted->count, wanted->type->name, size);
  }
  return FAIL(KW_INVALID,
              "the array '%s' does not fit its buffer, which holds %zu of %s: it starts at %zu, and"
              " spans %zu%s",
              wanted->name, size / wanted->type->size, wanted->type->name, offset,
              wanted->span / wanted->type->size,
              wanted->span > wanted->bytes ? " with its leading dimension" : "");
}

static kw_status check_array(const gen_arg *wanted, const kwhet_arg *given, size_t offset,
                             span *out) {
  if (given->size != sizeof(cl_mem)) {
    return FAIL(KW_INVALID, "the array '%s' must be a cl_mem, of %zu bytes, but has %zu",
                wanted->name, sizeof(cl_mem), given->size);
  }
  if (wanted->bytes == 0) return KW_OK;
  cl_mem buffer = given->value ? *(const cl_mem *)given->value : NULL;
  if (!buffer) return FAIL(KW_INVALID, "the array '%s' is NULL, but is not empty", wanted->name);
  size_t size = 0;
  if (clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL) != CL_SUCCESS) {
    return FAIL(KW_INVALID, "the array '%s' is not a valid cl_mem", wanted->name);
  }
  if (wanted->image.rank) return check_image(wanted, buffer, out);
  const size_t each = wanted->type->size;
  if (size < wanted->span || (offset && offset > (size - wanted->span) / each))
    return refuse_size(wanted, offset, size);
  size_t from = offset * each;
  out->root = opencl_root_of(buffer, &from);
  out->bytes = (block){from, from + wanted->span, wanted->row_length * each, wanted->pitch * each};
  return KW_OK;
}

static bool overlap(const span *a, const span *b) {
  return a->root == b->root && a->root && blocks_overlap(&a->bytes, &b->bytes);
}

kw_status arguments_check(const gen_problem *problem, size_t count, const kwhet_arg *args,
                          const size_t *offsets) {
  if (count != problem->arg_count || !args) return refuse_count(problem, args ? count : 0);
  span spans[GEN_MOST_ARGS];
  for (size_t i = 0; i < count; i++) {
    const gen_arg *arg = &problem->args[i];
    const size_t offset = offsets ? offsets[i] : 0;
    if (offset && (arg->role == GEN_SCALAR || arg->image.rank)) {
      return FAIL(KW_INVALID, "'%s' is %s, so its offset must be 0, but is %zu", arg->name,
                  arg->image.rank ? "an image" : "a scalar", offset);
    }
    spans[i].root = NULL;
    TRY(arg->role == GEN_SCALAR ? check_scalar(arg, &args[i])
                                : check_array(arg, &args[i], offset, &spans[i]));
    for (size_t j = 0; j < i; j++) {
      const gen_arg *other = &problem->args[j];
      if ((gen_arg_is_written(arg) || gen_arg_is_written(other)) && overlap(&spans[i], &spans[j])) {
        return FAIL(KW_INVALID, "the arrays '%s' and '%s' overlap, and '%s' is written",
                    other->name, arg->name, gen_arg_is_written(arg) ? arg->name : other->name);
      }
    }
  }
  return KW_OK;
}

size_t arguments_alignment(const gen_problem *problem, const gen_variant *variant,
                           const device_info *device) {
  const size_t least = variant->takes_offsets ? 1 : device->sub_buffer_alignment;
  return problem->alignment > least ? problem->alignment : least;
}

size_t arguments_first_unaligned(const gen_problem *problem, const size_t *offsets, size_t bytes) {
  size_t i = 0;
  while (i < problem->arg_count &&
         (!problem->args[i].bytes || offsets[i] * problem->args[i].type->size % bytes == 0))
    i++;
  return i;
}

kw_status sub_buffers_create(const gen_problem *problem, const kwhet_arg *args,
                             const size_t *offsets, size_t alignment, sub_buffers *out) {
  *out = (sub_buffers){0};
  const size_t unaligned = arguments_first_unaligned(problem, offsets, alignment);
  if (unaligned < problem->arg_count) {
    return FAIL(
        KW_UNSUPPORTED,
        "the offset of '%s' must be a multiple of %zu bytes on this device, but is %zu, since"
        " the template does not say `offsets = true`",
        problem->args[unaligned].name, alignment,
        offsets[unaligned] * problem->args[unaligned].type->size);
  }
  for (size_t i = 0; i < problem->arg_count; i++) {
    const gen_arg *arg = &problem->args[i];
    out->args[i] = args[i];
    if (!offsets[i] || !arg->bytes) continue;
    cl_buffer_region region = {offsets[i] * arg->type->size, arg->span};
    cl_mem root = opencl_root_of(*(const cl_mem *)args[i].value, &region.origin);
    cl_int code;
    out->made[i] = clCreateSubBuffer(root, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    out->args[i].value = &out->made[i];
    if (code == CL_SUCCESS) continue;
    return FAIL(KW_OPENCL, "making a sub-buffer for '%s' failed: %s", arg->name,
                opencl_error_name(code));
  }
  return KW_OK;
}

void sub_buffers_release(sub_buffers *s) {
  for (size_t i = 0; i < COUNT_OF(s->made); i++) {
    if (s->made[i]) clReleaseMemObject(s->made[i]);
  }
}
