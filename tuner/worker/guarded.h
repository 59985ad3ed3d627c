// A device buffer between two zones of poison, which show a write just outside it.
#ifndef KWHET_TUNER_WORKER_GUARDED_H
#define KWHET_TUNER_WORKER_GUARDED_H

#include "tuner/worker/worker.h"

// Each zone's bytes: a multiple of every device's alignment for sub-buffers.
enum { GUARD = 16384 };

typedef struct {
  cl_mem whole, body;  // the body is a sub-buffer, and NULL if it is empty
  size_t bytes;
} guarded;

// Everything is poisoned at first. Call guarded_free whatever the outcome.
kw_status guarded_create(worker *w, size_t bytes, guarded *g);
void guarded_free(guarded *g);

// Poisons the guards, and sets the body to a repeated word.
void guarded_reset(worker *w, const guarded *g, uint32_t word);
// False if a guard was written; the error text then says where, calling the buffer `name`.
bool guarded_intact(worker *w, const guarded *g, const char *name);

#endif
