#include "tuner/engine/worker/argument_types.h"

#include <string.h>

// What decides how bits are read. The size is 0 if the type is not known to be a number.
typedef struct {
  size_t size;
  bool is_float;
} number_kind;

typedef struct {
  const fixture *fixture;
  const gen_variant *variant;
  bool follows_typedefs;
  text last_name;  // the last typedef that was followed, and its kind
  number_kind last_kind;
} checker;

// A vector counts as its elements.
static number_kind built_in_kind(const char *name, bool *is_vector) {
  static const char prefix[] = "unsigned ";
  if (!strncmp(name, prefix, strlen(prefix))) name += strlen(prefix);
  const size_t length = strcspn(name, "0123456789");
  *is_vector = name[length] != '\0';
  for (const element_type *type = element_types; type->name; type++) {
    const bool matches = strlen(type->ctype) == length && !strncmp(type->ctype, name, length);
    if (matches && !name[length + strspn(name + length, "0123456789")])
      return (number_kind){type->size, type->kind == ELEMENT_FLOAT};
  }
  *is_vector = false;
  return (number_kind){0};
}

// The driver gives only a typedef's name, so a kernel is asked. It does not build unless the type
// is a scalar.
static number_kind ask_compiler(checker *c, const char *name) {
  worker *w = c->fixture->worker;
  const size_t one = 1;
  cl_uint facts[2] = {0};
  cl_program program;
  text source = {0};
  text_printf(&source,
              "%s\nkernel void kwhet_type(global uint *kwhet_facts) {\n"
              "kwhet_facts[0] = sizeof(%s); kwhet_facts[1] = (%s)0.5f != 0; }\n",
              c->variant->source, name, name);
  worker_enter(w, PHASE_BUILDING);
  const kw_status status =
      program_build(&w->programs, text_string(&source), c->variant->options, &program);
  text_free(&source);
  if (status) return (number_kind){0};
  cl_kernel kernel = clCreateKernel(program, "kwhet_type", NULL);
  cl_mem result = worker_allocate(w, sizeof facts);
  if (!clSetKernelArg(kernel, 0, sizeof(cl_mem), &result) &&
      !clEnqueueNDRangeKernel(w->queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL))
    worker_read(w, result, 0, sizeof facts, facts);
  clReleaseMemObject(result);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  return (number_kind){facts[0], facts[1] != 0};
}

static number_kind kind_of(checker *c, const char *name, bool *is_vector) {
  const number_kind kind = built_in_kind(name, is_vector);
  if (kind.size || !c->follows_typedefs || !text_is_identifier(name)) return kind;
  if (strcmp(name, text_string(&c->last_name)) != 0) {
    text_free(&c->last_name);
    text_add(&c->last_name, name);
    c->last_kind = ask_compiler(c, name);
  }
  return c->last_kind;
}

static bool check_binding(checker *c, cl_kernel kernel, const gen_launch *launch, size_t index) {
  const gen_binding *b = &launch->bindings[index];
  const gen_arg *arg = b->kind == GEN_BIND_ARGUMENT ? &c->fixture->problem.args[b->index] : NULL;
  char name[128] = "";
  if (!arg && b->kind != GEN_BIND_VALUE) return true;
  if (clGetKernelArgInfo(kernel, (cl_uint)index, CL_KERNEL_ARG_TYPE_NAME, sizeof name, name, NULL))
    return true;
  const bool is_array = arg && arg->role != GEN_SCALAR, takes_array = strchr(name, '*') != NULL;
  name[strcspn(name, "*")] = '\0';
  bool is_vector;
  const number_kind taken = kind_of(c, name, &is_vector);
  const number_kind given = arg ? (number_kind){arg->type->size, arg->type->kind == ELEMENT_FLOAT}
                                : (number_kind){b->size, b->is_float};
  const bool is_same =
      is_array == takes_array && taken.size == given.size && taken.is_float == given.is_float;
  // A short vector can only be passed as the bits of a wider scalar, and a null pointer as a zero.
  if (!taken.size || is_same || (!is_array && (is_vector || takes_array))) return true;
  const bool is_bytes = taken.size == 1 || given.size == 1;
  if (is_array && takes_array && is_bytes && !taken.is_float) return true;
  error_set("argument %zu of '%s' has the type %s%s, but the template gives it %s%s%s%s", index + 1,
            launch->kernel, name, takes_array ? " *" : "",
            arg              ? arg->name
            : given.is_float ? "a float"
                             : "an integer",
            arg ? " of " : "", arg ? arg->type->name : "", is_array ? "[]" : "");
  if (!is_array || !takes_array || (taken.is_float && !is_bytes)) return false;
  worker_warn(c->fixture->worker, "%s, whose bits it reads as they are", error_text());
  return true;
}

bool argument_types_agree(const fixture *f, const gen_variant *v, const built_code *code,
                          bool follows_typedefs) {
  checker c = {f, v, .follows_typedefs = follows_typedefs};
  bool agree = true;
  for (const gen_launch *l = v->launches; agree && l < v->launches + v->launch_count; l++) {
    text name = {0};
    text_printf(&name, "%s%s", l->kernel, code->suffix);
    cl_kernel kernel = clCreateKernel(code->program, text_string(&name), NULL);
    text_free(&name);
    for (size_t i = 0; kernel && agree && i < l->binding_count; i++)
      agree = check_binding(&c, kernel, l, i);
    if (kernel) clReleaseKernel(kernel);
  }
  text_free(&c.last_name);
  return agree;
}
