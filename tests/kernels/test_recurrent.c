// Sampled variants of recurrent against host code: exactly where sums are exact, and otherwise each
// step of the trace from the step before it.
#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"

static gen_template recurrent;

enum { STEP, TANH, RELU };
static const char *const activations[] = {"step", "tanh", "relu"};

enum { W, V, THRESHOLD, INPUT, STATE, STATES, ARGS };

typedef enum { EXACT, REAL, INFINITE_WEIGHT, HUGE_WEIGHTS } weight_kind;

typedef struct {
  size_t neurons, steps, batch, size, activation;
  weight_kind weights;
  bool trace;
} network;

static const char *shape_of(const network *n) {
  return formatted("neurons=%zu,steps=%zu,batch=%zu,type=f%zu,activation=%s,trace=%s", n->neurons,
                   n->steps, n->batch, 8 * n->size, activations[n->activation],
                   n->trace ? "yes" : "no");
}

static void make_arguments(const network *n, host_arg args[ARGS]) {
  const size_t counts[ARGS] = {n->neurons * n->neurons,
                               n->neurons,
                               n->neurons,
                               n->batch * n->steps,
                               n->batch * n->neurons,
                               n->trace ? n->batch * n->steps * n->neurons : 0};
  for (size_t a = 0; a < ARGS; a++) {
    args[a] = (host_arg){must_alloc(counts[a], n->size), counts[a] * n->size};
    const double scale = a == W && n->activation != STEP ? 1 / sqrt((double)n->neurons) : 1;
    for (size_t i = 0; i < counts[a]; i++)
      real_set(args[a].data, n->size, i,
               n->weights == EXACT ? ((double)random_below(9) - 4) / 4 : scale * random_real());
  }
  for (size_t i = 0; i + 1 < n->neurons && n->weights > REAL; i += 3)
    real_set(args[W].data, n->size, i * n->neurons + i + 1,
             n->weights == HUGE_WEIGHTS ? -1e30 : INFINITY);
}

// What neuron i is given at step t. `doubt` gets a bound on the rounding of that.
static double drive(const network *n, const host_arg args[ARGS], const double *state,
                    size_t step_at, size_t i, double *doubt) {
  double sum = real_at(args[V].data, n->size, i) * real_at(args[INPUT].data, n->size, step_at) -
               real_at(args[THRESHOLD].data, n->size, i);
  double magnitude = 2;
  for (size_t j = 0; j < n->neurons; j++) {
    const double term = real_at(args[W].data, n->size, i * n->neurons + j) * state[j];
    sum += term;
    magnitude += fabs(term);
  }
  *doubt = n->weights == EXACT || !isfinite(sum)
               ? 0
               : 8 * (n->size == 4 ? FLT_EPSILON : DBL_EPSILON) * magnitude;
  return sum;
}

static double activate(const network *n, double x) {
  if (n->activation == STEP) return x >= 0;
  return n->activation == TANH ? tanh(x) : x < 0 ? 0 : x;
}

// Follows one sequence from `state`. With a trace, it goes on from what that says of each step.
static bool follows(const network *n, const host_arg args[ARGS], size_t sequence, double *state) {
  double *next = must_alloc(n->neurons, sizeof *next);
  bool right = true;
  for (size_t at = sequence * n->steps; right && at < (sequence + 1) * n->steps; at++) {
    for (size_t i = 0; i < n->neurons; i++) {
      double doubt;
      const double x = drive(n, args, state, at, i, &doubt);
      next[i] =
          n->trace ? real_at(args[STATES].data, n->size, at * n->neurons + i) : activate(n, x);
      right &= next[i] >= activate(n, x - doubt) - doubt * (n->activation == TANH) &&
               next[i] <= activate(n, x + doubt) + doubt * (n->activation == TANH);
    }
    memcpy(state, next, n->neurons * sizeof *next);
  }
  for (size_t i = 0; i < n->neurons; i++)
    right &= real_at(args[STATE].data, n->size, sequence * n->neurons + i) == state[i];
  free(next);
  return right;
}

static void check(const network *n, const char *config) {
  host_arg args[ARGS];
  make_arguments(n, args);
  double *first = must_alloc(n->batch * n->neurons, sizeof *first);
  for (size_t i = 0; i < n->batch * n->neurons; i++)
    first[i] = real_at(args[STATE].data, n->size, i);
  run_on_host(&recurrent, shape_of(n), config, args);
  for (size_t b = 0; b < n->batch; b++) {
    if (!follows(n, args, b, first + b * n->neurons))
      STOP("sequence %zu is wrong. %s", b, how_to_see(&recurrent, shape_of(n), config));
  }
  for (size_t a = 0; a < ARGS; a++) free(args[a].data);
  free(first);
}

