// One member of a template's family: source, build options and launches.
#ifndef KWHET_GENERATOR_VARIANT_H
#define KWHET_GENERATOR_VARIANT_H

#include <stdint.h>

#include "generator/template.h"
#include "generator/types.h"

typedef enum {
  GEN_BIND_ARGUMENT,   // the caller's argument `index`
  GEN_BIND_SCRATCH,    // scratch buffer `index`
  GEN_BIND_VALUE,      // `size` bytes of `value`
  GEN_BIND_LOCAL,      // `size` bytes of local memory
  GEN_BIND_ITERATION,  // the count of earlier passes of the loop, as a uint
  GEN_BIND_OFFSET,  // where the caller's array `index` starts in its buffer, in bytes, as a ulong
} gen_binding_kind;

typedef struct {
  gen_binding_kind kind;
  size_t index, size;
  const unsigned char *value;
  const element_type *number;  // the type of a value, unless that is a composite
} gen_binding;

// Never of zero items: such launches are left out.
typedef struct {
  const char *kernel;
  size_t rank, items[3], group[3];  // group[0] is 0 if the driver chooses
  size_t offset[3];                 // of the global ids
  gen_binding *bindings;
  size_t binding_count;
  size_t own_binding_count;  // those that the template gave; the offsets follow
} gen_launch;

static inline bool gen_launch_has_offset(const gen_launch *launch) {
  return launch->offset[0] || launch->offset[1] || launch->offset[2];
}

// Launches `first` to `first + count - 1` run `times` times. Every launch is in one loop.
typedef struct {
  size_t first, count;
  uint32_t times;
} gen_loop;

typedef struct {
  const char *name;
  size_t bytes;
} gen_scratch;

typedef struct {
  const char *config;            // JSON, in the template's order
  const char *source, *options;  // as the template wrote it
  const char *program_source;    // what is built: the same, or with parameters for the offsets
  const char *located_source;    // that with #line directives that point into the template
  const char *source_reads;      // the facts of the shape that it depends on, or NULL
  gen_launch *launches;
  gen_loop *loops;
  gen_scratch *scratch;
  size_t launch_count, loop_count, scratch_count;
  uint64_t program_hash;    // of the options, and `program_source` without comments and spacing
  uint64_t hash;            // of the options, `source` likewise, and the template's own launches
  bool takes_offsets;       // as parameters of its kernels; any other gets sub-buffers
  bool may_need_alignment;  // unaligned calls may need a second variant
  struct shared_source *shared, *shared_program;  // these hold the texts above
  arena memory;
} gen_variant;

// `config` is a JSON object; what it leaves out comes from the default. One that is not in the
// template's space at this shape is KW_INVALID. `out` is empty after a failure.
kw_status gen_variant_create(gen_template *t, const char *shape, const char *config,
                             gen_variant *out);
// The template's default or, if that breaks a constraint, the closest variant that does not.
kw_status gen_variant_default(gen_template *t, const char *shape, gen_variant *out);
// The template's reference, or the default if it has none. Either is for dense arrays.
kw_status gen_variant_reference(gen_template *t, const char *shape, gen_variant *out);
// The reference in higher precision, of a template that `has_precise`. It may have no launches.
kw_status gen_variant_precise(gen_template *t, const char *shape, gen_variant *out);
// What serves unaligned calls beside the variant `config`: the same configuration if it allows
// them, and otherwise the default for them.
kw_status gen_variant_unaligned(gen_template *t, const char *shape, const char *config,
                                gen_variant *out);
// A hash of everything that a variant's source comes from, the generator and the device included.
hash_name gen_source_recipe(const gen_template *t, const char *shape, const char *config);
// Gives the template the source that was stored for this recipe, so that it need not generate it.
kw_status gen_source_recall(gen_template *t, const char *shape, const char *config,
                            const char *source, const char *options, const char *reads);
// Whether `config` still generates, at `shape`, the variant that has the hash `variant`.
kw_status gen_variant_is_current(gen_template *t, const char *shape, const char *config,
                                 const char *variant, bool *current);
// How many launches one call makes, repeats included.
double gen_variant_launches(const gen_variant *v);
double gen_variant_scratch_bytes(const gen_variant *v);
void gen_variant_free(gen_variant *variant);

#endif
