// Sampled variants of fir against host code. Samples and taps are small integers, so every order
// of summing gives the same result and the comparison is exact.
#include <math.h>

#include "base/memory.h"
#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"

static gen_template fir;
static const char *const algorithms[] = {"algorithm=direct", "algorithm=staged"};

typedef struct {
  size_t taps, channels, size;  // size of an element
  bool streams, spikes;
  const char *config;
} setting;

static const char *shape_of(const setting *s, size_t n) {
  return formatted("n=%zu,taps=%zu,channels=%zu,type=f%zu,stream=%s", n, s->taps, s->channels,
                   8 * s->size, s->streams ? "yes" : "no");
}

static void *random_array(const setting *s, size_t count, bool spikes) {
  void *array = must_alloc(count, s->size);
  for (size_t i = 0; i < count; i++) {
    const double spike = random_below(2) ? INFINITY : NAN;
    real_set(array, s->size, i,
             spikes && random_below(4 * s->taps) == 0 ? spike : (double)random_below(17) - 8);
  }
  return array;
}

static double expected(const setting *s, const void *signal, size_t first, const void *h,
                       size_t i) {
  double sum = 0;
  for (size_t k = 0; k < s->taps && k <= i; k++)
    sum += real_at(h, s->size, k) * real_at(signal, s->size, first + i - k);
  return sum;
}

// Filters samples `from` to `from + n` of each channel of `signal`, whose channels are `total`
// long.
static void check_block(const setting *s, const void *signal, size_t total, size_t from, size_t n,
                        const void *h, cl_mem history) {
  const size_t bytes = s->channels * n * s->size;
  char *block = must_alloc(bytes, 1);
  for (size_t c = 0; c < s->channels; c++) {
    memcpy(block + c * n * s->size, (const char *)signal + (c * total + from) * s->size,
           n * s->size);
  }
  cl_mem buffers[] = {buffer_of(block, bytes), buffer_of(h, s->taps * s->size), NULL, history};
  memset(block, 0x55, bytes);
  buffers[2] = buffer_of(block, bytes);
  run_variant(&fir, shape_of(s, n), s->config, s->streams ? 4 : 3, buffers);
  buffer_read(buffers[2], block, bytes);
  for (size_t i = 0; i < s->channels * n; i++) {
    const double got = real_at(block, s->size, i),
                 want = expected(s, signal, i / n * total, h, from + i % n);
    if (got == want || (isnan(got) && isnan(want))) continue;
    STOP("y[%zu] is %g, not %g. See: kwhet emit fir --shape %s --config '%s'", i, got, want,
         shape_of(s, n), s->config);
  }
  for (size_t i = 0; i < 3; i++) buffer_release(buffers[i]);
  free(block);
}

// Without streaming there is one block.
static void check(const setting *s, const size_t *blocks, size_t count) {
  size_t total = 0;
  for (size_t i = 0; i < count; i++) total += blocks[i];
  void *signal = random_array(s, s->channels * total, s->spikes),
       *h = random_array(s, s->taps, false);
  void *zeros = must_alloc(s->channels * s->taps, s->size);
  cl_mem history = s->streams ? buffer_of(zeros, s->channels * (s->taps - 1) * s->size) : NULL;
  for (size_t i = 0, from = 0; i < count; from += blocks[i++])
    check_block(s, signal, total, from, blocks[i], h, history);
  buffer_release(history);
  free(signal);
  free(h);
  free(zeros);
}

static size_t span_of(const char *config) {
  const bool staged = strstr(config, "staged\",\"group") != NULL;
  const size_t tiles = staged ? config_number(config, "group") * config_number(config, "rounds")
                              : config_number(config, "vector");
  return tiles * config_number(config, "tile");
}

// A simulator gets only variants whose groups cover few outputs.
static void choose(setting *s, const char *algorithm) {
  do {
    s->config = sample_config(&fir, shape_of(s, 1000), algorithm);
  } while (rig.simulated && span_of(s->config) * s->taps > 40000 && span_of(s->config) > 128);
}

static void check_around_tiles(setting s) {
  for (size_t i = 0; i < sample_count(2); i++) {
    choose(&s, algorithms[i % 2]);
    const size_t span = span_of(s.config), interior = (s.taps / span + 3) * span;
    const size_t sizes[] = {1, span + 1, interior + 7, span - 1, span, interior};
    for (size_t j = 0; j < (rig.simulated ? 3 : COUNT_OF(sizes)); j++) check(&s, &sizes[j], 1);
  }
}

TEST(sizes_around_each_tile) {
  check_around_tiles((setting){.taps = 58, .channels = 1, .size = 4});
  check_around_tiles((setting){.taps = 16, .channels = 1, .size = 4});
  check_around_tiles((setting){.taps = 2 + random_below(40), .channels = 1, .size = real_size(1)});
}

