// Rays lead away from the winner's shape: down and up each size, and down and up all of them at
// once. Each round takes one step along every ray. Where the winner has lost to the default, or
// does not apply, half a step back is the ray's last.
//
// Every size is odd, if the winner allows that. Most shapes are ragged, and evidence from even ones
// would flatter a variant that needs alignment.
#include "tuner/engine/schedule/measure_reach.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "generator/shapes.h"
#include "generator/variant.h"
#include "runtime/reach.h"
#include "tuner/engine/stages/confirm_gains.h"
#include "tuner/engine/stages/stage.h"
#include "tuner/engine/stages/survey.h"

// In doublings of a size.
static const double step = 2, farthest_up = 8, farthest_down = 24;
// A step is taken only if it is likely to need less than this share of the time that is left, and
// less than these seconds.
static const double most_share = 0.5, most_seconds = 3;
// What a survey of one shape takes: calls of the winner and of the default, and bytes of arguments
// that are allocated, filled and compared in a second.
static const double calls_each = 10, cpu_bytes_a_second = 3e8, gpu_bytes_a_second = 5e9;

typedef struct {
  size_t axis;  // the number of sizes stands for all of them
  double sign, length;
  bool is_last, has_ended;
} ray;

typedef struct {
  const pipeline_input *in;
  const db_winner *winner;
  gen_place home;
  hash_index seen;
  survey_point *points;
  size_t point_count;
} explorer;

static bool applies(const explorer *e, const char *shape) {
  gen_variant v;
  const kw_status status =
      gen_variant_create(e->in->problem->template, shape, e->winner->config, &v);
  gen_variant_free(&v);
  return !status;
}

static kw_status shape_on(const explorer *e, const ray *r, const char **shape) {
  gen_template *t = e->in->problem->template;
  const char *like = e->winner->problem.shape;
  gen_place at = e->home;
  at.sizes = must_alloc_in(e->in->memory, at.count, sizeof *at.sizes);
  // The diagonal leaves sizes of 1 alone, such as a batch that is not in use.
  double moving = 0;
  for (size_t i = 0; i < at.count; i++) moving += e->home.sizes[i] > 0;
  for (size_t i = 0; i < at.count; i++) {
    const double own = e->home.sizes[i];
    const double share = r->axis == at.count && own > 0 ? 1 / sqrt(moving) : r->axis == i;
    at.sizes[i] = fmax(own + share * r->sign * r->length, fmin(own, 0));
  }
  const gen_ragged ragged = {UINT64_MAX, .rounds_up = e->in->request->settings.device->is_cpu};
  TRY(gen_shape_at(t, like, &at, ragged, e->in->memory, shape));
  if (applies(e, *shape)) return KW_OK;
  for (size_t i = 0; i < at.count; i++)
    at.sizes[i] = e->home.sizes[i] + round(at.sizes[i] - e->home.sizes[i]);
  return gen_shape_at(t, like, &at, (gen_ragged){0}, e->in->memory, shape);
}

// How many times the work at the winner's own shape. Where the template does not say, it may grow
// with every size.
static double growth_at(const explorer *e, const gen_problem *there) {
  const gen_place place = gen_place_of(e->in->problem->template, there->shape, e->in->memory);
  double doublings = 0;
  for (size_t i = 0; i < place.count; i++) doublings += place.sizes[i] - e->home.sizes[i];
  return e->winner->flops > 0 ? there->flops / e->winner->flops : exp2(doublings);
}

static bool is_affordable(const explorer *e, const char *shape) {
  const db_winner *w = e->winner;
  gen_problem there;
  if (gen_problem_create(e->in->problem->template, shape, &there)) return false;
  const bool is_cpu = e->in->request->settings.device->is_cpu;
  const double home_ms = w->reference_ms + calls_each * (w->ms + w->default_ms);
  const double seconds =
      growth_at(e, &there) * home_ms / 1e3 +
      tune_argument_bytes(&there) / (is_cpu ? cpu_bytes_a_second : gpu_bytes_a_second);
  gen_problem_free(&there);
  return seconds < fmin(most_seconds, most_share * (e->in->deadline - pool_now(e->in->pool)));
}

