// A problem's buffers on the device: seeded inputs, and what the reference made of them.
#ifndef KWHET_TUNER_ENGINE_WORKER_FIXTURE_H
#define KWHET_TUNER_ENGINE_WORKER_FIXTURE_H

#include <kwhet.h>

#include "tuner/engine/worker/guarded.h"
#include "tuner/engine/worker/tools.h"

typedef struct {
  guarded buffer;
  cl_mem expected;    // if the argument is written
  uint32_t checksum;  // of an input, or else of `expected`
  double absolute;    // the tolerance, with its share of the typical value
  cl_ulong scalar;
  guarded given;  // the user's data, if there is any
  cl_ulong given_scalar;
} fixture_slot;

typedef struct fixture {
  worker *worker;
  gen_problem problem;
  tools tools;
  uint64_t seed;
  bool edge;  // hard data in place of ordinary data
  size_t bytes;
  fixture_slot slots[GEN_MOST_ARGS];
  kwhet_arg args[GEN_MOST_ARGS];
  kwhet_arg timed_args[GEN_MOST_ARGS];  // the same, but for the inputs and scalars that are given
  bool has_given_answer;
} fixture;

// Allocates and fills the buffers. Fails only if the template or the device refuses the shape.
kw_status fixture_create(worker *w, const char *shape, uint64_t seed, bool edge, fixture **out);
void fixture_free(fixture *f);

// Generates the arrays of one role, from the fixture's seed plus `offset`.
void fixture_generate(fixture *f, gen_role role, uint64_t offset);
// Sets the arrays that are updated in place to the data that is timed.
void fixture_restore_timed(fixture *f);
// Sets every output to a repeated word.
void fixture_clear_outputs(fixture *f, uint32_t word);
// Takes what the written arrays hold now as the right answer, unless the user has given one.
void fixture_keep_answer(fixture *f);
// Mends the inputs and guards, after a variant has damaged them.
void fixture_repair(fixture *f);

// These two are false if something is amiss, and the error text then says what.

// The guards are whole, and the inputs unchanged.
bool fixture_intact(fixture *f);
// The written arrays hold the right answer.
bool fixture_agrees(fixture *f);

#endif
