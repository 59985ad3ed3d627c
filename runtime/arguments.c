#include "runtime/arguments.h"

#include "runtime/opencl.h"

// The bytes of a root buffer that an array occupies.
typedef struct {
  cl_mem root;
  size_t from, to;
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
  if (given->size == wanted->bytes) return KW_OK;
  return FAIL(KW_INVALID, "the scalar '%s' is %s, of %zu bytes, but has %zu", wanted->name,
              wanted->type->name, wanted->bytes, given->size);
}

static kw_status check_array(const gen_arg *wanted, const kwhet_arg *given, span *out) {
  if (given->size != sizeof(cl_mem)) {
    return FAIL(KW_INVALID, "the array '%s' must be a cl_mem, of %zu bytes, but has %zu",
                wanted->name, sizeof(cl_mem), given->size);
  }
  if (wanted->bytes == 0) return KW_OK;
  cl_mem buffer = given->value ? *(const cl_mem *)given->value : NULL, parent = NULL;
  if (!buffer) return FAIL(KW_INVALID, "the array '%s' is NULL, but is not empty", wanted->name);
  size_t size = 0, offset = 0;
  if (clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL) != CL_SUCCESS) {
    return FAIL(KW_INVALID, "the array '%s' is not a valid cl_mem", wanted->name);
  }
  if (size < wanted->bytes) {
    return FAIL(KW_INVALID, "the array '%s' needs %zu bytes (%zu of %s), but its buffer has %zu",
                wanted->name, wanted->bytes, wanted->count, wanted->type->name, size);
  }
  clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), (void *)&parent, NULL);
  if (parent) clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof offset, &offset, NULL);
  *out = (span){parent ? parent : buffer, offset, offset + wanted->bytes};
  return KW_OK;
}

static bool overlap(const span *a, const span *b) {
  return a->root == b->root && a->from < b->to && b->from < a->to;
}

kw_status arguments_check(const gen_problem *problem, size_t count, const kwhet_arg *args) {
  if (count != problem->arg_count || !args) return refuse_count(problem, args ? count : 0);
  span spans[GEN_MOST_ARGS];
  for (size_t i = 0; i < count; i++) {
    const gen_arg *arg = &problem->args[i];
    spans[i] = (span){0};
    TRY(arg->role == GEN_SCALAR ? check_scalar(arg, &args[i])
                                : check_array(arg, &args[i], &spans[i]));
    for (size_t j = 0; j < i; j++) {
      const gen_arg *other = &problem->args[j];
      if (overlap(&spans[i], &spans[j]) && (gen_arg_is_written(arg) || gen_arg_is_written(other))) {
        return FAIL(KW_INVALID, "the arrays '%s' and '%s' overlap, and '%s' is written",
                    other->name, arg->name, gen_arg_is_written(arg) ? arg->name : other->name);
      }
    }
  }
  return KW_OK;
}
