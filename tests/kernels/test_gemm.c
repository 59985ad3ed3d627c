// Sampled variants of gemm against host code: every transpose and type, at sizes around each tile.
#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"

static gen_template gemm;

typedef struct {
  size_t m, n, k, batch, size;
  bool transa, transb;
  const char *math;
} product;

static const char *shape_of(const product *p) {
  return formatted("m=%zu,n=%zu,k=%zu,batch=%zu,type=f%zu,transa=%s,transb=%s,math=%s", p->m, p->n,
                   p->k, p->batch, 8 * p->size, p->transa ? "yes" : "no", p->transb ? "yes" : "no",
                   p->math);
}

// `magnitude` gets the root of the sum of the terms' squares.
static long double dot(const product *p, const void *a, const void *b, size_t at,
                       double *magnitude) {
  const size_t col = at % p->n, row = at / p->n % p->m, matrix = at / p->n / p->m;
  long double sum = 0;
  *magnitude = 0;
  for (size_t i = 0; i < p->k; i++) {
    const long double x =
        real_at(a, p->size, matrix * p->m * p->k + (p->transa ? i * p->m + row : row * p->k + i));
    const long double term =
        x *
        real_at(b, p->size, matrix * p->n * p->k + (p->transb ? col * p->k + i : i * p->n + col));
    sum += term;
    *magnitude += (double)(term * term);
  }
  *magnitude = sqrt(*magnitude);
  return sum;
}

// Calls take turns at beta zero over NaN. One NaN in each operand must spoil one row and one
// column.
static void check_with(const product *p, const char *config, double alpha) {
  static size_t turn;
  const size_t counts[] = {p->batch * p->m * p->k, p->batch * p->k * p->n, p->batch * p->m * p->n};
  const double beta = turn++ % 3 ? 0.75 : 0;
  void *a = random_reals(counts[0], p->size), *b = random_reals(counts[1], p->size),
       *c = random_reals(counts[2], p->size);
  for (size_t i = 0; beta == 0 && i < counts[2]; i++) real_set(c, p->size, i, NAN);
  if (p->m > 2 && p->n > 2 && counts[0] > 0) {
    real_set(a, p->size, turn / 2 % 2 ? 0 : counts[0] - 1, NAN);
    real_set(b, p->size, turn / 2 % 2 ? counts[1] - 1 : 0, NAN);
  }
  void *old = memcpy(must_alloc(counts[2], p->size), c, counts[2] * p->size);
  double scalars[2];
  real_set(&scalars[0], p->size, 0, alpha);
  real_set(&scalars[1], p->size, 0, beta);
  const host_arg args[] = {{&scalars[0], p->size},
                           {a, counts[0] * p->size},
                           {b, counts[1] * p->size},
                           {&scalars[1], p->size},
                           {c, counts[2] * p->size}};
  run_on_host(&gemm, shape_of(p), config, args);
  const double rounding =
      (p->size == 4 ? FLT_EPSILON : DBL_EPSILON) * (8 + 4 * sqrt((double)p->k)) +
      (strstr(config, "tensor") && !strcmp(p->math, "tf32") ? 0x1p-8 : 0);
  for (size_t i = 0; i < counts[2]; i++) {
    double magnitude = 0;
    const long double want = (alpha == 0 ? 0 : alpha * dot(p, a, b, i, &magnitude)) +
                             (beta == 0 ? 0 : beta * real_at(old, p->size, i));
    const double got = real_at(c, p->size, i);
    if (isnan(want) ? isnan(got) : fabsl(got - want) <= rounding * (1 + magnitude)) continue;
    STOP("c[%zu] is %.17g and not %.17Lg. %s", i, got, want,
         how_to_see(&gemm, shape_of(p), config));
  }
  free(a);
  free(b);
  free(c);
  free(old);
}

static void check(const product *p, const char *config) {
  check_with(p, config, -1.5);
  if (!rig.simulated) check_with(p, config, 0);
}

// The rows or columns of c that one group makes.
static size_t tile_side(const char *config, char side) {
  if (strstr(config, "\"direct\"")) return config_number(config, formatted("item_%c", side));
  if (!strstr(config, "\"panels\"")) return config_number(config, formatted("tile_%c", side));
  const size_t panel = side == 'm'
                           ? config_number(config, "rows")
                           : config_number(config, "vectors") * config_number(config, "vector");
  return panel * config_number(config, formatted("panels_%c", side));
}

static size_t at_most(size_t size, size_t most) {
  return size < most ? size : most;
}

// A product that ends on the edges of the variant's tiles or, if `ragged`, just beside them. Bands,
// lanes and packing need room, so where a few tiles are ruled out it gets enough to cover `p`.
static product at_edge(const product *p, const char *config, bool ragged) {
  const size_t m = at_most(tile_side(config, 'm'), 256), n = at_most(tile_side(config, 'n'), 256);
  const size_t k = at_most(config_number(config, "tile_k"), 256),
               split = config_number(config, "split"), whole_k = split > 1 ? 64 * split : 2 * k;
  product near = *p;
  near.m = m + ragged;
  near.n = ragged ? 2 * n - 1 : n;
  near.k = ragged ? 128 * (split - 1) + k + 1 : whole_k;
  near.batch = 1 + ragged;
  if (variant_applies(&gemm, shape_of(&near), config)) return near;
  near.m += p->m / m * m;
  near.n += p->n / n * n;
  near.k += p->k / whole_k * whole_k;
  return near;
}

