// Workers that run nothing, and a clock that moves only while they are waited for. With these the
// engine goes through hours of tuning in milliseconds, and the same way every time.
#ifndef KWHET_TESTS_SUPPORT_FAKE_WORKERS_H
#define KWHET_TESTS_SUPPORT_FAKE_WORKERS_H

#include "tests/support/testing.h"
#include "tuner/engine/engine.h"
#include "tuner/engine/pool/worker_interface.h"

typedef enum {
  FAKE_FINE,
  FAKE_CRASHES,
  FAKE_HANGS,
  FAKE_CRASHES_COMPILER,
  FAKE_HANGS_COMPILER,
  FAKE_IS_KILLED,  // from outside
  FAKE_IS_PAUSED,  // and never continued
  FAKE_IS_RESET,   // by a watchdog, after two seconds
} fake_fault;

// What a worker makes of one item.
typedef struct {
  double ms;
  double jitter;  // in the finals, its rounds are slower and faster by up to this share
  trial_status status;
  fake_fault fault;
  const char *detail;  // of a failed status; may be NULL
} fake_outcome;

// What a worker is asked. `v` is the variant's one parameter, or FAKE_REFERENCE or FAKE_BATCH.
typedef struct {
  job_kind kind;
  int n, v;
  size_t served;  // the items that this worker was sent before this job
} fake_call;

enum { FAKE_REFERENCE = -1, FAKE_BATCH = -2, FAKE_MOST_EVENTS = 4096 };

typedef struct {
  tune_event_kind kind;
  size_t problem;  // its place in the request, for a search
  double time;
} fake_event;

// Set `behave` and the request's own fields after fake_open.
typedef struct {
  fake_outcome (*behave)(fake_call call);
  fake_fault limits_fault;
  double stop_soon_at, stop_now_at;  // by the fake clock
  tune_request request;
  device_info device;

  double now;
  size_t workers_started;
  fake_event events[FAKE_MOST_EVENTS];  // of the last tuning, without EVENT_STATUS
  size_t event_count;
  tune_results results;
} fake_engine;

extern fake_engine fake;

// Starts afresh, with an empty database and a template whose variants are v=0 to v=count-1. Each of
// `sizes`, which ends with 0, is a problem. A call moves 1,000 bytes for each of its n.
void fake_open(int count, const int *sizes);
// A cmocka teardown.
int fake_close(void **state);
// Runs the engine, and checks that it leaves no worker behind.
kw_status fake_tune(void);
// The `v` of a result's winner, or -1.
int fake_winner(size_t problem);
// Rows from the database, as `query` gives them.
const char *fake_query(const char *sql);

#endif
