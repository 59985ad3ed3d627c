#include "tuner/engine/argument_types.h"

#include <string.h>

// What decides how bits are read. The size is 0 if it is not known.
typedef struct {
  size_t size;
  bool is_float;
} number_kind;

typedef struct {
  const type_check *check;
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

// The driver gives only a typedef's name, so a kernel is asked. With `is_number`, it does not build
// unless the type is one.
static number_kind ask_compiler(const type_check *c, const char *name, bool is_number) {
  const size_t one = 1;
  cl_uint facts[2] = {0};
  cl_program program;
  text source = {0};
  text_printf(&source,
              "%s\nkernel void kwhet_type(global uint *kwhet_facts) {\n"
              "kwhet_facts[0] = sizeof(%s); kwhet_facts[1] = (%s)0.5f != 0; }\n",
              c->variant->source, name, is_number ? name : "int");
  const kw_status status =
      program_build(c->programs, text_string(&source), c->variant->options, &program);
  text_free(&source);
  if (status) return (number_kind){0};
  cl_kernel kernel = clCreateKernel(program, "kwhet_type", NULL);
  cl_mem result = clCreateBuffer(c->programs->context, CL_MEM_WRITE_ONLY, sizeof facts, NULL, NULL);
  if (result && !clSetKernelArg(kernel, 0, sizeof(cl_mem), &result) &&
      !clEnqueueNDRangeKernel(c->queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL))
    clEnqueueReadBuffer(c->queue, result, CL_TRUE, 0, sizeof facts, facts, 0, NULL, NULL);
  if (result) clReleaseMemObject(result);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  return (number_kind){facts[0], facts[1] != 0};
}

static number_kind follow(checker *c, const char *name, bool is_number) {
  static const char tag[] = "struct ";
  const bool is_tagged = !is_number && !strncmp(name, tag, strlen(tag));
  if (!c->check->programs || !text_is_identifier(is_tagged ? name + strlen(tag) : name))
    return (number_kind){0};
  if (strcmp(name, text_string(&c->last_name)) != 0) {
    text_free(&c->last_name);
    text_add(&c->last_name, name);
    c->last_kind = ask_compiler(c->check, name, is_number);
  }
  return c->last_kind;
}

// What a launch passes for one parameter, and what the kernel declares there.
typedef struct {
  const gen_arg *arg;         // NULL for a value of the launch's own
  const element_type *given;  // NULL for such a value that is a composite
  size_t size;
  bool is_array, takes_array;
  char name[128];  // without the *
} parameter;

typedef enum { TYPES_AGREE, TYPES_DOUBTFUL, TYPES_DIFFER } type_verdict;

static type_verdict judge_numbers(checker *c, const parameter *p) {
  bool is_vector;
  number_kind taken = built_in_kind(p->name, &is_vector);
  if (!taken.size) taken = follow(c, p->name, true);
  const element_type *given = element_part_at(p->given, 0).type;
  const bool is_float = given->kind == ELEMENT_FLOAT,
             takes_halves = taken.is_float && taken.size == 2;
  // Not every device has a type for a narrow float, so its bits may be an integer on either side.
  const bool is_same =
      element_is_narrow(given)
          ? taken.size == given->size && (!takes_halves || !strcmp(given->ctype, "half"))
      : takes_halves ? !is_float
                     : taken.size == given->size && taken.is_float == is_float;
  if (!taken.size || (is_same && p->is_array == p->takes_array)) return TYPES_AGREE;
  // A short vector can be passed as the bits of a wider scalar, and a null pointer as a zero.
  if (!p->is_array && ((is_vector && element_is_number(p->given)) || p->takes_array))
    return TYPES_AGREE;
  if (!p->is_array || !p->takes_array) return TYPES_DIFFER;
  const bool is_bytes = taken.size == 1 || given->size == 1;
  if (is_bytes && !taken.is_float) return TYPES_AGREE;
  return taken.is_float && !is_bytes ? TYPES_DIFFER : TYPES_DOUBTFUL;
}

static type_verdict judge(checker *c, const parameter *p) {
  const bool is_image = p->arg && p->arg->image.rank;
  const bool is_sampler = p->given && p->given->kind == ELEMENT_SAMPLER;
  if (is_image || strstr(p->name, "image2d_t") || strstr(p->name, "image3d_t"))
    return is_image && !p->takes_array ? TYPES_AGREE : TYPES_DIFFER;
  if (is_sampler || !strcmp(p->name, "sampler_t"))
    return is_sampler && !p->takes_array ? TYPES_AGREE : TYPES_DIFFER;
  if (p->given && p->given->kind != ELEMENT_STRUCT) return judge_numbers(c, p);
  bool is_vector;
  if (built_in_kind(p->name, &is_vector).size) return TYPES_AGREE;
  const size_t size = follow(c, p->name, false).size;
  return !size || size == p->size ? TYPES_AGREE : TYPES_DIFFER;
}

static void describe(const checker *c, const parameter *p, const char *kernel, size_t index) {
  const bool is_struct = !p->given || p->given->kind == ELEMENT_STRUCT;
  error_set("argument %zu of '%s' has the type %s%s", index + 1, kernel, p->name,
            p->takes_array ? " *" : "");
  if (is_struct && c->last_kind.size)
    error_set("%s, of %zu bytes", error_text(), c->last_kind.size);
  if (p->arg) {
    error_set("%s, but the template gives it %s of %s%s", error_text(), p->arg->name,
              p->arg->type->name,
              p->arg->image.rank ? " pixels"
              : p->is_array      ? "[]"
                                 : "");
  } else {
    error_set("%s, but the template gives it %s", error_text(),
              is_struct                         ? "a value"
              : p->given->kind == ELEMENT_FLOAT ? "a float"
                                                : "an integer");
  }
  if (is_struct) error_set("%s, of %zu", error_text(), p->size);
}

static bool check_binding(checker *c, cl_kernel kernel, const gen_launch *launch, size_t index) {
  const gen_binding *b = &launch->bindings[index];
  parameter p = {.given = b->number, .size = b->size};
  if (b->kind == GEN_BIND_ARGUMENT) {
    p.arg = &c->check->problem->args[b->index];
    p = (parameter){p.arg, p.arg->type, p.arg->type->size, .is_array = p.arg->role != GEN_SCALAR};
  }
  if (!p.arg && b->kind != GEN_BIND_VALUE) return true;
  if (clGetKernelArgInfo(kernel, (cl_uint)index, CL_KERNEL_ARG_TYPE_NAME, sizeof p.name, p.name,
                         NULL))
    return true;
  p.takes_array = strchr(p.name, '*') != NULL;
  p.name[strcspn(p.name, "*")] = '\0';
  const type_verdict verdict = judge(c, &p);
  if (verdict != TYPES_AGREE) describe(c, &p, launch->kernel, index);
  if (verdict == TYPES_DOUBTFUL && !c->check->warning->length)
    text_printf(c->check->warning, "%s, whose bits it reads as they are", error_text());
  return verdict != TYPES_DIFFER;
}

bool argument_types_agree(const type_check *check) {
  const gen_variant *v = check->variant;
  checker c = {.check = check};
  bool agree = true;
  for (const gen_launch *l = v->launches; agree && l < v->launches + v->launch_count; l++) {
    text name = {0};
    text_printf(&name, "%s%s", l->kernel, check->suffix);
    cl_kernel kernel = clCreateKernel(check->program, text_string(&name), NULL);
    text_free(&name);
    for (size_t i = 0; kernel && agree && i < l->own_binding_count; i++)
      agree = check_binding(&c, kernel, l, i);
    if (kernel) clReleaseKernel(kernel);
  }
  text_free(&c.last_name);
  return agree;
}