TEST(one_tap) {
  check_around_tiles((setting){.taps = 1, .channels = 1, .size = 4});
}

TEST(more_taps_than_samples_or_items) {
  check_around_tiles((setting){.taps = rig.simulated ? 515 : 1031, .channels = 1, .size = 4});
  if (!rig.simulated)
    check_around_tiles((setting){.taps = 1024, .channels = 1, .size = real_size(1)});
}

TEST(channels_of_any_length) {
  check_around_tiles((setting){.taps = 13, .channels = 3, .size = 4});
}

TEST(infinities_and_nans_reach_only_their_own_outputs) {
  check_around_tiles((setting){.taps = 11, .channels = 1, .size = 4, .spikes = true});
}

// With more taps than a round has outputs, a group's first rounds are at the edge and its last not.
TEST(several_rounds_may_start_and_end_anywhere) {
  if (rig.device.is_cpu) skip();
  setting settings[] = {{.taps = 9, .channels = 1, .size = 4},
                        {.taps = 140, .channels = 2, .size = real_size(1), .streams = true}};
  for (setting *s = settings; s < settings + COUNT_OF(settings); s++) {
    s->config = sample_config(&fir, shape_of(s, 1000), "algorithm=staged rounds=3 group=32 tile=4");
    const size_t sizes[] = {1, 128, 129, 384, 641, 1024};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) check(s, (size_t[]){sizes[i], 3}, s->streams + 1U);
  }
}

TEST(streams_cut_into_uneven_blocks) {
  const setting settings[] = {{.taps = 21, .channels = 2, .size = 4},
                              {.taps = 150, .channels = 1, .size = real_size(1)},
                              {.taps = 1, .channels = 1, .size = 4}};
  for (size_t i = 0; i < sample_count(2 * COUNT_OF(settings)); i++) {
    setting s = settings[i / 2 % COUNT_OF(settings)];
    s.streams = true;
    choose(&s, algorithms[i % 2]);
    const size_t blocks[] = {3,          1,      0, s.taps - 1, 2 * span_of(s.config) + s.taps + 5,
                             s.taps / 2, s.taps, 7};
    check(&s, blocks, COUNT_OF(blocks));
  }
}

TEST(the_default_is_valid_at_any_shape) {
  for (size_t i = 0; i < 200; i++) {
    const setting s = {1 + random_below(1U << random_below(14)),
                       1 + random_below(3),
                       real_size(random_below(2)),
                       i % 2,
                       0,
                       0};
    gen_variant v;
    assert_ok(
        gen_variant_create(&fir, shape_of(&s, random_below(1U << random_below(20))), "{}", &v));
    gen_variant_free(&v);
  }
  check(&(setting){.taps = 58, .channels = 1, .size = 4, .config = "{}"},
        (size_t[]){rig.simulated ? 600 : 100003}, 1);
}

TEST(long_steps_are_for_long_signals_on_a_gpu) {
  const char *config = "{\"algorithm\":\"staged\",\"tile\":12,\"unroll\":128}";
  gen_variant v;
  assert_ok(gen_variant_create(&fir, "n=1Mi,taps=256", config, &v));
  gen_variant_free(&v);
  const kw_status when_short = gen_variant_create(&fir, "n=1000,taps=256", config, &v);
  assert_int_equal(when_short != KW_OK, rig.device.is_gpu);
  if (!when_short) gen_variant_free(&v);
}

TEST(a_new_length_needs_no_new_program) {
  gen_variant a, b;
  assert_ok(gen_variant_create(&fir, "n=1M,taps=58", "{}", &a));
  assert_ok(gen_variant_create(&fir, "n=1000003,taps=58", "{}", &b));
  assert_true(a.program_hash == b.program_hash && a.hash != b.hash);
  gen_variant_free(&a);
  gen_variant_free(&b);
}

static int set_up(void **state) {
  rig_open(state);
  return catalog_load("fir", NULL, &rig.device, &fir) ? -1 : 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sizes_around_each_tile),
      cmocka_unit_test(one_tap),
      cmocka_unit_test(more_taps_than_samples_or_items),
      cmocka_unit_test(channels_of_any_length),
      cmocka_unit_test(infinities_and_nans_reach_only_their_own_outputs),
      cmocka_unit_test(several_rounds_may_start_and_end_anywhere),
      cmocka_unit_test(streams_cut_into_uneven_blocks),
      cmocka_unit_test(the_default_is_valid_at_any_shape),
      cmocka_unit_test(long_steps_are_for_long_signals_on_a_gpu),
      cmocka_unit_test(a_new_length_needs_no_new_program),
  };
  return cmocka_run_group_tests(tests, set_up, rig_close);
}
