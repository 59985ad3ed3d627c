// How the pool reaches its workers. The real ones are processes, and tests put others in their
// place.
#ifndef KWHET_TUNER_ENGINE_POOL_WORKER_INTERFACE_H
#define KWHET_TUNER_ENGINE_POOL_WORKER_INTERFACE_H

#include "tuner/engine/worker/protocol.h"

// What a worker is doing, or was doing when it died.
typedef struct {
  worker_phase phase;
  int item;      // of its job, or a BLAME_ value
  double since;  // by the engine's clock
} worker_activity;

// A failure to send shows as the worker's death at the next `receive`.
typedef struct worker_interface {
  // `wrapper` is as in worker_settings.
  kw_status (*start)(const char *const *wrapper, void **worker);
  void (*send_setup)(void *worker, const worker_setup *setup);
  void (*send_job)(void *worker, const worker_job *job);
  // Waits at most `seconds` for some to have replied or died, and marks those in `ready`. NULL
  // entries are passed over. False if the wait was interrupted.
  bool (*wait)(void *const *workers, size_t count, double seconds, bool *ready);
  // False if it has died.
  bool (*receive)(void *worker, arena *memory, worker_reply *reply);
  worker_activity (*activity)(void *worker);
  // Kills and frees it. If `cause` is not NULL it had died already: why is appended, and the result
  // tells whether something else killed it. Otherwise it tells whether something had paused it.
  bool (*stop)(void *worker, text *cause);
  // Only kills it, so that several can die at once before `stop` waits for each.
  void (*kill)(void *worker);
} worker_interface;

extern const worker_interface worker_processes;

#endif
