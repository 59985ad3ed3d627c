// What the library and the layer say to the command, which tunes for them in a helper process.
//
// The application sends one request, and the command sends replies until one is TUNING_ENDED. The
// library answers each of the others with TUNING_HEARD, and is sent no more progress until then, so
// an application that is paused holds nothing up. The two may be of different releases, so a change
// to any of this needs a new TUNING_COMMAND.
#ifndef KWHET_RUNTIME_TUNING_PROTOCOL_H
#define KWHET_RUNTIME_TUNING_PROTOCOL_H

#include <stdint.h>

#include "base/hash.h"

#define TUNING_COMMAND "__tune-for-application-1"

enum { TUNING_TEXT_BYTES = 4096 };

typedef enum {
  TUNING_OF_SHAPE,     // in full
  TUNING_STEP,         // the next step of that, in the background
  TUNING_OF_LAUNCHES,  // that the layer records, for as long as the program runs
} tuning_task;

// Paths are absolute.
typedef struct {
  uint64_t task, trials;  // 0 trials are no limit
  double seconds;         // may be infinite
  uint64_t card;          // from device_card
  hash_name target;       // the device's
  char database[TUNING_TEXT_BYTES], kernel[TUNING_TEXT_BYTES], shape[TUNING_TEXT_BYTES];
  char config[TUNING_TEXT_BYTES];  // that of the application's plan, or empty
} tuning_request;

// Single bytes, which may follow the request.
enum { TUNING_HEARD = 'h', TUNING_DEVICE_IN_USE = 'u' };

typedef enum {
  TUNING_WAITS,     // for another application's tuning of the same problem
  TUNING_GOES_ON,   // `text` tells the activity
  TUNING_RECORDS,   // the layer is to record into the folder in `text`
  TUNING_HAS_NEWS,  // of a kind of launch, in `text`: with a `status` of KW_OK it has a winner
  TUNING_ENDED,     // with `status`, which `text` explains unless it is KW_OK
} tuning_news;

typedef struct {
  uint64_t news, status;
  uint64_t has_more;  // another step would have something to do
  uint64_t trials;
  double fraction, best_ms;
  char text[TUNING_TEXT_BYTES];
} tuning_reply;

#endif
