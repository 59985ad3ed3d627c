// Where more search is likely to pay, once every shape has had a first turn.
#ifndef KWHET_TUNER_TUNE_PROSPECTS_H
#define KWHET_TUNER_TUNE_PROSPECTS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  double limit_share;    // of the device's limit that the winner reaches; 0 if that is not known
  double hope;           // the search's, from 0 to 1
  double least_seconds;  // a shorter turn would all go to the reference and the finals
  bool had_turn;         // in this round
} prospect;

// Gives the next turn to the shape with the greatest likely gain, and the part of `seconds_left`
// that its gain is of all those still waiting. False if no turn is worth its time.
bool prospects_next(prospect *all, size_t count, double seconds_left, size_t *which,
                    double *seconds);

#endif
