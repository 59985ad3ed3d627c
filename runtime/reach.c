// Gains are log2 of a ratio of speeds, and distances log2 of ratios of sizes. The estimate is the
// lower of two:
// - What the measurements vouch for. Between two nearby ones that is the lesser gain, and away from
//   them it falls steadily. So a winner that is far ahead of the default reaches far, and one that
//   is level with it reaches only where it was measured.
// - A weighted mean, by which a loss that was measured nearby counts against it.
#include "runtime/reach.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A variant that leaves a device idle halves in speed with each doubling of a size. Few do so in
// every direction, so half of that is assumed.
static const double fall_per_doubling = 0.5;
// Two measurements vouch for what lies between them if they are at most this far apart.
static const double widest_gap = 3;
// A shape is on the way to a loss of a fifth or more if it lies within about 25 degrees of that
// direction, unless it is right beside the measurement.
static const double heavy_loss = -0.32, widest_sine = 0.42, beside = 0.15;
// A failure counts as the first, and a default that failed as the second.
static const double least_gain = -3, gain_over_failure = 4;

static void add_point(reach *r, const gen_template *t, const char *shape, long percent,
                      arena *memory) {
  const gen_place place = gen_place_of(t, shape, memory);
  const double gain = percent > 0 ? fmax(log2((double)percent / 100), least_gain) : least_gain;
  if (place.sizes) r->points[r->count++] = (reach_point){shape, place, percent, gain, 0};
}

static long percent_of(double ratio) {
  return lround(100 * fmin(ratio, 1e6));
}

// A shape holds no quote, and the percentages are whole, so the locale does not matter.
static void read_points(reach *r, const gen_template *t, char *json, arena *memory) {
  for (char *end, *at = json; (at = strchr(at, '"')) && (end = strstr(at + 1, "\":"));) {
    const char *shape = at + 1;
    *end = '\0';
    add_point(r, t, shape, strtol(end + 2, &at, 10), memory);
  }
}

reach reach_of(const db_winner *w, const gen_template *t, arena *memory) {
  char *json = arena_string(memory, w->reach ? w->reach : "");
  size_t most = 1;
  for (const char *at = json; at && *at; at++) most += *at == ':';
  reach r = {.points = arena_alloc(memory, most, sizeof(reach_point))};
  if (!r.points || !json) return r;
  read_points(&r, t, json, memory);
  r.is_measured = r.count > 0;
  const double at_home = w->default_ms > 0 ? w->default_ms / w->ms : exp2(gain_over_failure);
  if (!r.is_measured) add_point(&r, t, w->problem.shape, percent_of(at_home), memory);
  return r;
}

// From the triangle's three sides. It is infinite unless the foot lies between the two.
static double distance_between(const reach_point *a, const reach_point *b, double gap) {
  const double along =
      (a->distance * a->distance - b->distance * b->distance + gap * gap) / 2 / gap;
  if (!(along > 0 && along < gap)) return INFINITY;
  return sqrt(fmax(0, a->distance * a->distance - along * along));
}

// On the way from `a` to a heavy loss there may be a cliff, and anywhere.
static bool leads_to_loss(const reach *r, const reach_point *a) {
  for (const reach_point *b = r->points; a->distance > beside && b < r->points + r->count; b++) {
    if (b->gain < heavy_loss &&
        distance_between(a, b, gen_distance(&a->place, &b->place)) <= widest_sine * a->distance)
      return true;
  }
  return false;
}

static double vouched_gain(const reach *r) {
  double best = -INFINITY;
  for (const reach_point *a = r->points; a < r->points + r->count; a++) {
    const double alone = a->gain - fall_per_doubling * a->distance;
    if (alone > best) best = fmax(best, leads_to_loss(r, a) ? fmin(alone, heavy_loss) : alone);
    for (const reach_point *b = r->points; b < a && a->distance <= widest_gap; b++) {
      const double lesser = fmin(a->gain, b->gain);
      if (b->distance > widest_gap || lesser <= best) continue;
      const double gap = gen_distance(&a->place, &b->place);
      if (gap <= widest_gap)
        best = fmax(best, lesser - fall_per_doubling * distance_between(a, b, gap));
    }
  }
  return best;
}

static double mean_gain(const reach *r) {
  double sum = 0, weights = 0;
  for (const reach_point *p = r->points; p < r->points + r->count; p++) {
    const double square = p->distance * p->distance, weight = 1 / (square * square + 1e-12);
    sum += weight * p->gain;
    weights += weight;
  }
  return sum / weights;
}

double reach_estimate(reach *r, const gen_place *place, const reach_point **nearest) {
  *nearest = NULL;
  for (reach_point *p = r->points; p < r->points + r->count; p++) {
    p->distance = gen_distance(place, &p->place);
    if (!*nearest || p->distance < (*nearest)->distance) *nearest = p;
  }
  return fmin(vouched_gain(r), mean_gain(r));
}

void reach_add(text *json, const char *shape, double ratio) {
  const bool is_first = json->length == 0;
  json->length -= !is_first;
  text_printf(json, "%c\"%s\":%ld}", is_first ? '{' : ',', shape, percent_of(ratio));
}
