#include "tuner/engine/range.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "generator/shapes.h"

enum { DRAWS = 256, MOST_SHAPES = 32, MOST_SEARCHED = 12 };

// In doublings of a size: no shape of the range need be nearer than these to one that is measured,
// and to one that is searched.
static const double measured_within = 0.6, searched_within = 1.1;
// A shorter search is nearly all builds of the reference, and finals.
static const double least_cpu_seconds = 20, least_gpu_seconds = 10;

typedef struct {
  const char *shape;
  gen_place place;
  double gap;  // to the nearest of those that have been chosen
} sample;

typedef struct {
  const tune_problem *like;
  const device_info *device;
  arena *memory;
  const char *ends[2];
  gen_place low, high;
  sample all[DRAWS];
  size_t count;
  text refusal;  // of the first shape that could not be tuned
} sampler;

bool is_range(const char *shape) {
  return strstr(shape, "..") != NULL;
}

static kw_status consider(sampler *s, const char *shape) {
  tune_problem problem;
  const kw_status status =
      tune_problem_create(s->like->template, s->like->data, shape, s->device, &problem);
  if (status && status != KW_UNSUPPORTED && status != KW_BAD_SHAPE) return status;
  if (status && !s->refusal.length) text_add(&s->refusal, error_text());
  if (status) return KW_OK;
  gen_problem_free(&problem.at);
  s->all[s->count++] = (sample){shape, gen_place_of(s->like->template, shape, s->memory), INFINITY};
  return KW_OK;
}

// Halton's sequence, which fills the unit cube evenly: the digits of `draw` in a prime base,
// mirrored.
static double halton(size_t draw, size_t axis) {
  static const size_t bases[] = {2, 3, 5, 7, 11, 13, 17, 19};
  const size_t base = bases[axis % COUNT_OF(bases)];
  double share = 0, unit = 1;
  for (; draw; draw /= base) {
    unit /= (double)base;
    share += unit * (double)(draw % base);
  }
  return share;
}

// Most sizes in a range do not divide evenly, so those that are drawn do not either. A template
// that accepts only even ones gets those.
static kw_status draw_shape(sampler *s, size_t draw) {
  gen_place at = s->low;
  uint64_t ranged = 0;
  at.sizes = must_alloc_in(s->memory, at.count, sizeof *at.sizes);
  for (size_t i = 0, axis = 0; i < at.count; i++) {
    const double low = s->low.sizes[i], span = s->high.sizes[i] - low;
    at.sizes[i] = span > 0 ? low + span * halton(draw, axis++) : low;
    ranged |= span > 0 && i < 64 && at.sizes[i] - low > 0.2 ? (uint64_t)1 << i : 0;
  }
  const size_t before = s->count;
  const char *shape;
  TRY(gen_shape_at(s->like->template, s->ends[0], &at, (gen_ragged){.sizes = ranged}, s->memory,
                   &shape));
  TRY(consider(s, shape));
  if (s->count > before) return KW_OK;
  for (size_t i = 0; i < at.count; i++) {
    if (ranged >> i % 64 & 1)
      at.sizes[i] = fmin(fmax(round(at.sizes[i]), s->low.sizes[i]), s->high.sizes[i]);
  }
  TRY(gen_shape_at(s->like->template, s->ends[0], &at, (gen_ragged){0}, s->memory, &shape));
  return consider(s, shape);
}

// Moves sample `which` to the end of those that are chosen, which are the first `count`.
static void choose(sampler *s, size_t count, size_t which) {
  const sample chosen = s->all[which];
  memmove(&s->all[count + 1], &s->all[count], (which - count) * sizeof chosen);
  s->all[count] = chosen;
  for (sample *other = s->all; other < s->all + s->count; other++)
    other->gap = fmin(other->gap, gen_distance(&other->place, &chosen.place));
}

static size_t farthest(const sampler *s) {
  size_t best = 0;
  for (size_t i = 1; i < s->count; i++) best = s->all[i].gap > s->all[best].gap ? i : best;
  return best;
}

// The sample that brings all the others nearest to a chosen one.
static size_t most_central(const sampler *s, size_t count) {
  size_t best = count;
  double least = INFINITY;
  for (size_t i = count; i < s->count; i++) {
    double sum = 0;
    for (const sample *other = s->all; other < s->all + s->count; other++)
      sum += pow(fmin(other->gap, gen_distance(&other->place, &s->all[i].place)), 2);
    if (sum < least) best = i;
    least = fmin(least, sum);
  }
  return best;
}

// The measured shapes go out to the ends and corners. The searched ones are central among those,
// and a longer budget only adds to them.
static void arrange(sampler *s, double most_searched, shape_range *out) {
  for (; out->count < MOST_SHAPES && s->all[farthest(s)].gap > measured_within; out->count++)
    choose(s, out->count, farthest(s));
  s->count = out->count;
  for (size_t i = 0; i < s->count; i++) s->all[i].gap = INFINITY;
  for (; (double)out->searched < most_searched && s->all[farthest(s)].gap > searched_within;
       out->searched++)
    choose(s, out->searched, most_central(s, out->searched));
  out->shapes = must_alloc_in(s->memory, out->count, sizeof(char *));
  for (size_t i = 0; i < out->count; i++) out->shapes[i] = s->all[i].shape;
}

static kw_status draw_all(sampler *s, const char *range, bool *is_cut) {
  gen_template *t = s->like->template;
  TRY(gen_shape_ends(t, range, s->memory, s->ends));
  s->low = gen_place_of(t, s->ends[0], s->memory);
  s->high = gen_place_of(t, s->ends[1], s->memory);
  TRY(consider(s, s->ends[0]));
  const size_t before = s->count;
  TRY(consider(s, s->ends[1]));
  *is_cut = s->count == before;
  for (size_t draw = 1; draw + 2 <= DRAWS; draw++) TRY(draw_shape(s, draw));
  if (s->count) return KW_OK;
  return FAIL(KW_BAD_SHAPE, "no shape of %s can be tuned: %s", range, text_string(&s->refusal));
}

kw_status range_create(const tune_problem *like, const char *range, const device_info *device,
                       double seconds, arena *memory, shape_range *out) {
  sampler *s = must_alloc_in(memory, 1, sizeof *s);
  *s = (sampler){.like = like, .device = device, .memory = memory};
  *out = (shape_range){.text = must_keep(memory, range)};
  const double affordable = seconds / (device->is_cpu ? least_cpu_seconds : least_gpu_seconds);
  const kw_status status = draw_all(s, range, &out->is_cut);
  if (!status) arrange(s, fmax(2, fmin(floor(affordable), MOST_SEARCHED)), out);
  text_free(&s->refusal);
  return status;
}
