// Sampled variants of gather against host code, with indices that repeat and that stray.
#include "base/memory.h"
#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"

static gen_template gather;

typedef struct {
  size_t n, entries, width, size;
  const char *config;
} setting;

static const char *shape_of(const setting *s) {
  return formatted("n=%zu,entries=%zu,width=%zu,type=f%zu", s->n, s->entries, s->width,
                   8 * s->size);
}

static void check(const setting *s) {
  const int32_t strays[] = {-1, (int32_t)s->entries, INT32_MIN, INT32_MAX};
  const size_t row = s->width * s->size;
  char *table = must_alloc(s->entries, row), *out = must_alloc(s->n, row),
       *zeros = must_alloc(1, row);
  int32_t *index = must_alloc(s->n, 4);
  for (size_t i = 0; i < s->entries * s->width; i++) real_set(table, s->size, i, (double)i + 1);
  for (size_t i = 0; i < s->n; i++)
    index[i] =
        s->entries && random_below(8) ? (int32_t)random_below(s->entries) : strays[random_below(4)];
  const host_arg args[] = {{table, s->entries * row}, {index, 4 * s->n}, {out, s->n * row}};
  run_on_host(&gather, shape_of(s), s->config, args);
  for (size_t i = 0; i < s->n; i++) {
    const bool inside = index[i] >= 0 && (size_t)index[i] < s->entries;
    if (memcmp(out + i * row, inside ? table + (size_t)index[i] * row : zeros, row) != 0)
      STOP("row %zu, of index %d, is wrong. %s", i, index[i],
           how_to_see(&gather, shape_of(s), s->config));
  }
  free(table);
  free(index);
  free(out);
  free(zeros);
}

TEST(every_place_for_the_table_and_every_kind_of_row) {
  const char *const places[] = {"table=global", "table=constant", "table=local"};
  const size_t widths[] = {1, 3, 16, 1, 12};
  edge_tally edges = {COUNT_OF(places) * COUNT_OF(widths), 6};
  for (size_t i = 0; needs_variant(&edges, i); i++) {
    setting s = {1, 37, widths[i % COUNT_OF(widths)], real_size(i), NULL};
    s.config = sample_config(&gather, shape_of(&s), places[i % COUNT_OF(places)]);
    const size_t tile = config_number(s.config, "tile") / s.width;
    const size_t counts[] = {1, 7, 301, tile + 1, 2 * tile, 5 * tile - 1};
    for (size_t j = 0; j < edges.sizes; j++) {
      s.n = counts[j];
      if (rig.simulated && s.n * s.width >= 10000) continue;
      assert_true(variant_applies(&gather, shape_of(&s), s.config));
      if (take_edge(&edges, j, &gather, shape_of(&s), s.config)) check(&s);
    }
  }
}

TEST(the_default_is_right_from_nothing_up) {
  check(&(setting){0, 5, 1, 4, "{}"});
  check(&(setting){9, 0, 1, 4, "{}"});
  check(&(setting){9, 5, 0, 4, "{}"});
  check(&(setting){rig.simulated ? 5000 : 1000003, 100000, 1, 4, "{}"});
  check_defaults(&gather, "n=%zu,entries=%zu,width=%zu", 12);
}

static int set_up(void **state) {
  rig_open(state);
  return catalog_load("gather", NULL, &rig.device, &gather) ? -1 : 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_place_for_the_table_and_every_kind_of_row),
      cmocka_unit_test(the_default_is_right_from_nothing_up),
  };
  return cmocka_run_group_tests(tests, set_up, rig_close);
}
