// A problem's arrays as blocks of larger buffers: at an offset, and with gaps between their rows.
// Data is generated and compared in dense arrays, and only passes through these for a call. The
// rest of each buffer holds its guards' word, which spoils a result if it is read and shows if it
// is written.
#ifndef KWHET_TUNER_ENGINE_WORKER_PLACEMENT_H
#define KWHET_TUNER_ENGINE_WORKER_PLACEMENT_H

#include "tuner/engine/worker/guarded.h"
#include "tuner/engine/worker/tools.h"

// A template that takes no offsets gets none.
typedef enum { OFFSETS_NONE, OFFSETS_ALIGNED, OFFSETS_ODD } offset_kind;

typedef struct {
  offset_kind kind;
  const char *only;  // the one array that has an offset, or NULL for all
} array_offsets;

// No one value spoils every result: fmax ignores a NaN, and a least value ignores a huge one.
typedef enum { FILLER_POISON, FILLER_GREATEST, FILLER_LEAST, FILLER_KINDS } gap_filler;

typedef struct {
  tools *tools;
  gen_problem problem;
  size_t offsets[GEN_MOST_ARGS];
  guarded buffers[GEN_MOST_ARGS];     // zeroed for a scalar, an image or an empty array
  uint32_t checksums[GEN_MOST_ARGS];  // of each, without its array
} placement;

// `t` is for the same shape, but for its leading dimensions. Fails only if the template or the
// device refuses the shape.
kw_status placement_create(tools *t, const char *shape, array_offsets offsets, placement **out);
// Accepts NULL, as do those below.
void placement_free(placement *p);

// Fills the gaps of the arrays that are read anew. False if that changes none of them.
bool placement_refill(placement *p, gap_filler filler);

// These copy argument `arg` from and to its dense array.
void placement_load(placement *p, size_t arg, cl_mem dense);
void placement_save(placement *p, size_t arg, cl_mem dense);
// False if anything but the arrays was written; the error text then says where, and it is mended.
// The arrays must be loaded again afterwards.
bool placement_intact(placement *p);

#endif
