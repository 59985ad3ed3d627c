#include "tuner/engine/problem.h"

#include <math.h>

#include "base/os/system.h"
#include "generator/variant.h"

double tune_memory_bytes(const device_info *device) {
  const double own = (double)device->memory_bytes;
  if (!device->shares_memory) return own;
  return fmin((device->is_cpu ? 2 : 1) * own, system_memory_bytes() / 2);
}

double tune_argument_bytes(const gen_problem *problem) {
  double bytes = 0;
  for (size_t i = 0; i < problem->arg_count; i++) bytes += (double)problem->args[i].bytes;
  return bytes;
}

// Besides the arguments, a worker keeps the answer, and the first values of some inouts. An image
// or an array with gaps has a dense copy.
bool tune_has_room(const gen_problem *problem, const device_info *device, bool as_blocks) {
  // The gaps that a winner is verified with are this many elements at most.
  enum { MOST_GAP = 32 };
  double bytes = 0;
  for (const gen_arg *arg = problem->args; arg < problem->args + problem->arg_count; arg++) {
    const double rows = (double)arg->count / (double)(arg->last_extent ? arg->last_extent : 1);
    const double block =
        as_blocks ? (double)arg->bytes + rows * MOST_GAP * (double)arg->type->size : 0;
    bytes += (double)arg->bytes * (1 + gen_arg_is_written(arg) + gen_arg_has_change(arg)) + block;
    bytes += arg->image.rank || problem->dense_shape != problem->shape ? (double)arg->span : 0;
    if (fmax((double)arg->span, block) + 3 * GUARD > (double)device->max_buffer_bytes) return false;
  }
  return bytes <= (device->is_cpu ? (double)device->memory_bytes : tune_memory_bytes(device));
}

static kw_status check_room(const gen_problem *problem, const device_info *device) {
  if (tune_has_room(problem, device, false)) return KW_OK;
  return FAIL(KW_UNSUPPORTED,
              "%s does not fit %s together with what verifies it; tune a smaller shape",
              problem->shape, device->name);
}

static kw_status check_variants(gen_template *t, const char *shape) {
  gen_variant v;
  TRY(gen_variant_default(t, shape, &v));
  gen_variant_free(&v);
  TRY(gen_variant_reference(t, shape, &v));
  const bool is_idle = v.launch_count == 0;
  gen_variant_free(&v);
  if (!is_idle) return KW_OK;
  return FAIL(KW_BAD_SHAPE, "%s does nothing at %s, so there is nothing to tune", t->name, shape);
}

kw_status tune_problem_create(gen_template *t, const user_data *data, const char *shape,
                              const device_info *device, tune_problem *out) {
  *out = (tune_problem){.template = t, .data = data};
  TRY(gen_problem_create(t, shape, &out->at));
  out->at.identity += data->verifying;
  kw_status status = user_data_check(data, t, &out->at);
  if (!status) status = check_room(&out->at, device);
  if (!status) status = check_variants(t, out->at.shape);
  if (status) gen_problem_free(&out->at);
  return status;
}
