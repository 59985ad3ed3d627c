#include "runtime/explain.h"

#include <string.h>

static void add_evidence(const candidate *c, text *why) {
  const reach_point *p = c->evidence;
  if (!p || !c->reach.is_measured) {
    text_add(why, "its reach has not been measured");
  } else if (p->percent == 0) {
    text_printf(why, "at %s, the nearest shape that its reach was measured at, it failed",
                p->shape);
  } else {
    text_printf(why,
                "at %s, the nearest shape that its reach was measured at, it had %ld%% of the"
                " default's speed",
                p->shape, p->percent);
  }
}

void explain_winner(const candidate *chosen, const char *shape, const char **origin, text *why) {
  const db_winner *w = chosen->winner;
  const bool exact = !strcmp(w->problem.shape, shape);
  if (chosen->kind == CANDIDATE_PRESET) {
    *origin = "preset";
    text_printf(why, "shipped with kwhet for this device model, and tuned with driver %s",
                w->problem.driver);
  } else if (chosen->kind == CANDIDATE_OTHER_DRIVER) {
    *origin = "stale";
    text_printf(why, "tuned on this device model with another driver, %s,", w->problem.driver);
  } else {
    *origin = chosen->kind == CANDIDATE_EDITED ? "stale" : exact ? "tuned" : "nearest";
    text_add(why, "tuned on this device and driver");
  }
  text_printf(why, " at %s, on %s", exact ? "this shape" : w->problem.shape, w->tuned_at);
  if (chosen->kind == CANDIDATE_EDITED) text_add(why, ", but the template has changed since");
  if (db_is_busy(w->conditions)) text_add(why, ", beside a running application");
  if (exact) return;
  text_add(why, "; ");
  if (chosen->distance > 0) {
    add_evidence(chosen, why);
  } else {
    text_add(why, "only the leading dimensions differ");
  }
}

void explain_lack_of_reach(const candidate *outranked, text *why) {
  text_printf(why, ", since the %s at %s is not known to reach this far: ",
              outranked->kind == CANDIDATE_PRESET ? "preset" : "winner",
              outranked->winner->problem.shape);
  add_evidence(outranked, why);
}
