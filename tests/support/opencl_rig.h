// The device that tests run on: $KWHET_TEST_DEVICE, else the first CPU, else the first of all.
// With $KWHET_TEST_AS_CPU, templates are told that it is a CPU, so that Oclgrind sees that code
// too.
#ifndef KWHET_TESTS_SUPPORT_OPENCL_RIG_H
#define KWHET_TESTS_SUPPORT_OPENCL_RIG_H

#include <kwhet.h>

#include "generator/problem.h"
#include "runtime/include/kwhet.h"
#include "runtime/programs.h"
#include "tests/support/testing.h"
#include "tuner/engine/search/search.h"

typedef struct {
  device_info device;
  cl_context context;
  cl_command_queue queue;
  program_cache programs;
  bool simulated;  // Oclgrind, which is slow and cannot run large problems
} opencl_rig;

extern opencl_rig rig;

// A cmocka group's setup and teardown.
int rig_open(void **state);
int rig_close(void **state);

// A buffer of exactly `bytes`, so that a simulator sees any overrun. NULL if that is 0.
cl_mem buffer_of(const void *data, size_t bytes);
void buffer_read(cl_mem buffer, void *into, size_t bytes);
void buffer_release(cl_mem buffer);

// How many variants to sample: `usual`, times $KWHET_TEST_EFFORT.
size_t sample_count(size_t usual);
// A random configuration at `shape` that has the `wanted` values, such as "algorithm=rows share=2".
// It is valid until the next call. The test fails if there is none.
const char *sample_config(gen_template *t, const char *shape, const char *wanted);
// The same, but NULL if there is none.
const char *sample_config_if_any(gen_template *t, const char *shape, const char *wanted);
// A number in a configuration.
size_t config_number(const char *config, const char *name);
// Whether the template's constraints allow a variant at `shape`.
bool variant_applies(gen_template *t, const char *shape, const char *config);
// Runs one variant through the runtime's launcher. The test fails if it does not apply at `shape`.
void run_variant(gen_template *t, const char *shape, const char *config, size_t count,
                 const cl_mem *buffers);

// Likewise with any arguments, and offsets as for kwhet_enqueue_at, which choose the variant as in
// a plan.
void run_at(gen_template *t, const gen_problem *problem, const char *config, const kwhet_arg *args,
            const size_t *offsets);

typedef struct {
  void *data;
  size_t bytes;
} host_arg;

// Like run_variant, on host memory, which gets the results. Outputs are poisoned first.
void run_on_host(gen_template *t, const char *shape, const char *config, const host_arg *args);
// What a failing test prints, so that the variant can be looked at.
const char *how_to_see(const gen_template *t, const char *shape, const char *config);
// Fails unless the default is valid at each of many shapes, here and on a made-up GPU. `format` has
// up to three %zu, which get sizes from 1 to 2^most_bits.
void check_defaults(gen_template *t, const char *format, unsigned most_bits);
// The bytes of scratch memory that a variant takes.
size_t scratch_bytes(gen_template *t, const char *shape, const char *config);

// Sees to it that each of a test's edge sizes runs. A constraint may rule a size out for a variant,
// so sampling goes on past the usual count until every size has had one. Set the first two fields.
typedef struct {
  size_t variants, sizes;
  bool is_extra;  // the variant in hand is past the usual count, and is only for the missing sizes
  unsigned ran;   // a bit for each size
} edge_tally;

// Whether the test needs a variant number `i`. It fails if many extra ones leave a size missing.
bool needs_variant(edge_tally *tally, size_t i);
// Whether the variant is to run at size number `size`, which is `shape`. If so, that is counted.
bool take_edge(edge_tally *tally, size_t size, gen_template *t, const char *shape,
               const char *config);

// The size of f64 for an odd `turn`, if the device has that type, and otherwise of f32.
size_t real_size(size_t turn);
// From -1 up to 1.
double random_real(void);
// An array of those, as f32 or f64. The caller frees it.
void *random_reals(size_t count, size_t size);
// Elements of an array of f32 or f64.
double real_at(const void *array, size_t size, size_t i);
void real_set(void *array, size_t size, size_t i, double value);

#endif
