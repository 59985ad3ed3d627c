#include "tuner/engine/schedule/likely_gain.h"

#include <math.h>

#include "tuner/engine/measure/roofline.h"

// A winner's room for gain is its distance from the device's limit. That is capped, because a
// winner far from the limit is more likely held back by something that the limit leaves out than by
// a poor search. The room of one that exceeds the limit is unknown: its data stays in a cache.
static const double most_room = 0.4, unknown_room = 0.2;
static const double least_gain = 0.005;

static double likely_gain(const gain_estimate *p) {
  const bool is_known = p->limit_share > 0 && p->limit_share < ROOFLINE_EXCEEDED;
  return p->hope * (is_known ? fmin(fmax(1 - p->limit_share, 0), most_room) : unknown_room);
}

static bool pick(gain_estimate *all, size_t count, double seconds_left, size_t *which,
                 double *seconds) {
  double best = 0, total = 0;
  for (size_t i = 0; i < count; i++) {
    const double gain = likely_gain(&all[i]);
    if (all[i].was_picked || gain < least_gain || all[i].least_seconds > seconds_left) continue;
    total += gain;
    if (gain > best) *which = i;
    best = fmax(best, gain);
  }
  if (best == 0) return false;
  all[*which].was_picked = true;
  *seconds = fmax(all[*which].least_seconds, seconds_left * best / total);
  return true;
}

bool pick_by_likely_gain(gain_estimate *all, size_t count, double seconds_left, size_t *which,
                         double *seconds) {
  if (pick(all, count, seconds_left, which, seconds)) return true;
  for (size_t i = 0; i < count; i++) all[i].was_picked = false;
  return pick(all, count, seconds_left, which, seconds);
}
