// A problem's buffers on the device, and the data in them. answer.h has what they are compared
// with.
#ifndef KWHET_TUNER_ENGINE_WORKER_FIXTURE_H
#define KWHET_TUNER_ENGINE_WORKER_FIXTURE_H

#include <kwhet.h>

#include "tuner/engine/worker/guarded_image.h"
#include "tuner/engine/worker/placement.h"

typedef enum {
  DATA_ORDINARY,  // from each argument's `fill`
  DATA_HARD,      // from its `edge`, if it has one
  DATA_GIVEN,     // the user's, where there is any; plus a number, those of that later call
} fixture_data;

typedef union {
  unsigned char bytes[GEN_MOST_SCALAR_BYTES];
  cl_sampler sampler;
} scalar_value;

typedef struct {
  guarded buffer;
  guarded_image image;  // of an argument that is one; its pixels pass through it for each call
  scalar_value scalar;
  guarded given;  // the user's data, if there is any
  scalar_value given_scalar;
  guarded *spares;    // further copies of an inout, for timing; `spare_count` of them
  uint32_t checksum;  // of an input, or else of `expected`

  // For an argument that is compared:
  cl_mem expected;
  cl_mem first;           // what an inout held before the call, if it is judged by its change
  char *precise;          // the answer in higher precision, if the fixture `has_precise`
  tolerance *tolerances;  // one for each part of its type
} fixture_slot;

typedef struct fixture {
  worker *worker;
  gen_problem problem;   // with dense arrays, whatever its shape says
  placement *placement;  // what variants get in their place, or NULL
  tools tools;
  uint64_t seed;
  fixture_data data;
  size_t bytes, spare_count;
  fixture_slot slots[GEN_MOST_ARGS];
  kwhet_arg args[GEN_MOST_ARGS];
  kwhet_arg timed_args[GEN_MOST_ARGS];  // the same, but for the inputs and scalars that are given
  bool has_given_answer, has_answer, has_precise;
  bool is_widened;  // its tolerances have been fitted to the user's data
} fixture;

// Allocates and fills the buffers. Fails only if the template or the device refuses the shape.
kw_status fixture_create(worker *w, const char *shape, uint64_t seed, fixture_data data,
                         fixture **out);
// Also sets `*held` to NULL, which it may be already.
void fixture_free(fixture **held);

// Generates the arrays of one role, from the fixture's seed plus `offset`.
void fixture_generate(fixture *f, gen_role role, uint64_t offset);
// Likewise for one argument, which may be a scalar, and into any buffer of its size.
void fixture_fill(fixture *f, size_t arg, uint64_t offset, cl_mem into);
// Sets a buffer to the values that an inout is timed on.
void fixture_fill_timed(fixture *f, size_t arg, cl_mem into);
// These set every output to a repeated word.
void fixture_clear_outputs(fixture *f, uint32_t word);
void fixture_poison_outputs(fixture *f);
// Mends the inputs and guards, after a variant has damaged them.
void fixture_repair(fixture *f);
// Whether the guards are whole, and the inputs unchanged. If not, the error text says what is
// amiss.
bool fixture_intact(fixture *f);

enum { FIXTURE_SAMPLE = 2048 };

#define ALL_PARTS SIZE_MAX

// Reads the numbers of one part, or of ALL_PARTS, in some stretches of a buffer that is laid out as
// argument `arg`. They are always the same ones. Returns how many values that gives.
size_t fixture_sample(const fixture *f, size_t arg, size_t part, cl_mem buffer,
                      double values[FIXTURE_SAMPLE]);

#endif
