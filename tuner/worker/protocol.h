// How the tuner and its workers talk.
//
// A worker is `kwhet __worker`, with a socket as descriptor 3 and a shared page as descriptor 4.
// A message is a list of keys and values; a key may repeat.
//
// To the worker:
// - once: device, lock, facts (the device as the template sees it), folder, a name and content for
//   each file of the template, and for supplied data, given_shape and each array's path;
// - a job: op, shape, seed, cold, alone, best_ms, budget_ms, and a config for each item.
//
// From the worker, after an empty message that says it has started:
// - reply=result: item, status, detail, ms, spread, disagrees, elsewhere, and each sample;
// - reply=verified: the ms of the run that verified an item of a trial;
// - reply=done, at the end of the job; for JOB_REFERENCE, with its costs; for JOB_BINARY, with
//   the binary in hex and the program's hash; for JOB_LIMITS, with the rates; and for
//   JOB_SIMULATE, with each buffer's name, address, bytes and element size.
//
// A worker that cannot go on writes the reason to standard error and exits.
#ifndef KWHET_TUNER_WORKER_PROTOCOL_H
#define KWHET_TUNER_WORKER_PROTOCOL_H

#include <stdatomic.h>

#include "base/text.h"

#define WORKER_COMMAND "__worker"
enum { WORKER_SOCKET = 3, WORKER_PAGE = 4, JOB_MOST_ITEMS = 16 };

typedef enum {
  JOB_REFERENCE,  // check that the reference is usable, and time it
  JOB_TRIAL,      // verify and time each item; with none, just get ready for the shape
  JOB_REHEARSE,   // build the item alone and verify it, which fills the driver's cache
  JOB_PROBE,      // see whether the item ever ends, at a small shape
  JOB_MATCH,      // build the items one by one, verify them, and time them in turn
  JOB_CHECK,      // verify the item with hard data; with none, just run the reference
  JOB_BINARY,     // fetch the item's binary, and verify what that builds
  JOB_LIMITS,     // measure the device's bandwidth, arithmetic and launch cost
  JOB_SIMULATE,   // run the item, or else the reference, once and without guards, for Oclgrind
} job_op;

typedef enum {
  PHASE_WAITING,
  PHASE_BUILDING,
  PHASE_STARTING,  // a first launch, which a driver may have to compile
  PHASE_RUNNING,
  PHASE_CHECKING,
} worker_phase;

// Who is to blame if the worker dies now, when it is not an item.
enum { BLAME_SETUP = -1, BLAME_REFERENCE = -2, BLAME_BATCH = -3 };

// What the worker is doing. The tuner reads this to apply time limits and to assign blame, and is
// not woken by it while something is being timed.
typedef struct {
  _Atomic double since;
  atomic_int phase, item;
} worker_page;

typedef struct {
  text bytes;  // keys and values, each ending in a zero byte
} message;

void message_add(message *m, const char *key, const char *value);
void message_add_number(message *m, const char *key, double value);
void message_add_bytes(message *m, const char *key, const unsigned char *bytes, size_t count);
// For a key that is made of a kind and a name. The second gives NULL if there is none.
void message_add_keyed(message *m, const char *kind, const char *name, const char *value);
const char *message_keyed(const message *m, const char *kind, const char *name);
// The value of the key's `n`th occurrence, or NULL.
const char *message_nth(const message *m, const char *key, size_t n);
// These two give "" and 0 for a missing key.
const char *message_text(const message *m, const char *key);
double message_number(const message *m, const char *key);
// The caller frees the result, which is NULL if the value is not what message_add_bytes makes.
unsigned char *message_bytes(const message *m, const char *key, size_t *count);

// Sends the message and frees it. False if the other side has gone.
bool message_send(int socket, message *m);
// Replaces the message with the next one. False if the other side has gone.
bool message_receive(int socket, message *m);

#endif
