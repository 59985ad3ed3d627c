// What a search knows before it measures anything: the stored trials, the defaults, and the winners
// at other shapes and on other devices.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "generator/place.h"
#include "generator/template_space.h"
#include "tuner/support/system.h"
#include "tuner/tune/tuning.h"

enum { MOST_BORROWED = 6 };

// A configuration from elsewhere may name what this template lacks, or break a constraint here.
static kw_status valid_point(tuning *t, const char *config, point *out, bool *valid) {
  const kw_status status = template_space_point(&t->space, config, out);
  *valid = false;
  if (status == KW_INVALID) return KW_OK;
  return status ? status : space_contains(&t->space, out, valid);
}

static const char *config_of(tuning *t, const point *p) {
  text config = {0};
  space_config(&t->space, p, &config);
  const char *kept = must_keep(&t->memory, config.data);
  text_free(&config);
  return kept;
}

// A stored trial counts if its configuration still generates the variant that was measured.
static kw_status recall_trials(tuning *t) {
  for (size_t i = 0; i < t->ledger.earlier_count; i++) {
    point p;
    bool valid, is_new;
    size_t entry = NO_ENTRY;
    TRY(valid_point(t, t->ledger.earlier[i].config, &p, &valid));
    if (valid && !search_tried(&t->search, &p))
      TRY(ledger_find(&t->ledger, config_of(t, &p), true, &entry, &is_new));
    if (entry != NO_ENTRY) search_tell(&t->search, &p, t->ledger.entries[entry].time.ms);
  }
  return KW_OK;
}

// What was measured before an edit, and has changed with it, is worth measuring again first.
static kw_status hint_edited(tuning *t) {
  const db_trial *best = NULL;
  point best_point;
  for (const db_trial *trial = t->ledger.earlier;
       trial < t->ledger.earlier + t->ledger.earlier_count; trial++) {
    point p;
    bool valid = false;
    if (trial->ms > 0 && (!best || trial->ms < best->ms))
      TRY(valid_point(t, trial->config, &p, &valid));
    if (!valid || search_tried(&t->search, &p)) continue;
    best = trial;
    best_point = p;
  }
  if (best) search_hint(&t->search, &best_point, false);
  return KW_OK;
}

static kw_status hint(tuning *t, const char *config, bool always, const char **canonical) {
  point p;
  bool valid;
  TRY(valid_point(t, config, &p, &valid));
  if (valid) search_hint(&t->search, &p, always);
  if (valid && canonical) *canonical = config_of(t, &p);
  return KW_OK;
}

static kw_status hint_algorithms(tuning *t) {
  kw_status status = KW_OK;
  for (size_t i = 0; !status && t->space.branch_count > 1 && i < t->space.branch_count; i++) {
    text config = {0};
    text_printf(&config, "{\"algorithm\":%s}", t->space.params[0].texts[i]);
    status = hint(t, text_string(&config), false, NULL);
    text_free(&config);
  }
  return status;
}

// Another choice, such as another type, counts for more than any size; another device for less.
static double remoteness(tuning *t, const gen_place *place, const db_problem *other) {
  const db_problem *here = &t->ledger.key;
  const gen_place there = gen_place_of(t->template, other->shape, &t->memory);
  if (other->builtin != here->builtin || !there.sizes) return INFINITY;
  return fmin(gen_distance(place, &there), 100) +
         (strcmp(other->device_id, here->device_id) ? 4 : 0) +
         (strcmp(other->driver, here->driver) ? 0.01 : 0);
}

static kw_status hint_nearest(tuning *t, const db_winner *winners, size_t count, bool are_stored) {
  const gen_place place = gen_place_of(t->template, t->ledger.key.shape, &t->memory);
  double *distances = must_have(arena_alloc(&t->memory, count, sizeof *distances));
  for (size_t i = 0; i < count; i++) distances[i] = remoteness(t, &place, &winners[i].problem);
  for (size_t taken = 0; taken < MOST_BORROWED && taken < count; taken++) {
    size_t nearest = 0;
    for (size_t i = 1; i < count; i++) nearest = distances[i] < distances[nearest] ? i : nearest;
    const db_winner *w = &winners[nearest];
    const bool previous =
        are_stored && distances[nearest] == 0 && !strcmp(w->problem.shape, t->ledger.key.shape);
    if (!isfinite(distances[nearest]) || (t->guest_count && !previous)) break;
    if (previous) t->previous_variant = hash_to_name(strtoull(w->variant, NULL, 16));
    if (previous) t->previous_ms = w->ms;
    TRY(hint(t, w->config, previous, previous ? &t->previous_config : NULL));
    distances[nearest] = INFINITY;
  }
  return KW_OK;
}

// Presets that cannot be read are only hints the fewer.
static kw_status hint_winners(tuning *t) {
  const db_problem *here = &t->ledger.key;
  db_winner *winners;
  size_t count;
  TRY(db_winners(t->database, &(db_filter){.kernel = here->kernel}, &t->memory, &winners, &count));
  TRY(hint_nearest(t, winners, count, true));
  if (db_presets(here->kernel, here->device_id, &t->memory, &winners, &count)) return KW_OK;
  return hint_nearest(t, winners, count, false);
}

static kw_status hint_guests(tuning *t) {
  for (size_t i = 0; i < t->guest_count; i++) TRY(hint(t, t->guests[i], true, NULL));
  t->search.hints_only = true;
  return KW_OK;
}

kw_status tuning_prepare(tuning *t) {
  point standard;
  TRY(template_space_default(&t->space, &standard));
  t->default_config = config_of(t, &standard);
  search_hint(&t->search, &standard, true);
  TRY(recall_trials(t));
  TRY(hint_winners(t));
  if (t->guest_count) return hint_guests(t);
  TRY(hint_edited(t));
  return hint_algorithms(t);
}
