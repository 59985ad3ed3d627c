// One problem's time: how much the finals will take, and so how much is left for the search.
#ifndef KWHET_TUNER_ENGINE_STAGES_BUDGET_H
#define KWHET_TUNER_ENGINE_STAGES_BUDGET_H

#include "tuner/engine/worker/protocol.h"

typedef struct {
  double started, deadline;  // by the engine's clock; the deadline may be infinite
  size_t workers;
  bool on_cpu, takes_blocks;
  reference_costs reference;  // zero until the reference has run
} time_budget;

// In these, `best_ms` is the fastest time so far, and `now` the engine's clock.

// Whether there is time for a few more calls of `ms` each, or they are not slow anyway.
bool budget_affords(const time_budget *b, double ms, double now);
// The seconds to keep for the finals, the winner's checks and its binary.
double budget_finals_seconds(const time_budget *b, double best_ms, double now);
// How many of the fastest variants to enter, besides the default and the previous winner.
size_t budget_finalists(const time_budget *b, double best_ms, double now, bool must_hurry);
// How long to time `count` finalists for, in milliseconds.
double budget_timing_ms(const time_budget *b, double best_ms, double now, bool must_hurry,
                        size_t count);
// How long to wait for trials past the deadline while no variant has passed, as a clock time.
double budget_last_chance(const time_budget *b);

#endif
