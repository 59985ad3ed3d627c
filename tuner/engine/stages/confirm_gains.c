#include "tuner/engine/stages/confirm_gains.h"

#include <math.h>

#include "base/memory.h"
#include "generator/place.h"
#include "runtime/reach.h"

// A ratio is a surprise if it is this many times the one at the nearest point.
static const double surprise = 1.2;

typedef struct {
  survey_point *point;
  // For each configuration, the greatest ratio that is no surprise.
  double believable[SURVEY_MOST_CONFIGS];
} doubt;

static double believable_ratio(const survey_point *points, const gen_place *places, size_t count,
                               size_t at, size_t config) {
  double least_distance = INFINITY, ratio = INFINITY;
  for (size_t i = 0; i < count; i++) {
    const double distance = gen_distance(&places[at], &places[i]);
    if (i == at || isnan(points[i].ratios[config]) || distance >= least_distance) continue;
    least_distance = distance;
    ratio = points[i].ratios[config];
  }
  return fmax(surprise * ratio, REACH_LEAST_GAIN);
}

static size_t find_doubts(const pipeline_input *in, size_t config_count, survey_point *points,
                          size_t count, doubt *doubts) {
  gen_place *places = must_alloc_in(in->memory, count, sizeof *places);
  for (size_t i = 0; i < count; i++)
    places[i] = gen_place_of(in->problem->template, points[i].shape, in->memory);
  size_t found = 0;
  for (size_t i = 0; i < count; i++) {
    if (points[i].is_confirmed) continue;
    doubt d = {.point = &points[i]};
    bool is_surprise = false;
    for (size_t config = 0; config < config_count; config++) {
      d.believable[config] = believable_ratio(points, places, count, i, config);
      is_surprise |= points[i].ratios[config] > d.believable[config];
    }
    if (is_surprise) doubts[found++] = d;
  }
  return found;
}

kw_status confirm_gains(const pipeline_input *in, const char *const *configs, size_t config_count,
                        survey_point *points, size_t count) {
  if (!in->request->settings.device->is_cpu) return KW_OK;
  doubt *doubts = must_alloc_in(in->memory, count, sizeof *doubts);
  const size_t found = find_doubts(in, config_count, points, count, doubts);
  survey_point *again = must_alloc_in(in->memory, found, sizeof *again);
  for (size_t i = 0; i < found; i++) again[i].shape = doubts[i].point->shape;
  TRY(survey(in, configs, config_count, again, found));
  for (size_t i = 0; i < found; i++) {
    survey_point *p = doubts[i].point;
    p->is_confirmed = true;
    for (size_t config = 0; config < config_count; config++) {
      const double second = again[i].ratios[config];
      const double most = isnan(second) ? doubts[i].believable[config] : second;
      if (p->ratios[config] > most) p->ratios[config] = most;
    }
  }
  return KW_OK;
}
