// Where more search is likely to pay, once every problem has been searched for a first time.
#ifndef KWHET_TUNER_ENGINE_SCHEDULE_LIKELY_GAIN_H
#define KWHET_TUNER_ENGINE_SCHEDULE_LIKELY_GAIN_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  double limit_share;    // of the device's limit that the winner reaches; 0 if that is not known
  double hope;           // from search_hope: 0 to 1
  double least_seconds;  // less time would all go to the reference and the finals
  bool was_picked;       // in this round
} gain_estimate;

// Picks the problem with the greatest likely gain that this round has not picked yet. It gets a
// share of `seconds_left` in proportion to its gain among those. False if none is worth the time.
bool pick_by_likely_gain(gain_estimate *all, size_t count, double seconds_left, size_t *which,
                         double *seconds);

#endif
