// A loaded template, bound to one device. It is for one thread at a time.
#ifndef KWHET_GENERATOR_TEMPLATE_H
#define KWHET_GENERATOR_TEMPLATE_H

#include "base/hash.h"
#include "generator/bundle.h"

typedef struct {
  const char *name;
  const char *standard;  // its default, or NULL
  bool is_choice;
} gen_key;

typedef struct {
  const char *name, *summary;
  gen_key *keys;  // of its shapes
  size_t key_count;
  const char **typical;  // shapes in their stored form
  size_t typical_count;
  const char *reference;   // "file:line" of the reference, or NULL if the default serves as one
  bool has_any_reference;  // if the default does not build, another variant may serve
  uint64_t device_hash;
  hash_name edition;  // changes with any edit of the template's files, or of the helpers
  bundle files;
  struct sandbox *sandbox;
  arena memory;
} gen_template;

// Runs the template whose main file is in `t->files`; the rest of `t` must be zero. `device_json`
// is an object with the fields of `device`. Call gen_template_close whatever the outcome.
kw_status gen_template_load(gen_template *t, const char *device_json);
void gen_template_close(gen_template *t);

// Appends keys, arguments and parameters as JSON. `shape` may be partial.
kw_status gen_template_describe(gen_template *t, const char *shape, text *json);
// Fails unless `shape` is a stored form, and `config` is in the space there as far as can be told
// without a device.
kw_status gen_template_admits(gen_template *t, const char *shape, const char *config);

// An array that a caller has, for the argument `name`.
typedef struct {
  const char *name, *type;
  size_t rank;
  const size_t *extents;
  bool is_flat;  // its one extent is the product of the argument's
} gen_array;

// Appends a shape of just the choices: those in `partial`, and those that suit the arrays' types.
kw_status gen_shape_choose(gen_template *t, const char *partial, const gen_array *arrays,
                           size_t count, text *choices);
// Appends the stored form of the shape that completes `partial` and suits the arrays.
kw_status gen_shape_infer(gen_template *t, const char *partial, const gen_array *arrays,
                          size_t count, text *shape);

typedef enum {
  GEN_ONE_HIGHER,  // the largest size plus one
  GEN_RAGGED,      // every size changed: odd, and smaller if it is large
  GEN_PRIMES,      // small primes
  GEN_ONES,
  // These two suit constraints that want sizes to divide evenly.
  GEN_SMALL,    // every size 256, or else halved
  GEN_DOUBLED,  // the largest size doubled
  GEN_REDUCED,  // odd, and an eighth of each size: for a reference that is too slow for the others
  GEN_RELATIVES,
} gen_relative;

// Other shapes at which a variant tuned for `shape` must be right too.
kw_status gen_shape_relatives(gen_template *t, const char *shape, arena *memory,
                              const char *relatives[GEN_RELATIVES]);

enum { GEN_SAMPLES = 4 };

// Small shapes like `shape`, whose sizes multiply to about `most` at most. Some may be alike.
kw_status gen_shape_samples(gen_template *t, const char *shape, size_t most, arena *memory,
                            const char *samples[GEN_SAMPLES]);

#endif
