// Shapes that derive from others. They come in their stored form, and last as long as `memory`.
#ifndef KWHET_GENERATOR_SHAPES_H
#define KWHET_GENERATOR_SHAPES_H

#include "generator/place.h"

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

// Other shapes at which a variant tuned for `shape` must be right too. Their arrays are dense.
kw_status gen_shape_relatives(gen_template *t, const char *shape, arena *memory,
                              const char *relatives[GEN_RELATIVES]);

enum { GEN_SAMPLES = 4 };

// Small shapes like `shape`, whose sizes multiply to about `most` at most. Some may be alike.
kw_status gen_shape_samples(gen_template *t, const char *shape, size_t most, arena *memory,
                            const char *samples[GEN_SAMPLES]);

typedef enum {
  GEN_NO_GAPS,
  GEN_ALIGNED_GAPS,
  GEN_ODD_GAPS,
  GEN_FIRST_GAP,  // one leading dimension is odd, and the other arrays are dense
  GEN_SECOND_GAP,
  GEN_FURTHER_GAPS,
  GEN_GAP_KINDS
} gen_gaps;

// `shape` with each kind of leading dimensions. All are alike if the template has none.
kw_status gen_shape_gaps(gen_template *t, const char *shape, arena *memory,
                         const char *shapes[GEN_GAP_KINDS]);

// The least and greatest shapes of a range such as "m=1..8Ki,n=64".
kw_status gen_shape_ends(gen_template *t, const char *range, arena *memory, const char *ends[2]);

// Which sizes become odd, unless they are tiny.
typedef struct {
  uint64_t sizes;  // a bit for each
  // One below a power of two fills a variant's tiles as evenly as that does, and one above starts
  // another tile. That shows when a CPU's few cores have too few tiles to share.
  bool rounds_up;
} gen_ragged;

// The dense shape with the choices of `like` that is nearest to `place`.
kw_status gen_shape_at(gen_template *t, const char *like, const gen_place *place, gen_ragged ragged,
                       arena *memory, const char **shape);

#endif