// Sets the ray's next shape, or NULL. A ray down goes on past shapes that are too slow.
static kw_status advance(explorer *e, ray *r, const char **shape) {
  for (*shape = NULL; !r->has_ended && !*shape;) {
    r->length += r->is_last ? -step / 2 : step;
    r->has_ended =
        r->is_last || r->sign == 0 || r->length >= (r->sign > 0 ? farthest_up : farthest_down);
    TRY(shape_on(e, r, shape));
    const uint64_t key = hash_string(0, *shape);
    const bool is_new = !index_get(&e->seen, key, NULL);
    index_put(&e->seen, key, 0);
    if (is_new && is_affordable(e, *shape)) break;
    r->has_ended |= !is_new || r->sign > 0;
    *shape = NULL;
  }
  return KW_OK;
}

static kw_status take_round(explorer *e, ray *rays, size_t ray_count, size_t *count) {
  survey_point *points = e->points + e->point_count;
  size_t *owners = must_alloc_in(e->in->memory, ray_count, sizeof *owners);
  *count = 0;
  for (size_t i = 0; i < ray_count; i++) {
    TRY(advance(e, &rays[i], &points[*count].shape));
    if (points[*count].shape) owners[(*count)++] = i;
  }
  TRY(survey(e->in, &e->winner->config, 1, points, *count));
  e->point_count += *count;
  TRY(confirm_gains(e->in, &e->winner->config, 1, e->points, e->point_count));
  for (size_t i = 0; i < *count; i++)
    rays[owners[i]].is_last = !(points[i].ratios[0] >= REACH_LEAST_GAIN);
  return KW_OK;
}

// The first ray goes nowhere: it is the winner's own shape, made ragged. If that cannot be
// measured, the time from the finals stands for it.
static kw_status follow_rays(explorer *e, text *reach) {
  const db_winner *w = e->winner;
  const size_t axes = e->home.count, ray_count = 1 + 2 * (axes + (axes > 1));
  const size_t most_rounds = (size_t)(farthest_down / step) + 1;
  ray *rays = must_alloc_in(e->in->memory, ray_count, sizeof *rays);
  e->points = must_alloc_in(e->in->memory, ray_count * most_rounds, sizeof *e->points);
  for (size_t i = 1; i < ray_count; i++)
    rays[i] = (ray){.axis = (ray_count - 1 - i) / 2, .sign = i % 2 ? -1 : 1};
  const char *ragged_home;
  TRY(shape_on(e, rays, &ragged_home));
  for (size_t count = 1;
       count && pool_now(e->in->pool) < e->in->deadline && !request_wants_stop(e->in->request);)
    TRY(take_round(e, rays, ray_count, &count));
  bool has_home = false;
  for (const survey_point *p = e->points; p < e->points + e->point_count; p++) {
    if (isnan(p->ratios[0])) continue;
    reach_add(reach, p->shape, p->ratios[0]);
    has_home |= !strcmp(p->shape, ragged_home);
  }
  if (reach->length && !has_home && w->default_ms > 0)
    reach_add(reach, w->problem.shape, w->default_ms / w->ms);
  return KW_OK;
}

kw_status measure_reach(const pipeline_input *in, db_winner *winner) {
  explorer e = {.in = in, .winner = winner};
  text reach = {0};
  e.home = gen_place_of(in->problem->template, winner->problem.shape, in->memory);
  const kw_status status = e.home.count ? follow_rays(&e, &reach) : KW_OK;
  index_free(&e.seen);
  winner->reach = must_keep_text(in->memory, &reach);
  return status ? status : db_put_reach(in->request->database, winner);
}
