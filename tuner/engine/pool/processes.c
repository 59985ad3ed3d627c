// Workers as child processes. Each is this program started anew, because a forked copy would
// inherit a driver that no longer works.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "tuner/engine/pool/worker_interface.h"

// The time limits then hold even for a worker that never gets to say what it is doing.
static void start_clock(process *p) {
  shared_activity *activity = p->shared;
  activity->since = os_seconds();
  activity->phase = PHASE_CHECKING;
  activity->item = BLAME_SETUP;
}

static kw_status start(const char *const *wrapper, void **worker) {
  const char **words = NULL;
  size_t count = 0;
  text self = {0};
  process_add_own_path(&self);
  while (wrapper && wrapper[count]) {
    const char *word = wrapper[count];
    APPEND(words, count, word);
  }
  APPEND(words, count, wrapper ? text_string(&self) : "kwhet");
  APPEND(words, count, WORKER_COMMAND);
  APPEND(words, count, NULL);
  process *p = must_alloc(1, sizeof *p);
  const kw_status status =
      process_start(p, wrapper ? wrapper[0] : NULL, words, sizeof(shared_activity));
  free((void *)words);
  text_free(&self);
  if (status) {
    free(p);
    return FAIL(status, "cannot start a worker: %s", error_text());
  }
  start_clock(p);
  *worker = p;
  return KW_OK;
}

static void send_setup_to(void *worker, const worker_setup *setup) {
  send_setup(((process *)worker)->channel, setup);
}

static void send_job_to(void *worker, const worker_job *job) {
  start_clock(worker);
  send_job(((process *)worker)->channel, job);
}

static bool wait_for(void *const *workers, size_t count, double seconds, bool *ready) {
  const process *all[PROCESS_MOST_WAITED_FOR] = {0};
  for (size_t i = 0; i < count; i++) all[i] = workers[i];
  return process_wait(all, count, seconds, ready);
}

static bool receive_from(void *worker, arena *memory, worker_reply *reply) {
  return receive_reply(((process *)worker)->channel, memory, reply);
}

// `since` is read last, so that a phase is never taken to be older than it is.
static worker_activity activity_of(void *worker) {
  const shared_activity *shared = ((process *)worker)->shared;
  const int item = shared->item, phase = shared->phase;
  return (worker_activity){(worker_phase)phase, item, shared->since};
}

// PoCL prints "1 error generated." for each failed build, which says nothing of the cause.
static const char *past_error_counts(const char *log) {
  for (const char *end; (end = strstr(log, " generated.\n")) && end < log + strlen("1000 warning");)
    log = strchr(end, '\n') + 1;
  return log;
}

static bool stop(void *worker, text *cause) {
  process_end end;
  process_stop(worker, &end);
  free(worker);
  if (!cause) return end.was_paused;
  const char *printed = past_error_counts(end.log);
  if (end.signal_name) text_printf(cause, "signal %d (%s)", end.number, end.signal_name);
  if (end.was_killed && !end.signal_name) text_add(cause, "ended");
  if (end.was_killed) text_add(cause, " from outside, as when the machine runs out of memory");
  if (end.is_memory_fault) text_add(cause, ": an access out of bounds, or too much private memory");
  if (*printed) text_printf(cause, "%s%s", end.signal_name ? "; it printed: " : "", printed);
  if (!cause->length) text_printf(cause, "exit status %d", end.number);
  return end.was_killed;
}

static void kill_worker(void *worker) {
  process_kill(worker);
}

const worker_interface worker_processes = {start,        send_setup_to, send_job_to, wait_for,
                                           receive_from, activity_of,   stop,        kill_worker};
