// Two devices or drivers side by side, at the shapes that both have a winner for.
#include <math.h>
#include <string.h>

#include "tuner/cli/report/report.h"
#include "tuner/formats/json.h"

static bool is_same_side(const db_problem *a, const db_problem *b) {
  return !strcmp(a->device_id, b->device_id) && !strcmp(a->driver, b->driver);
}

// An exact match of a driver's version takes priority over partial matches.
static kw_status find_side(const report *r, const char *words, const db_problem **side) {
  text known = {0};
  size_t matches = 0;
  bool has_exact = false;
  for (size_t i = 0; i < r->winner_count; i++)
    has_exact |= !strcmp(r->winners[i].problem.driver, words);
  for (size_t i = 0; i < r->winner_count; i++) {
    const db_problem *p = &r->winners[i].problem;
    if (i && is_same_side(p, &r->winners[i - 1].problem)) continue;
    text_printf(&known, "\n  %s %s", p->device, p->driver);
    if (has_exact ? strcmp(p->driver, words) != 0 : !report_names_device(words, p)) continue;
    *side = p;
    matches++;
  }
  if (matches != 1) {
    error_set(
        "--compare '%s' must be a part of just one device and driver with winners, but fits "
        "%zu%s%s",
        words, matches, known.length ? " of these:" : "", text_string(&known));
  }
  text_free(&known);
  return matches == 1 ? KW_OK : KW_INVALID;
}

static json_t *side_json(const db_problem *p) {
  return json_pack("{so so so}", "device", json_text(p->device), "device_id",
                   json_text(p->device_id), "driver", json_text(p->driver));
}

static json_t *pair_json(const db_winner *a, const db_winner *b) {
  return json_pack("{so so so so so so so so}", "conditions", json_text(a->conditions), "kernel",
                   json_text(a->problem.kernel), "shape", json_text(a->problem.shape), "first_ms",
                   json_positive(a->ms), "second_ms", json_positive(b->ms), "speedup",
                   json_positive(a->ms / b->ms), "first_config", json_parsed(a->config),
                   "second_config", json_parsed(b->config));
}

kw_status report_add_comparison(report *r) {
  const db_problem *sides[2];
  json_object_set_new(r->json, "comparison", json_null());
  if (!option_text(r->given, "--compare")) return KW_OK;
  if (!option_nth(r->given, "--compare", 1) || option_nth(r->given, "--compare", 2))
    return FAIL(KW_INVALID, "give --compare twice, once for each device or driver");
  for (size_t i = 0; i < 2; i++) TRY(find_side(r, option_nth(r->given, "--compare", i), &sides[i]));
  if (sides[0] == sides[1])
    return FAIL(KW_INVALID, "both values of --compare mean the same device and driver");
  json_t *pairs = json_array();
  double log_sum = 0, unpaired = 0;
  for (const db_winner *a = r->winners; a < r->winners + r->winner_count; a++) {
    unpaired += is_same_side(&a->problem, sides[0]) || is_same_side(&a->problem, sides[1]);
    db_problem there = a->problem;
    there.device_id = sides[1]->device_id;
    there.driver = sides[1]->driver;
    const db_winner *b = is_same_side(&a->problem, sides[0]) ? report_winner_of(r, &there) : NULL;
    if (!b || strcmp(a->conditions, b->conditions) != 0) continue;
    json_array_append_new(pairs, pair_json(a, b));
    log_sum += log(a->ms / b->ms);
    unpaired -= 2;
  }
  json_object_set_new(
      r->json, "comparison",
      json_pack("{so so so so so}", "first", side_json(sides[0]), "second", side_json(sides[1]),
                "speedup", json_positive(exp(log_sum / (double)json_array_size(pairs))), "unpaired",
                json_count(unpaired), "pairs", pairs));
  return KW_OK;
}