// Returns how many variants there were to check.
static size_t check_sampled(network n, const char *wanted) {
  size_t count = 0;
  for (const char *config;
       count < sample_count(1) && (config = sample_config_if_any(&recurrent, shape_of(&n), wanted));
       count++)
    check(&n, config);
  return count;
}

static const char *const algorithms[] = {"algorithm=resident", "algorithm=serial", "algorithm=rows",
                                         "algorithm=columns", "algorithm=paired"};

TEST(exact_sums_match_exactly) {
  const network networks[] = {{1, 9, 1, 4, STEP, EXACT, false},
                              {7, 35, 3, real_size(1), STEP, EXACT, true},
                              {1000, 19, 5, 4, STEP, EXACT, false},
                              {5000, 3, 1, 4, STEP, EXACT, false}};
  bool ran[COUNT_OF(algorithms)] = {0};
  for (size_t i = 0; i < (rig.simulated ? 2 : COUNT_OF(networks)); i++) {
    size_t count = 0;
    for (size_t a = 0; a < COUNT_OF(algorithms); a++) {
      if (!check_sampled(networks[i], algorithms[a])) continue;
      ran[a] = true;
      count++;
    }
    assert_true(count >= 2);
  }
  for (size_t a = 0; a < COUNT_OF(algorithms); a++) {
    if (!ran[a]) STOP("no network has a variant with %s", algorithms[a]);
  }
}

TEST(weights_stay_anywhere) {
  const char *const places[] = {"weights=registers", "weights=local", "weights=global"};
  for (size_t i = 0; i < COUNT_OF(places); i++)
    assert_true(check_sampled((network){37 + 13 * i, 4, 2, 4, i, REAL, true}, places[i]));
}

TEST(real_weights_follow_from_step_to_step) {
  const size_t steps = rig.simulated ? 18 : 2000;
  assert_true(check_sampled((network){45, steps, 1, 4, STEP, REAL, true},
                            "algorithm=serial skip=unchanged"));
  assert_true(check_sampled((network){70, steps, 3, 4, STEP, REAL, true},
                            "algorithm=columns skip=unchanged"));
  assert_true(check_sampled((network){33, 5, 3, real_size(1), RELU, REAL, true},
                            "algorithm=columns skip=zero"));
  assert_true(
      check_sampled((network){75, 6, 2, 4, RELU, REAL, true}, "algorithm=paired skip=zero"));
  assert_true(check_sampled((network){47, 5, 2, 4, TANH, REAL, true}, "algorithm=serial"));
  assert_true(check_sampled((network){67, 5, 9, 4, TANH, REAL, true}, "algorithm=rows"));
}

TEST(skipping_gives_way_to_wild_weights) {
  assert_true(check_sampled((network){30, 14, 1, 4, STEP, INFINITE_WEIGHT, true},
                            "algorithm=serial skip=zero"));
  assert_true(check_sampled((network){30, 14, 1, 4, STEP, HUGE_WEIGHTS, true},
                            "algorithm=columns skip=unchanged"));
}

TEST(the_default_is_right_from_nothing_up) {
  check(&(network){0, 5, 1, 4, STEP, EXACT, false}, "{}");
  check(&(network){5, 0, 1, 4, STEP, EXACT, true}, "{}");
  check(&(network){5, 9, 0, 4, STEP, EXACT, true}, "{}");
  check(&(network){rig.simulated ? 40 : 300, 9, 2, 4, STEP, EXACT, false}, "{}");
  check_defaults(&recurrent, "neurons=%zu,steps=%zu,batch=%zu", 11);
}

static int set_up(void **state) {
  rig_open(state);
  return catalog_load("recurrent", NULL, &rig.device, &recurrent) ? -1 : 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(exact_sums_match_exactly),
      cmocka_unit_test(weights_stay_anywhere),
      cmocka_unit_test(real_weights_follow_from_step_to_step),
      cmocka_unit_test(skipping_gives_way_to_wild_weights),
      cmocka_unit_test(the_default_is_right_from_nothing_up),
  };
  return cmocka_run_group_tests(tests, set_up, rig_close);
}
