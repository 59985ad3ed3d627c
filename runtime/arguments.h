// Checks a caller's arguments against a problem.
#ifndef KWHET_RUNTIME_ARGUMENTS_H
#define KWHET_RUNTIME_ARGUMENTS_H

#include <kwhet.h>

#include "generator/problem.h"
#include "generator/variant.h"
#include "runtime/device.h"

// Count, scalar sizes, buffer sizes, images, and that nothing written overlaps anything else.
// `offsets` is as for kwhet_enqueue_at.
kw_status arguments_check(const gen_problem *problem, size_t count, const kwhet_arg *args,
                          const size_t *offsets);
// The bytes that offsets must be a multiple of for this variant, unless it is for unaligned calls.
size_t arguments_alignment(const gen_problem *problem, const gen_variant *variant,
                           const device_info *device);
// The first array that does not start on a multiple of `bytes`, or `problem->arg_count`.
size_t arguments_first_unaligned(const gen_problem *problem, const size_t *offsets, size_t bytes);

// Arguments without offsets that stand for some with them.
typedef struct {
  kwhet_arg args[GEN_MOST_ARGS];
  cl_mem made[GEN_MOST_ARGS];
} sub_buffers;

// Makes a sub-buffer for each array that has an offset, which must be a multiple of `alignment`
// bytes. The arguments have been checked. Release `out` whatever the outcome.
kw_status sub_buffers_create(const gen_problem *problem, const kwhet_arg *args,
                             const size_t *offsets, size_t alignment, sub_buffers *out);
void sub_buffers_release(sub_buffers *s);

#endif
