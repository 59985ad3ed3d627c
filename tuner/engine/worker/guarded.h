// A device buffer between two guard zones, which show a write just outside it.
#ifndef KWHET_TUNER_ENGINE_WORKER_GUARDED_H
#define KWHET_TUNER_ENGINE_WORKER_GUARDED_H

#include "tuner/engine/problem.h"
#include "tuner/engine/worker/context.h"

typedef struct {
  cl_mem whole, body;  // the body is a sub-buffer, and NULL if it is empty
  size_t bytes;
  uint32_t guard_word, poison;
} guarded;

// A word that is NaN as each of the floats in `type`, and unlike any NaN that arithmetic makes.
// `type` may be NULL, here and below.
uint32_t poison_for(const element_type *type);

// The body is poisoned at first. `written` says whether kernels may write to it.
// Call guarded_free whatever the outcome.
kw_status guarded_create(worker *w, const element_type *type, size_t bytes, bool written,
                         guarded *g);
void guarded_free(guarded *g);

// Mends the guards, and sets the body to a repeated word.
void guarded_reset(worker *w, const guarded *g, uint32_t word);
// False if a guard was written; the error text then says where, calling the buffer `name`.
bool guarded_intact(worker *w, const guarded *g, const char *name);

#endif
