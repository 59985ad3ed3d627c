// The process that compiles, verifies and times. Whatever a variant does to it costs only that
// variant: the tuner sees it die or stall, and starts another.
#ifndef KWHET_TUNER_WORKER_WORKER_H
#define KWHET_TUNER_WORKER_WORKER_H

#include "runtime/programs.h"
#include "tuner/worker/protocol.h"
#include "tuner/worker/turns.h"

typedef struct {
  device_info device;
  cl_context context;
  cl_command_queue queue;
  program_cache programs;
  message greeting;
  gen_template template;
  turns turns;
  worker_page *page;
  struct fixture *main, *neighbour;  // of the shape being tuned, and of one just beside it
  struct cold_timer *cold;
  uint32_t guards_made;
} worker;

int worker_main(void);

// These two tell the tuner what is going on, and restart its time limit.
void worker_blame(worker *w, int item);
void worker_enter(worker *w, worker_phase phase);
// Waits for a turn, which no time limit counts.
void worker_take_turn(worker *w, turn_kind kind);

// These exit, with the error text as the reason.
_Noreturn void worker_quit(void);
void must(kw_status status);
void must_cl(cl_int code, const char *doing);

#endif
