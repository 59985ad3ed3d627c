// A loaded template, bound to one device. It is for one thread at a time.
#ifndef KWHET_GENERATOR_TEMPLATE_H
#define KWHET_GENERATOR_TEMPLATE_H

#include "base/hash.h"
#include "generator/bundle.h"

// A leading dimension tells where an array's rows lie, and nothing about the work.
typedef enum { GEN_KEY_SIZE, GEN_KEY_LEADING, GEN_KEY_CHOICE } gen_key_kind;

typedef struct {
  const char *name;
  const char *standard;  // its default, or NULL
  gen_key_kind kind;
} gen_key;

typedef struct {
  const char *name, *summary;
  gen_key *keys;  // of its shapes
  size_t key_count;
  const char **typical;  // shapes in their stored form
  size_t typical_count;
  const char **data;  // folders with the arguments of calls at the first typical shape
  size_t data_count;
  const char *reference;   // "file:line" of the reference, or NULL if the default serves as one
  bool has_any_reference;  // if the default does not build, another variant may serve
  bool has_precise;        // it can compute the reference's answer more precisely
  uint64_t device_hash;
  hash_name edition;  // changes with any edit of the template's files, or of the helpers
  bundle files;
  struct sandbox *sandbox;
  arena memory;
} gen_template;

// Runs the template whose main file is in `t->files`; the rest of `t` must be zero. `device_json`
// is an object with the fields of `device`. Call gen_template_close whatever the outcome.
kw_status gen_template_load(gen_template *t, const char *device_json);
// The edition that a template of these files has.
hash_name gen_edition_of(const bundle *files);
// Keeps only its files, from which it can be loaded again.
void gen_template_unload(gen_template *t);
void gen_template_close(gen_template *t);

typedef struct {
  const char **all;
  size_t count;
  arena memory;
} gen_strings;

// Like gen_template_load, for a main file that returns a list of strings and is no template.
kw_status gen_run_script(gen_template *t, const char *device_json, gen_strings *out);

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
// Likewise, but also with the types that a template offers only to those who ask for them.
kw_status gen_shape_infer_keeping_types(gen_template *t, const char *partial,
                                        const gen_array *arrays, size_t count, text *shape);

#endif
