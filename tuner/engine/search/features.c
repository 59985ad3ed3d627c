#include "tuner/engine/search/features.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

// The logarithm of each kind of feature's expected weight. With more parameters than usual, each is
// expected to matter less.
static const double rank_prior = -0.5, label_prior = -3.2, twos_prior = -2, algorithm_prior = 1;
static const double usual_param_count = 7;

typedef struct {
  feature_set *set;
  const space *space;
  gaussian *model;
  size_t param;
} builder;

// Adds a feature, and returns its value for each of the parameter's, to be filled in.
static float *add(const builder *b, bool is_label, double prior) {
  feature_set *set = b->set;
  const size_t count = b->space->params[b->param].count;
  float *values = must_alloc_in(&set->memory, count + 1, sizeof *values);
  const double share = usual_param_count / fmax((double)b->space->param_count, usual_param_count);
  set->each[set->count] = (struct feature){b->param, values};
  b->model->features[set->count++] = (gaussian_feature){is_label, prior + log(share)};
  b->model->feature_count = set->count;
  values[count] = is_label ? -1 : 0.5F;
  return values;
}

static int by_number(const void *a, const void *b) {
  const double x = **(const double *const *)a, y = **(const double *const *)b;
  return (x > y) - (x < y);
}

static void add_rank(const builder *b, const space_param *param) {
  float *ranks = add(b, false, rank_prior);
  const double **order = must_alloc(param->count, sizeof(double *));
  for (size_t i = 0; i < param->count; i++) order[i] = &param->numbers[i];
  qsort((void *)order, param->count, sizeof(double *), by_number);
  for (size_t i = 0; i < param->count; i++)
    ranks[order[i] - param->numbers] = (float)i / (float)(param->count - 1);
  free((void *)order);
}

static bool is_power_of_two(double number) {
  int exponent;
  return frexp(number, &exponent) == 0.5;
}

// Hardware likes powers of two, and their multiples.
static void add_twos(const builder *b, const space_param *param, bool has_powers) {
  float *halvings = add(b, false, twos_prior), most = 1;
  for (size_t i = 0; i < param->count; i++) {
    const double number = param->numbers[i];
    if (number >= 1 && number < 0x1p63) halvings[i] = (float)__builtin_ctzll((uint64_t)number);
    most = fmaxf(most, halvings[i]);
  }
  for (size_t i = 0; i < param->count; i++) halvings[i] /= most;
  float *powers = has_powers ? add(b, false, twos_prior) : NULL;
  for (size_t i = 0; powers && i < param->count; i++)
    powers[i] = is_power_of_two(param->numbers[i]);
}

static void add_param(const builder *b) {
  const space_param *param = &b->space->params[b->param];
  const bool picks_algorithm = b->param == 0 && b->space->branch_count > 1;
  float *labels = add(b, true, picks_algorithm ? algorithm_prior : label_prior);
  size_t numbers = 0, powers = 0;
  for (size_t i = 0; i < param->count; i++) {
    labels[i] = (float)i;
    if (!isnan(param->numbers[i])) numbers++;
    if (param->numbers[i] == 0 || is_power_of_two(param->numbers[i])) powers++;
  }
  if (numbers < param->count || param->count <= 2) return;
  add_rank(b, param);
  if (powers < param->count) add_twos(b, param, powers > 0);
}

void features_choose(feature_set *set, const space *s, gaussian *model) {
  for (size_t i = 0; i < s->param_count; i++) {
    if (s->params[i].count > 1) add_param(&(builder){set, s, model, i});
  }
}

void features_of(const feature_set *set, const space *s, const point *p, float *out,
                 size_t stride) {
  for (size_t f = 0; f < set->count; f++) {
    const size_t param = set->each[f].param;
    out[f * stride] =
        set->each[f].by_value[p->at[param] == SPACE_ABSENT ? s->params[param].count : p->at[param]];
  }
}
