// What the tuner and its workers say to each other.
//
// A worker is this program, run as `kwhet __worker`. It sends REPLY_STARTED, and gets a
// worker_setup. After that it gets one worker_job at a time, for which it sends a REPLY_RESULT for
// each item, and then REPLY_DONE. A worker that cannot go on logs the reason and exits.
#ifndef KWHET_TUNER_ENGINE_WORKER_PROTOCOL_H
#define KWHET_TUNER_ENGINE_WORKER_PROTOCOL_H

#include <stdatomic.h>

#include "base/os/process.h"
#include "db/db.h"
#include "tuner/engine/measure/sampling.h"
#include "tuner/engine/user_data.h"

#define WORKER_COMMAND "__worker"
// The configuration that stands for the template's reference in JOB_SIMULATE.
#define SIMULATE_REFERENCE "reference"
enum { JOB_MOST_ITEMS = 32 };

// The template's files come from the tuner, so that editing them does not disturb a run.
typedef struct {
  size_t device_index;
  const char *device_json;  // the device as the template is to see it
  const char *lock_name;    // the same for all workers that share the hardware
  const char *folder;
  const char *temp_path;  // the tuner's temporary folder
  bool unverified;        // compare no answers
  named_text files[BUNDLE_MOST_FILES];
  size_t file_count;
  user_data data;
} worker_setup;

typedef enum {
  JOB_REFERENCE,  // check that the reference and the data are usable, and time the reference
  JOB_TRIAL,      // verify and time each item; with none, just get ready for the shape
  JOB_PREBUILD,   // build the item alone and verify it, which fills the driver's cache
  JOB_PROBE,      // see whether the item ever ends, at a small shape
  JOB_FINALS,     // build the items one by one, verify them, and time them in interleaved rounds
  JOB_CHECK,      // verify the item with hard data; with none, just run the reference
  JOB_GIVEN,      // verify the item with the user's data
  JOB_BINARY,     // fetch the item's binary, and verify what that builds
  JOB_LIMITS,     // measure the device's bandwidth, arithmetic and launch cost
  JOB_SIMULATE,   // run the item once and without guards, for Oclgrind
  JOB_KIND_COUNT,
} job_kind;

typedef struct {
  job_kind kind;
  const char *shape;
  const char *configs[JOB_MOST_ITEMS];  // the items
  size_t count;
  uint64_t seed;               // of the data
  bool cold;                   // flush the caches before each timed call
  bool alone;                  // build each item as a program of its own
  size_t call;                 // which of the user's calls JOB_GIVEN is for
  bool is_unaligned;           // JOB_BINARY is for the variant that serves unaligned calls
  unsigned gaps;               // a bit for each gen_gaps that JOB_CHECK tries too
  double best_ms;              // of the search so far, or 0
  double reference_ms;         // 0 if it has not run
  double budget_ms, batch_ms;  // of JOB_FINALS: the time for all samples, and for one
} worker_job;

typedef struct {
  trial_status status;
  timing time;
  bool disagrees;     // it ran, and its answer was not the reference's
  bool elsewhere;     // it failed at another shape, or on other data
  bool had_company;   // other items shared its program or the device's memory
  bool is_transient;  // the failure is not the variant's, and is not to be stored
  double build_ms;
  char detail[2048];
  double samples[MOST_ROUNDS];  // of JOB_FINALS: its time in each round
  size_t sample_count;
} item_result;

// What the reference took, which is the guide to what variants will take.
typedef struct {
  double ms, build_seconds, verify_seconds;
} reference_costs;

// A buffer as Oclgrind's reports know it.
typedef struct {
  const char *name;
  uint64_t address;
  size_t bytes, element_bytes;
} simulated_buffer;

// What a job gives besides its items' results. What its kind does not give is zero.
typedef struct {
  reference_costs reference;  // JOB_FINALS gives only its time
  uint64_t reference_variant;
  char blindness[1024];  // why the comparison could not fail, if so
  char warning[512];     // from any kind of job
  struct {
    double gbps, gflops, gflops_f64, launch_ms;
  } limits;
  struct {
    uint64_t program_hash;
    unsigned char *bytes;
    size_t size;
  } binary;
  struct {
    simulated_buffer *buffers;
    size_t count;
    bool has_vectors_of_16, has_padding, has_images;
  } simulation;
} job_output;

typedef enum {
  REPLY_STARTED,
  REPLY_VERIFIED,  // an item of a trial is right, and that one run took `result.time.ms`
  REPLY_RESULT,    // of `item`
  REPLY_DONE,      // with `output`
} reply_kind;

typedef struct {
  reply_kind kind;
  size_t item;
  item_result result;
  job_output output;
} worker_reply;

// All of these are false if the other side has gone. What is received is kept in `memory`.
bool send_setup(channel c, const worker_setup *setup);
bool receive_setup(channel c, arena *memory, worker_setup *setup);
bool send_job(channel c, const worker_job *job);
bool receive_job(channel c, arena *memory, worker_job *job);
bool send_reply(channel c, const worker_reply *reply);
// Also false if the reply makes no sense, as when a variant has overwritten the worker's memory.
bool receive_reply(channel c, arena *memory, worker_reply *reply);

typedef enum {
  PHASE_WAITING,  // for a job
  PHASE_QUEUED,   // for the device's lock
  PHASE_BUILDING,
  PHASE_STARTING,  // a first launch, which a driver may have to compile
  PHASE_RUNNING,
  PHASE_CHECKING,
} worker_phase;

// Who is to blame if the worker dies now, when it is not an item.
enum { BLAME_SETUP = -1, BLAME_REFERENCE = -2, BLAME_BATCH = -3 };

// What a worker is doing, for time limits and for blame. It is in shared memory and not in replies,
// so that the tuner is not woken while something is being timed. The worker sets `since` first.
typedef struct {
  _Atomic double since;
  atomic_int phase, item;
} shared_activity;

#endif
