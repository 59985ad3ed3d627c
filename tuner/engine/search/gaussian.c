// The covariance is Matern's, of order 3/2, in the weighted distance. Weights and noise have
// log-normal priors; the signal's variance has a closed form and is not searched for.
#include "tuner/engine/search/gaussian.h"

#include <math.h>
#include <string.h>

// The priors' centres and deviations, as logarithms, and the size of a step.
static const double weight_deviation = 1.5, noise_prior = -5, noise_deviation = 1, step_size = 0.15;
static const double least_noise = 1e-4;
// A model fitted to the points that it chose itself is overconfident about the rest, and real
// spaces have isolated peaks. Scaling up the predicted deviation makes the search find them.
static const double deviation_scale = 3;

enum { N = GAUSSIAN_MOST_POINTS };

// Squared distances from `x`, whose features are `stride` apart, to the first `count` points.
static void distances(const gaussian *g, const float *x, size_t stride, size_t count,
                      float *restrict out) {
  memset(out, 0, count * sizeof *out);
  for (size_t f = 0; f < g->feature_count; f++) {
    const float own = x[f * stride], weight = g->scales[f], *others = g->x[f];
    if (g->features[f].is_label) {
      for (size_t j = 0; j < count; j++) out[j] += others[j] != own ? weight : 0;
    } else {
      for (size_t j = 0; j < count; j++) out[j] += weight * (others[j] - own) * (others[j] - own);
    }
  }
}

static float covariance(float squared_distance, float *slope) {
  const float r = sqrtf(3 * squared_distance), decay = expf(-r);
  *slope = -1.5F * decay;
  return (1 + r) * decay;
}

// Four sums, which the compiler keeps in vectors.
static double dot(const double *a, const double *b, size_t count) {
  double sums[4] = {0};
  size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    for (size_t lane = 0; lane < 4; lane++) sums[lane] += a[i + lane] * b[i + lane];
  }
  for (; i < count; i++) sums[0] += a[i] * b[i];
  return sums[0] + sums[1] + sums[2] + sums[3];
}

static void add_multiple(float *restrict to, float factor, const float *restrict from,
                         size_t count) {
  for (size_t i = 0; i < count; i++) to[i] += factor * from[i];
}

// Row i of L and of its inverse, given the rows before.
static void factorise_row(gaussian *g, size_t i, double noise) {
  float squared[N];
  double *row = g->factor[i], *restrict inverse = g->inverse[i];
  distances(g, &g->x[0][i], N, i, squared);
  for (size_t j = 0; j < i; j++) {
    row[j] =
        (covariance(squared[j], &g->slopes[i][j]) - dot(row, g->factor[j], j)) / g->factor[j][j];
  }
  row[i] = sqrt(fmax(1 + noise - dot(row, row, i), noise));
  memset(inverse, 0, i * sizeof *inverse);
  for (size_t k = 0; k < i; k++) {
    const double factor = -row[k] / row[i], *earlier = g->inverse[k];
    for (size_t j = 0; j <= k; j++) inverse[j] += factor * earlier[j];
  }
  inverse[i] = 1 / row[i];
  for (size_t j = 0; j <= i; j++) g->columns[j][i] = (float)inverse[j];
}

static void factorise(gaussian *g, size_t count) {
  for (size_t f = 0; f < g->feature_count; f++) g->scales[f] = (float)exp(g->weights[f].value);
  for (size_t i = 0; i < count; i++) factorise_row(g, i, least_noise + exp(g->noise.value));
  double alpha[N] = {0}, squares = 0;
  for (size_t i = 0; i < g->known; i++) {
    const double whitened = dot(g->inverse[i], g->y, i + 1);
    squares += whitened * whitened;
    for (size_t j = 0; j <= i; j++) alpha[j] += whitened * g->inverse[i][j];
  }
  for (size_t i = 0; i < g->known; i++) g->alpha[i] = (float)alpha[i];
  g->variance = fmax(squares / (double)g->known, 1e-12);
}

static void climb(gaussian_unknown *u, double slope, size_t step) {
  const double memory = 0.7, long_memory = 0.95;
  u->slope = memory * u->slope + (1 - memory) * slope;
  u->square = long_memory * u->square + (1 - long_memory) * slope * slope;
  const double size = sqrt(u->square / (1 - pow(long_memory, (double)step)));
  u->value += step_size * u->slope / (1 - pow(memory, (double)step)) / (size + 1e-3);
}

