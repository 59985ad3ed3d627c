#include "tuner/tune/prospects.h"

#include <math.h>

// A winner far from the limit is more likely held back by something that the limit leaves out than
// by a poor search. One well beyond it lives in a cache, where the limit tells nothing.
static const double most_room = 0.4, unknown_room = 0.2, beyond = 1.1;
static const double least_gain = 0.005;

static double likely_gain(const prospect *p) {
  const bool is_known = p->limit_share > 0 && p->limit_share < beyond;
  return p->hope * (is_known ? fmin(fmax(1 - p->limit_share, 0), most_room) : unknown_room);
}

static bool pick(prospect *all, size_t count, double seconds_left, size_t *which, double *seconds) {
  double best = 0, total = 0;
  for (size_t i = 0; i < count; i++) {
    const double gain = likely_gain(&all[i]);
    if (all[i].had_turn || gain < least_gain || all[i].least_seconds > seconds_left) continue;
    total += gain;
    if (gain > best) *which = i;
    best = fmax(best, gain);
  }
  if (best == 0) return false;
  all[*which].had_turn = true;
  *seconds = fmax(all[*which].least_seconds, seconds_left * best / total);
  return true;
}

bool prospects_next(prospect *all, size_t count, double seconds_left, size_t *which,
                    double *seconds) {
  if (pick(all, count, seconds_left, which, seconds)) return true;
  for (size_t i = 0; i < count; i++) all[i].had_turn = false;
  return pick(all, count, seconds_left, which, seconds);
}
