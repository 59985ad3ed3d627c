#include "runtime/layer/serve/match.h"

#include <string.h>

// The program must get the driver's own error for a group that its kernel cannot have.
static bool is_valid_group(const offer *o, cl_kernel handle, const capture_geometry *g) {
  const device_info *device = &o->handle->device;
  uint64_t size = 1;
  for (size_t d = 0; d < g->rank && g->group[0]; d++) {
    if (g->items[d] % g->group[d] || g->group[d] > device->max_items[d]) return false;
    size *= g->group[d];
  }
  return size == 1 || size <= device_group_limit(device, handle);
}

static const char *match_geometry(const offer *o, cl_kernel handle, const capture_geometry *g) {
  const gen_launch *launch = o->original.launches;
  bool has_same_group = true;
  if (launch->rank != g->rank) return "it has other sizes";
  for (size_t d = 0; d < g->rank; d++) {
    if (launch->items[d] != g->items[d]) return "it has other sizes";
    if (launch->offset[d] != g->offset[d]) return "it has another global offset";
    has_same_group &= launch->group[d] == g->group[d];
  }
  if (has_same_group || (o->takes_any_group && is_valid_group(o, handle, g))) return NULL;
  return "it has another group size";
}

// A winner may keep a copy of a whole table, so a larger buffer will not do either.
static const char *match_array(const gen_arg *wanted, const kernel_argument *given,
                               kwhet_arg *out) {
  static cl_mem null_buffer;
  cl_mem buffer = argument_handle(given);
  size_t size = 0;
  if (given->size != sizeof(cl_mem)) return "an argument has another type";
  if (out->value && *(const cl_mem *)out->value != buffer)
    return "two arguments that were one buffer are two";
  if (buffer) below.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
  *out =
      (kwhet_arg){sizeof(cl_mem), buffer ? (const void *)given->bytes : (const void *)&null_buffer};
  const bool fits = wanted->image.rank || (size / wanted->type->size == wanted->count &&
                                           (buffer != NULL) == (wanted->count > 0));
  return fits ? NULL : "a buffer has another size";
}

static const char *match_argument(const offer *o, const gen_binding *b,
                                  const kernel_argument *given, kwhet_arg *args) {
  if (given->state == ARGUMENT_UNSET) return "an argument is not set";
  if (b->kind == GEN_BIND_LOCAL)
    return given->state == ARGUMENT_NULL && given->size == b->size ? NULL
                                                                   : "it has other local memory";
  if (b->kind == GEN_BIND_VALUE) {
    const bool is_same = given->state == ARGUMENT_VALUE && given->size == b->size &&
                         !memcmp(given->bytes, b->value, b->size);
    return is_same ? NULL : "a scalar that is built in has another value";
  }
  if (b->kind != GEN_BIND_ARGUMENT) return "its template has been edited";
  const gen_arg *wanted = &o->problem.args[b->index];
  if (wanted->role != GEN_SCALAR) return match_array(wanted, given, &args[b->index]);
  args[b->index] = (kwhet_arg){given->size, given->bytes};
  return given->state == ARGUMENT_VALUE ? NULL : "an argument has another type";
}

// Objects that use the program's own memory can overlap without having a buffer in common.
static bool overlap_on_host(const gen_problem *problem, const kwhet_arg *args) {
  size_t from[GEN_MOST_ARGS], to[GEN_MOST_ARGS];
  for (size_t i = 0; i < problem->arg_count; i++) {
    const gen_arg *arg = &problem->args[i];
    cl_mem object =
        arg->role != GEN_SCALAR && args[i].value ? *(const cl_mem *)args[i].value : NULL;
    from[i] = to[i] = object ? host_address_of(object) : 0;
    if (!from[i]) continue;
    size_t size = 0;
    below.clGetMemObjectInfo(object, CL_MEM_SIZE, sizeof size, &size, NULL);
    to[i] += size;
    for (size_t j = 0; j < i; j++) {
      const bool is_written = gen_arg_is_written(arg) || gen_arg_is_written(&problem->args[j]);
      if (is_written && from[i] < to[j] && from[j] < to[i]) return true;
    }
  }
  return false;
}

const char *match_launch(const offer *o, const layer_kernel *kernel, cl_kernel handle,
                         const capture_geometry *geometry, kwhet_arg args[GEN_MOST_ARGS]) {
  const gen_launch *launch = o->original.launches;
  const char *difference = match_geometry(o, handle, geometry);
  if (launch->binding_count != kernel->argument_count) return "its template has been edited";
  memset(args, 0, o->problem.arg_count * sizeof *args);
  for (size_t i = 0; !difference && i < launch->binding_count; i++)
    difference = match_argument(o, &launch->bindings[i], &kernel->arguments[i], args);
  if (difference || !overlap_on_host(&o->problem, args)) return difference;
  return "two of its arrays overlap in the program's own memory";
}
