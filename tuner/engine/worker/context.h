// What all parts of a worker share: its device and template, and its links to the tuner.
#ifndef KWHET_TUNER_ENGINE_WORKER_CONTEXT_H
#define KWHET_TUNER_ENGINE_WORKER_CONTEXT_H

#include "runtime/programs.h"
#include "tuner/engine/worker/device_lock.h"
#include "tuner/engine/worker/protocol.h"

typedef struct {
  worker_setup setup;
  device_info device;
  cl_context context;
  cl_command_queue queue;
  program_cache programs;
  gen_template template;
  device_lock lock;
  channel to_tuner;
  shared_activity *activity;
  uint32_t guards_made;
  text stand_in;  // the configuration that serves as the reference, if the default does not build
  text warning;   // for the tuner, with the end of this job
} worker;

// These two tell the tuner what is going on, and restart its time limit.
void worker_blame(worker *w, int item);
void worker_enter(worker *w, worker_phase phase);
// Waits for the device's lock. No time limit counts the wait.
void worker_use_device(worker *w, device_use use);

// Only the first warning of a job is kept.
void worker_warn(worker *w, const char *format, ...) PRINTF_LIKE(2);

// These end the worker if they fail.
cl_mem worker_allocate(worker *w, size_t bytes);
void worker_read(worker *w, cl_mem buffer, size_t offset, size_t bytes, void *into);
void worker_write(worker *w, cl_mem buffer, size_t bytes, const void *from);
void worker_copy(worker *w, cl_mem from, cl_mem to, size_t bytes);
// Copies a file from user_data_path to the device.
void worker_upload(worker *w, const char *path, size_t bytes, cl_mem into);
// Fails if the problem needs data of the user's that there is none of at its shape.
kw_status worker_require_data(const worker *w, const gen_problem *problem);

// After a failure these end the worker, with the error text as the reason.
void must(kw_status status);
void must_cl(cl_int code, const char *doing);

#endif
