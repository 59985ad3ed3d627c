#include "tuner/engine/schedule/cover_range.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "generator/place.h"
#include "runtime/reach.h"
#include "tuner/engine/stages/confirm_gains.h"
#include "tuner/engine/stages/stage.h"
#include "tuner/engine/stages/survey.h"

// A winner covers a shape where it has this share of the best one's speed. A CPU's times vary more.
static const double cpu_share = 0.9, gpu_share = 0.95;

typedef struct {
  const pipeline_input *in;
  const char *configs[SURVEY_MOST_CONFIGS];
  bool is_kept[SURVEY_MOST_CONFIGS];
  size_t config_count;
  survey_point *points;
  size_t point_count;
} cover;

// The configuration that is fastest at a point, or `config_count` if none was measured.
static size_t fastest_at(const cover *c, const survey_point *p, bool among_kept) {
  size_t best = c->config_count;
  for (size_t i = 0; i < c->config_count; i++) {
    if (!(p->ratios[i] > 0) || (among_kept && !c->is_kept[i])) continue;
    if (best == c->config_count || p->ratios[i] > p->ratios[best]) best = i;
  }
  return best;
}

static bool covers(const cover *c, size_t config, const survey_point *p) {
  const double share = c->in->request->settings.device->is_cpu ? cpu_share : gpu_share;
  return config < c->config_count && p->ratios[config] >= REACH_LEAST_GAIN &&
         p->ratios[config] >= share * p->ratios[fastest_at(c, p, false)];
}

// Keeps the configuration that covers the most points that are left. False if there is none.
static bool keep_next(cover *c) {
  size_t best = c->config_count;
  double most = 0;
  for (size_t i = 0; i < c->config_count; i++) {
    double worth = 0;
    for (const survey_point *p = c->points; p < c->points + c->point_count; p++) {
      if (covers(c, i, p) && !covers(c, fastest_at(c, p, true), p))
        worth += p->ratios[i] / p->ratios[fastest_at(c, p, false)];
    }
    if (worth > most) best = i;
    most = fmax(most, worth);
  }
  if (most > 0) c->is_kept[best] = true;
  return most > 0;
}

static size_t position_of(const cover *c, const char *config) {
  size_t i = 0;
  while (i < c->config_count && strcmp(c->configs[i], config) != 0) i++;
  return i;
}

static bool was_measured(const cover *c, size_t config, const char *shape) {
  for (const survey_point *p = c->points; p < c->points + c->point_count; p++) {
    if (!strcmp(p->shape, shape)) return !isnan(p->ratios[config]);
  }
  return false;
}

// The least and greatest sizes at which a kept configuration is the fastest, as in "m=1..49".
static const char *describe_part(const cover *c, size_t config) {
  const gen_template *t = c->in->problem->template;
  text part = {0};
  for (size_t key = 0, axis = 0; key < t->key_count; key++) {
    if (t->keys[key].kind != GEN_KEY_SIZE) continue;
    double low = INFINITY, high = 0, first = NAN;
    bool varies = false;
    for (const survey_point *p = c->points; p < c->points + c->point_count; p++) {
      const double size = round(exp2(gen_place_of(t, p->shape, c->in->memory).sizes[axis]));
      first = isnan(first) ? size : first;
      varies |= size != first;
      if (fastest_at(c, p, true) != config || p->ratios[config] < REACH_LEAST_GAIN) continue;
      low = fmin(low, size);
      high = fmax(high, size);
    }
    if (varies && low <= high)
      text_printf(&part, "%s%s=%.0f", part.length ? "," : "", t->keys[key].name, low);
    if (varies && low < high) text_printf(&part, "..%.0f", high);
    axis++;
  }
  return must_keep_text(c->in->memory, &part);
}

static kw_status store_reach(const cover *c, size_t config, tune_result *r) {
  text reach = {0};
  for (const survey_point *p = c->points; p < c->points + c->point_count; p++) {
    if (!isnan(p->ratios[config])) reach_add(&reach, p->shape, p->ratios[config]);
  }
  r->winner.reach = must_keep_text(c->in->memory, &reach);
  r->covers = describe_part(c, config);
  return db_put_reach(c->in->request->database, &r->winner);
}

static void warn_of_time(const cover *c) {
  size_t missed = 0;
  for (const survey_point *p = c->points; p < c->points + c->point_count; p++) {
    bool is_measured = false;
    for (size_t i = 0; i < c->config_count; i++) is_measured |= !isnan(p->ratios[i]);
    missed += !is_measured;
  }
  if (!missed || pool_now(c->in->pool) < c->in->deadline) return;
  error_set("the time ran out before %zu of the %zu shapes of %s were measured", missed,
            c->point_count, c->in->problem->range->text);
  request_warn(c->in->request);
}

// Of the results that share a configuration, the first stands for it.
static kw_status settle(const cover *c, tune_result *results, size_t count) {
  bool is_stored[SURVEY_MOST_CONFIGS] = {0};
  for (tune_result *r = results; r < results + count; r++) {
    const size_t config = r->winner.config ? position_of(c, r->winner.config) : c->config_count;
    if (config == c->config_count) continue;
    r->is_spare = !r->had_winner && (!c->is_kept[config] || is_stored[config]);
    is_stored[config] |= !r->is_spare;
    TRY(r->is_spare ? db_drop_winner(c->in->request->database, &r->winner.problem)
                    : store_reach(c, config, r));
  }
  return KW_OK;
}

kw_status cover_range(const pipeline_input *in, tune_result *results, size_t count) {
  const shape_range *range = in->problem->range;
  cover c = {in, .points = must_alloc_in(in->memory, range->count, sizeof(survey_point)),
             .point_count = range->count};
  for (size_t i = 0; i < range->count; i++) c.points[i].shape = range->shapes[i];
  for (const tune_result *r = results; r < results + count; r++) {
    const char *config = r->winner.config;
    if (config && position_of(&c, config) == c.config_count && c.config_count < SURVEY_MOST_CONFIGS)
      c.configs[c.config_count++] = config;
  }
  TRY(survey(in, c.configs, c.config_count, c.points, c.point_count));
  warn_of_time(&c);
  TRY(confirm_gains(in, c.configs, c.config_count, c.points, c.point_count));
  for (const tune_result *r = results; r < results + count; r++) {
    const size_t config = r->winner.config ? position_of(&c, r->winner.config) : c.config_count;
    if (config == c.config_count) continue;
    c.is_kept[config] |= r->had_winner || !was_measured(&c, config, r->winner.problem.shape);
  }
  while (keep_next(&c)) continue;
  c.is_kept[0] |= !memchr(c.is_kept, true, sizeof c.is_kept);
  return settle(&c, results, count);
}
