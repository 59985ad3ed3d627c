#include "tuner/engine/schedule/neighbours.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "generator/variant.h"
#include "runtime/candidates.h"
#include "runtime/catalog.h"
#include "tuner/engine/stages/trial_log.h"

typedef struct {
  db *database;
  const tune_problem *problems;
  size_t problem_count;
  candidate_list winners;
  arena *memory;
} neighbourhood;

static bool is_near(const neighbourhood *n, const candidate *from, const candidate *to) {
  const double distance = gen_distance(&from->place, &to->place);
  size_t nearer = 0;
  for (const candidate *c = n->winners.all;
       c < n->winners.all + n->winners.count && nearer < NEIGHBOURS; c++)
    nearer += c != from && !c->passed_over && gen_distance(&from->place, &c->place) < distance;
  return isfinite(distance) && nearer < NEIGHBOURS;
}

static bool was_just_tuned(const neighbourhood *n, const candidate *c) {
  for (size_t i = 0; i < n->problem_count; i++) {
    if (!strcmp(n->problems[i].at.shape, c->winner->problem.shape)) return true;
  }
  return false;
}

// Adds `other` to the challenge at the shape of `own`, if it applies there and has not been tried.
static kw_status add_challenger(neighbourhood *n, candidate *own, candidate *other, challenge *to) {
  gen_template *t = n->problems->template;
  const char *config = other->winner->config;
  for (size_t i = 0; i < to->count; i++) {
    if (!strcmp(to->configs[i], config)) return KW_OK;
  }
  TRY(candidate_check(other, n->database, t));
  TRY(candidate_check(own, n->database, t));
  gen_variant variant;
  if (other->kind != CANDIDATE_CURRENT || own->kind != CANDIDATE_CURRENT ||
      to->count == MOST_CHALLENGERS || gen_variant_create(t, to->shape, config, &variant))
    return KW_OK;
  const hash_name name = hash_to_name(variant.hash);
  gen_variant_free(&variant);
  db_trial *trial;
  TRY(db_last_trial(n->database, &own->winner->problem, name.hex, n->memory, &trial));
  if (!trial) to->configs[to->count++] = must_keep(n->memory, config);
  return KW_OK;
}

static kw_status list_challenges(neighbourhood *n, challenge *found, size_t *count) {
  candidate *const first = n->winners.all, *const end = first + n->winners.count;
  for (candidate *own = first; own < end; own++) {
    challenge next = {.shape = must_keep(n->memory, own->winner->problem.shape)};
    const bool is_new = was_just_tuned(n, own);
    for (candidate *other = first; other < end && !own->passed_over; other++) {
      if (other != own && !other->passed_over && (is_new || was_just_tuned(n, other)) &&
          (is_near(n, own, other) || is_near(n, other, own)))
        TRY(add_challenger(n, own, other, &next));
    }
    if (next.count) found[(*count)++] = next;
  }
  return KW_OK;
}

// Only winners from this driver, and timed under this request's conditions, take part.
kw_status neighbours_find(const tune_request *request, const tune_problem *problems, size_t count,
                          arena *memory, challenge **found, size_t *found_count) {
  neighbourhood n = {request->database, problems, count, .memory = memory};
  const db_problem here = catalog_key(problems->template, &problems->at, request->settings.device);
  text conditions = {0};
  trial_conditions(request, problems->data, &conditions);
  kw_status status =
      candidates_load(&n.winners, n.database, problems->template, &here, request->settings.device);
  for (size_t i = 0; i < n.winners.count; i++) {
    candidate *c = &n.winners.all[i];
    c->passed_over = (c->kind != CANDIDATE_UNCHECKED && c->kind != CANDIDATE_CURRENT) ||
                     strcmp(c->winner->conditions, text_string(&conditions)) != 0;
  }
  *found = must_alloc_in(memory, n.winners.count, sizeof **found);
  *found_count = 0;
  if (!status) status = list_challenges(&n, *found, found_count);
  candidates_free(&n.winners);
  text_free(&conditions);
  return status;
}

// A shard's winner is not final, nor an unverified one, and the user's data exists at one shape
// only.
bool can_compare_elsewhere(const tune_request *request, const user_data *data) {
  return request->shards < 2 && !request->settings.unverified && !data->timed && !data->verifying;
}

kw_status neighbours_are_likely(const tune_request *request, const tune_problem *problems,
                                size_t count, bool *likely) {
  const device_info *device = request->settings.device;
  const db_filter filter = {
      .kernel = problems->template->name, .device_id = device->id.hex, .driver = device->driver};
  arena memory = {0};
  db_winner *winners;
  size_t stored = 0;
  const kw_status status = db_winners(request->database, &filter, &memory, &winners, &stored);
  *likely = count > 1;
  for (size_t i = 0; i < stored; i++)
    *likely |= strcmp(winners[i].problem.shape, problems->at.shape) != 0;
  *likely &= can_compare_elsewhere(request, problems->data) && !problems->range;
  arena_free(&memory);
  return status;
}