// The likelihood's slope by a covariance is half of alpha alpha' / variance - K^-1. This adds up
// row i of that, by feature, and returns its diagonal element.
static double add_slopes(const gaussian *g, size_t i, float (*restrict by_feature)[N]) {
  float row[N] = {0};
  for (size_t k = i; k < g->known; k++) {
    const float factor = -g->columns[i][k];
    for (size_t j = 0; j <= i; j++) row[j] += factor * (float)g->inverse[k][j];
  }
  add_multiple(row, g->alpha[i] / (float)g->variance, g->alpha, i + 1);
  for (size_t j = 0; j < i; j++) row[j] *= g->slopes[i][j];
  for (size_t f = 0; f < g->feature_count; f++) {
    const float own = g->x[f][i], *others = g->x[f];
    if (g->features[f].is_label) {
      for (size_t j = 0; j < i; j++) by_feature[f][j] += others[j] != own ? row[j] : 0;
    } else {
      for (size_t j = 0; j < i; j++)
        by_feature[f][j] += row[j] * (others[j] - own) * (others[j] - own);
    }
  }
  return row[i];
}

static void take_step(gaussian *g) {
  memset(g->sums, 0, g->feature_count * sizeof *g->sums);
  double trace = 0;
  for (size_t i = 0; i < g->known; i++) trace += add_slopes(g, i, g->sums);
  g->steps++;
  for (size_t f = 0; f < g->feature_count; f++) {
    double slope = 0;
    for (size_t j = 0; j < g->known; j++) slope += g->sums[f][j];
    const double pull =
        (g->features[f].prior - g->weights[f].value) / (weight_deviation * weight_deviation);
    climb(&g->weights[f], slope * g->scales[f] + pull, g->steps);
  }
  const double pull = (noise_prior - g->noise.value) / (noise_deviation * noise_deviation);
  climb(&g->noise, trace / 2 * exp(g->noise.value) + pull, g->steps);
}

// The last step's weights take effect at the next fit, which saves a factorisation.
void gaussian_fit(gaussian *g, size_t steps) {
  if (g->steps == 0) {
    for (size_t f = 0; f < g->feature_count; f++) g->weights[f].value = g->features[f].prior;
    g->noise.value = noise_prior;
  }
  for (size_t step = 1; step <= steps; step++) {
    factorise(g, step == steps ? g->count : g->known);
    take_step(g);
  }
}

static const double pi = 3.14159265358979323846;

static double expected_excess(double mean, double variance) {
  const double deviation = sqrt(fmax(variance, 1e-18)) * deviation_scale, z = mean / deviation;
  return mean * erfc(-z * sqrt(0.5)) / 2 + deviation * exp(-z * z / 2) / sqrt(2 * pi);
}

// Each point that is taken into account can only lower the variance, so the costly sum stops as
// soon as the upper bound on the improvement falls below `rival`.
double gaussian_improvement(const gaussian *g, const float *x, double best, double rival) {
  enum { BLOCK = 40 };
  float k[N], whitened[N] = {0}, unused, nearest = 0;
  double mean = 0;
  distances(g, x, 1, g->count, k);
  for (size_t j = 0; j < g->count; j++) k[j] = covariance(k[j], &unused);
  for (size_t j = 0; j < g->count; j++) nearest = k[j] > nearest ? k[j] : nearest;
  for (size_t j = 0; j < g->known; j++) mean += k[j] * g->alpha[j];
  const double own_variance = g->factor[0][0] * g->factor[0][0];
  double bound = expected_excess(mean - best, g->variance * (1 - nearest * nearest / own_variance)),
         left = 1;
  for (size_t from = 0; from < g->count && bound >= rival; from += BLOCK) {
    const size_t to = from + BLOCK < g->count ? from + BLOCK : g->count;
    for (size_t j = 0; j < to; j++) {
      const size_t first = j > from ? j : from;
      add_multiple(whitened + first, k[j], g->columns[j] + first, to - first);
    }
    for (size_t i = from; i < to; i++) left -= whitened[i] * whitened[i];
    bound = fmin(bound, expected_excess(mean - best, g->variance * left));
  }
  return bound;
}
