#include "tuner/tune/neighbours.h"

#include <math.h>
#include <string.h>

#include "generator/variant.h"
#include "runtime/candidates.h"
#include "runtime/catalog.h"
#include "tuner/support/system.h"

typedef struct {
  db *database;
  gen_template *template;
  candidate_list list;
  arena *memory;
} survey;

// This driver's, and timed as this run times.
static bool takes_part(const candidate *c, const pool *p) {
  return (c->kind == CANDIDATE_UNCHECKED || c->kind == CANDIDATE_CURRENT) &&
         !strcmp(c->winner->conditions, p->conditions);
}

static bool is_near(const survey *s, const candidate *from, const candidate *to) {
  const double distance = gen_distance(&from->place, &to->place);
  size_t nearer = 0;
  for (const candidate *c = s->list.all; c < s->list.all + s->list.count && nearer < NEIGHBOURS;
       c++)
    nearer += c != from && !c->passed_over && gen_distance(&from->place, &c->place) < distance;
  return isfinite(distance) && nearer < NEIGHBOURS;
}

static bool is_among(const candidate *c, const agenda_item *items, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!strcmp(items[i].problem.shape, c->winner->problem.shape)) return true;
  }
  return false;
}

static kw_status invite(survey *s, candidate *guest, candidate *host, visit *v) {
  const char *config = guest->winner->config;
  for (size_t i = 0; i < v->guest_count; i++) {
    if (!strcmp(v->guests[i], config)) return KW_OK;
  }
  TRY(candidate_check(guest, s->database, s->template));
  TRY(candidate_check(host, s->database, s->template));
  gen_variant variant;
  if (guest->kind != CANDIDATE_CURRENT || host->kind != CANDIDATE_CURRENT ||
      v->guest_count == MOST_GUESTS || gen_variant_create(s->template, v->shape, config, &variant))
    return KW_OK;
  const hash_name name = hash_to_name(variant.hash);
  gen_variant_free(&variant);
  db_trial *trial;
  TRY(db_last_trial(s->database, &host->winner->problem, name.hex, s->memory, &trial));
  if (!trial) v->guests[v->guest_count++] = must_keep(s->memory, config);
  return KW_OK;
}

static kw_status list_visits(survey *s, const agenda_item *items, size_t item_count, visit *visits,
                             size_t *count) {
  candidate *const first = s->list.all, *const end = first + s->list.count;
  for (candidate *host = first; host < end; host++) {
    visit v = {.shape = must_keep(s->memory, host->winner->problem.shape)};
    const bool host_is_new = is_among(host, items, item_count);
    for (candidate *guest = first; guest < end && !host->passed_over; guest++) {
      if (guest != host && !guest->passed_over &&
          (host_is_new || is_among(guest, items, item_count)) &&
          (is_near(s, host, guest) || is_near(s, guest, host)))
        TRY(invite(s, guest, host, &v));
    }
    if (v.guest_count) visits[(*count)++] = v;
  }
  return KW_OK;
}

kw_status neighbours_owed(db *d, const pool *p, const agenda_item *items, size_t item_count,
                          arena *memory, visit **visits, size_t *count) {
  survey s = {.database = d, .template = items->template, .memory = memory};
  const db_problem here = catalog_key(s.template, &items->problem, p->device);
  *count = 0;
  kw_status status = candidates_load(&s.list, d, s.template, &here);
  for (size_t i = 0; i < s.list.count; i++)
    s.list.all[i].passed_over = !takes_part(&s.list.all[i], p);
  *visits = must_have(arena_alloc(memory, s.list.count, sizeof **visits));
  if (!status) status = list_visits(&s, items, item_count, *visits, count);
  candidates_free(&s.list);
  return status;
}
