// What the engine tells its caller while it works, and how the caller stops it.
#ifndef KWHET_TUNER_ENGINE_PROGRESS_H
#define KWHET_TUNER_ENGINE_PROGRESS_H

#include "tuner/engine/result.h"

typedef enum {
  DOING_REFERENCE,
  DOING_TRIALS,
  DOING_FINALIST_BUILDS,
  DOING_FINALS,
  DOING_WINNER_CHECKS,
  DOING_BINARY,
} tune_activity;

// How far one problem has got.
typedef struct {
  tune_activity activity;
  size_t tried, failed;
  double total;         // the variants that will be tried at most, or -1 if that is not known
  double best_ms;       // 0 until a variant has passed
  double seconds_left;  // an estimate; infinite if there is none
  bool may_end_sooner;  // the search stops by itself once more of it is unlikely to pay
} tune_status;

typedef enum {
  EVENT_NO_REFERENCE,      // `problem`'s template has none, so its default serves as one
  EVENT_SEARCH_BEGINS,     // at `problem`, with `seconds_left` of the whole request
  EVENT_SEARCH_RESUMES,    // likewise, at a problem that has been searched before
  EVENT_SEARCH_ENDS,       // with `result`
  EVENT_NEIGHBOURS_BEGIN,  // `count` winners of nearby shapes are tried at `problem`
  EVENT_NEIGHBOUR_WINS,    // one of those is the new winner in `result`
  EVENT_REACH_BEGINS,      // the winner in `result` is compared with the default at other shapes
  EVENT_COVER_BEGINS,      // the winners in the range of `problem` are compared all over it
  EVENT_COVER_ENDS,        // with `count` results, from `result` on
  EVENT_STATUS,            // `status`, a few times a second
  EVENT_WARNING,           // `warning`
} tune_event_kind;

// It is valid only during the call that reports it.
typedef struct {
  tune_event_kind kind;
  const tune_problem *problem;
  const tune_result *result;
  double seconds_left;
  size_t count;
  tune_status status;
  const char *warning;
} tune_event;

typedef enum {
  STOP_NEVER,
  STOP_SOON,  // end the search, but hold short finals so that a winner is stored
  STOP_NOW,
} stop_request;

typedef struct {
  void (*report)(void *context, const tune_event *event);
  stop_request (*wants_stop)(void *context);  // asked many times a second
  void *context;
} tune_observer;

#endif
