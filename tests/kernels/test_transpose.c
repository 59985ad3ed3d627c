// Sampled variants of transpose against host code, at sizes around their tiles.
#include "base/memory.h"
#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"

static gen_template transpose;

static const char *shape_of(size_t rows, size_t cols, size_t size) {
  return formatted("rows=%zu,cols=%zu,type=f%zu", rows, cols, 8 * size);
}

static void check(size_t rows, size_t cols, size_t size, const char *config) {
  const size_t count = rows * cols;
  void *a = must_alloc(count, size), *out = must_alloc(count, size);
  for (size_t i = 0; i < count; i++) real_set(a, size, i, (double)i);
  const host_arg args[] = {{a, count * size}, {out, count * size}};
  run_on_host(&transpose, shape_of(rows, cols, size), config, args);
  for (size_t i = 0; i < count; i++) {
    if (real_at(out, size, i % cols * rows + i / cols) != (double)i)
      STOP("element %zu is misplaced. %s", i,
           how_to_see(&transpose, shape_of(rows, cols, size), config));
  }
  free(a);
  free(out);
}

static void check_sampled(const char *wanted, size_t count) {
  // The last shape is too large for a simulator.
  edge_tally edges = {count, 7 - rig.simulated};
  for (size_t i = 0; needs_variant(&edges, i); i++) {
    const size_t size = real_size(i);
    const char *config = sample_config(&transpose, shape_of(999, 999, size), wanted);
    const size_t high = config_number(config, "tile_rows"),
                 wide = config_number(config, "tile_cols");
    const size_t shapes[][2] = {{1, 1},        {80, 41},
                                {high + 1, 3}, {high + 16, wide + 4},
                                {high, wide},  {2 * high - 1, wide + 1},
                                {1003, 2051}};
    for (size_t j = 0; j < edges.sizes; j++) {
      if (shapes[j][0] * shapes[j][1] > (rig.simulated ? 12000 : 1 << 22)) continue;
      const char *shape = shape_of(shapes[j][0], shapes[j][1], size);
      assert_true(variant_applies(&transpose, shape, config));
      if (take_edge(&edges, j, &transpose, shape, config))
        check(shapes[j][0], shapes[j][1], size, config);
    }
  }
}

TEST(through_local_memory) {
  check_sampled("algorithm=staged access=strided", 2);
  check_sampled("algorithm=staged access=blocked", 2);
}

TEST(through_registers) {
  if (rig.device.is_gpu) skip();
  check_sampled("algorithm=shuffled store=cached", 3);
  check_sampled("algorithm=shuffled store=streamed", 3);
}

TEST(the_default_is_right_from_nothing_up) {
  const size_t shapes[][2] = {{0, 5}, {1, 1}, {3, 700}, {700, 2}, {67, 129}, {2048, 1031}};
  for (size_t i = 0; i < COUNT_OF(shapes) - rig.simulated; i++)
    check(shapes[i][0], shapes[i][1], 4, "{}");
  check_defaults(&transpose, "rows=%zu,cols=%zu", 13);
}

static int set_up(void **state) {
  rig_open(state);
  return catalog_load("transpose", NULL, &rig.device, &transpose) ? -1 : 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(through_local_memory),
      cmocka_unit_test(through_registers),
      cmocka_unit_test(the_default_is_right_from_nothing_up),
  };
  return cmocka_run_group_tests(tests, set_up, rig_close);
}