// Each variant goes on through the transposes and types. A simulator is too slow for edge sizes.
static void check_sampled(product p, const char *wanted, size_t count) {
  static size_t earlier;
  edge_tally edges = {count, rig.simulated ? 0 : 2};
  for (size_t i = 0; needs_variant(&edges, i); i++) {
    const size_t kind = earlier + i;
    p.transa = kind & 1;
    p.transb = kind & 2;
    p.size = strcmp(p.math, "exact") != 0 ? 4 : real_size(kind + kind / 4);
    const char *config = sample_config(&gemm, shape_of(&p), wanted);
    if (!edges.is_extra) check(&p, config);
    // Each size of `tiled` is a new build on a CPU, so its usual variants get one size each.
    const bool one_size = !edges.is_extra && rig.device.is_cpu && strstr(config, "tiled");
    for (size_t j = 0; j < edges.sizes; j++) {
      if (one_size && j != kind % 2) continue;
      const product near = at_edge(&p, config, j == 1);
      if (take_edge(&edges, j, &gemm, shape_of(&near), config)) check(&near, config);
    }
  }
  earlier += sample_count(count);
}

static product of_sizes(size_t m, size_t n, size_t k, size_t batch) {
  return (product){m, n, k, batch, 4, false, false, "exact"};
}

TEST(through_the_cache) {
  check_sampled(of_sizes(5, 7, 3, 9), "algorithm=direct", 2);
  check_sampled(of_sizes(3, 9, 301, 2), "algorithm=direct split=3", 2);
  if (rig.device.compute_capability >= 70)
    check_sampled(of_sizes(3, 9, 700, 2), "algorithm=direct exchange=shuffle", 4);
}

TEST(from_panels) {
  if (rig.device.is_gpu) skip();
  check_sampled(rig.simulated ? of_sizes(15, 35, 131, 2) : of_sizes(101, 203, 301, 2),
                "algorithm=panels", 4);
}

TEST(through_local_memory) {
  if (rig.simulated) {
    check_sampled(of_sizes(35, 38, 19, 2), "algorithm=tiled", 4);
    check_sampled(of_sizes(20, 17, 130, 1), "algorithm=tiled split=2", 1);
    check_sampled(of_sizes(257, 9, 9, 1), "algorithm=tiled pack=b", 1);
    return;
  }
  check_sampled(of_sizes(132, 70, 44, 2), "algorithm=tiled", 4);
  check_sampled(of_sizes(259, 261, 37, 2), "algorithm=tiled pack=both", 1);
  check_sampled(of_sizes(40, 24, 600, 1), "algorithm=tiled split=4", 1);
}

TEST(on_tensor_cores) {
  if (rig.device.compute_capability < 80) skip();
  check_sampled((product){260, 132, 200, 2, 4, false, false, "tf32x3"}, "algorithm=tensor", 4);
  check_sampled((product){259, 301, 77, 1, 4, false, false, "tf32x3"}, "algorithm=tensor", 4);
  check_sampled((product){130, 258, 150, 1, 4, false, false, "tf32"}, "algorithm=tensor", 4);
}

TEST(the_default_is_right_from_nothing_up) {
  const product products[] = {of_sizes(0, 5, 5, 1),
                              of_sizes(5, 5, 5, 0),
                              of_sizes(1, 1, 1, 1),
                              of_sizes(30, 40, 0, 2),
                              of_sizes(30, 40, 0, 1),
                              of_sizes(2, 3, 0, 1),
                              {33, 41, 25, 1, 4, false, false, "tf32x3"}};
  for (size_t i = 0; i < COUNT_OF(products); i++) check(&products[i], "{}");
  check_defaults(&gemm, "m=%zu,n=%zu,k=%zu", 13);
  check_defaults(&gemm, "m=%zu,n=%zu,k=%zu,type=f64,transa=yes,batch=3", 12);
  check_defaults(&gemm, "m=%zu,n=%zu,k=%zu,transb=yes,math=tf32", 13);
  check_defaults(&gemm, "m=%zu,n=%zu,k=%zu,transa=yes,math=tf32x3", 13);
  check_defaults(&gemm, "m=%zu,n=%zu,k=%zu,type=f16", 14);
}

static int set_up(void **state) {
  rig_open(state);
  return catalog_load("gemm", NULL, &rig.device, &gemm) ? -1 : 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(through_the_cache),
      cmocka_unit_test(from_panels),
      cmocka_unit_test(through_local_memory),
      cmocka_unit_test(on_tensor_cores),
      cmocka_unit_test(the_default_is_right_from_nothing_up),
  };
  return cmocka_run_group_tests(tests, set_up, rig_close);
}
