// How many times to run a variant, and which runs to believe. It reads no clock of its own.
#ifndef KWHET_TUNER_ENGINE_MEASURE_SAMPLING_H
#define KWHET_TUNER_ENGINE_MEASURE_SAMPLING_H

#include "tuner/engine/measure/statistics.h"

enum { MOST_ROUNDS = 64 };
// A call that is longer than the first needs no warm-up. One that is longer than the second is made
// as seldom as possible, since noise hardly shows in it and a few calls would take all the time.
enum { LONG_CALL_MS = 200, SLOW_CALL_MS = 1000 };

// How long a sample takes, in a trial and in the finals. The wait at its end costs about 10 us.
enum { TRIAL_BATCH_MS = 1, FINALS_BATCH_MS = 8 };

// A variant that is more than this many times slower than the best did not lose by noise, and is no
// finalist.
#define FINALIST_REACH 1.3

typedef struct {
  // Makes `calls` calls back to back, and returns the milliseconds that all of them took.
  double (*run)(void *context, size_t calls);
  void *context;
  double batch_ms;           // a sample should take this long; 0 keeps it to one call
  size_t most_calls;         // in a sample; 0 for no limit
  double earlier_ms;         // what a call took when it was verified, or 0
  size_t calls;              // in a sample; starts at 0, and is set by the functions below
  double spent_ms, warm_ms;  // in all, and for a call at the end of its warm-up
} sampler;

typedef enum {
  SAMPLED,
  SAMPLED_HOPELESS,  // so much slower than the best that it was dropped at once
  SAMPLED_NOTHING,   // the clock gave no usable time
} sampling_outcome;

// Times one variant, with less care the further it is behind `best_ms`, which is 0 if there is
// none.
sampling_outcome sample_variant(sampler *s, double best_ms, timing *out);

// Times several variants in rounds, each once in a round, for about `budget_ms`. `samples[i]` gets
// the time of a call of variant i in each round; one that is far behind sits out all but the first
// few, and has those repeated. Returns the number of rounds, or 0 if the clock gave no usable time.
size_t sample_interleaved(sampler *samplers, size_t count, double budget_ms,
                          double (*samples)[MOST_ROUNDS]);

#endif
