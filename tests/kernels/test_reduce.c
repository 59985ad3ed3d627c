// Sampled variants of reduce against host code, and the accuracy of long sums.
#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"

static gen_template reduce;

enum { SUM, MIN, MAX, SUMSQ };
static const char *const ops[] = {"sum", "min", "max", "sumsq"};

typedef struct {
  size_t rows, cols, size, op;
  bool integer;
  const char *config;
} setting;

static const char *shape_of(const setting *s) {
  return formatted("rows=%zu,cols=%zu,type=%c%zu,op=%s", s->rows, s->cols, s->integer ? 'i' : 'f',
                   8 * s->size, ops[s->op]);
}

static int64_t integer_at(const void *array, size_t size, size_t i) {
  return size == 4 ? ((const int32_t *)array)[i] : ((const int64_t *)array)[i];
}

static bool integers_agree(const setting *s, const char *row, const void *got) {
  int64_t want = s->op == MIN ? INT64_MAX : s->op == MAX ? INT64_MIN : 0;
  for (size_t j = 0; j < s->cols; j++) {
    const int64_t x = integer_at(row, s->size, j);
    if (s->op == SUM) want = (int64_t)((uint64_t)want + (uint64_t)x);
    if (s->op == SUMSQ) want = (int64_t)((uint64_t)want + (uint64_t)x * (uint64_t)x);
    if ((s->op == MIN && x < want) || (s->op == MAX && x > want)) want = x;
  }
  return integer_at(got, s->size, 0) == (s->size == 4 ? (int32_t)want : want);
}

static bool reals_agree(const setting *s, const char *row, const void *got) {
  long double want = s->op == MIN ? INFINITY : s->op == MAX ? -INFINITY : 0, magnitude = 0;
  for (size_t j = 0; j < s->cols; j++) {
    const long double x = real_at(row, s->size, j), term = s->op == SUMSQ ? x * x : x;
    if (s->op == SUM || s->op == SUMSQ) {
      want += term;
      magnitude += fabsl(term);
    } else if (isnan(x) || (s->op == MIN ? x < want : x > want)) {
      want = x;
    }
  }
  const double value = real_at(got, s->size, 0);
  if (!isfinite(want)) return isnan(want) ? isnan(value) : value == want;
  return fabsl(value - want) <= 4 * (s->size == 4 ? FLT_EPSILON : DBL_EPSILON) * magnitude;
}

// Of every five rows of floats, one has a NaN, one an infinity, and one is all -infinity.
static void fill_row(const setting *s, char *row, size_t kind) {
  for (size_t j = 0; j < s->cols; j++) {
    const uint64_t bits = random_below(UINT64_MAX);
    memcpy(row + j * s->size, &bits, s->size);
    if (!s->integer) real_set(row, s->size, j, kind == 4 ? -INFINITY : random_real());
  }
  if (s->integer || s->cols == 0 || (kind != 2 && kind != 3)) return;
  real_set(row, s->size, random_below(2) ? s->cols - 1 : random_below(s->cols),
           kind == 2 ? NAN : INFINITY);
}

static void check(const setting *s) {
  const size_t row_bytes = s->cols * s->size;
  char *a = must_alloc(s->rows, row_bytes), *out = must_alloc(s->rows, s->size);
  for (size_t r = 0; r < s->rows; r++) fill_row(s, a + r * row_bytes, r % 5);
  const host_arg args[] = {{a, s->rows * row_bytes}, {out, s->rows * s->size}};
  run_on_host(&reduce, shape_of(s), s->config, args);
  for (size_t r = 0; r < s->rows; r++) {
    if (!(s->integer ? integers_agree : reals_agree)(s, a + r * row_bytes, out + r * s->size))
      STOP("row %zu is wrong. %s", r, how_to_see(&reduce, shape_of(s), s->config));
  }
  free(a);
  free(out);
}

// The width that a variant's edge sizes lie around: its tile, or else some whole steps.
static size_t unit_of(const char *config) {
  if (config_number(config, "stages") == 2) return config_number(config, "tile");
  const size_t step = config_number(config, "lanes") * config_number(config, "unroll") *
                      config_number(config, "vector");
  // Streams need 128 elements each.
  const size_t streams = config_number(config, "streams");
  return streams > 1 && step < 128 * streams ? 128 * streams : step;
}

// Each call goes on through the types and operations.
static void check_sampled(size_t rows, size_t cols, const char *wanted, size_t count) {
  static size_t earlier;
  edge_tally edges = {count, rig.simulated ? 1 : 4};
  for (size_t i = 0; needs_variant(&edges, i); i++) {
    const size_t kind = earlier + i;
    const bool is_integer = kind / 4 % 2;
    setting s = {rows,     cols,       is_integer ? 4U << (kind / 8 % 2) : real_size(kind / 8),
                 kind % 4, is_integer, NULL};
    s.config = sample_config(&reduce, shape_of(&s), wanted);
    if (!edges.is_extra) check(&s);
    // Two stages need more than one tile.
    const size_t unit = unit_of(s.config), odd = config_number(s.config, "stages") == 2 ? 3 : 1;
    const size_t widths[] = {unit + 1, 2 * unit, 2 * unit - 1, odd * unit};
    for (size_t j = 0; j < edges.sizes; j++) {
      s.cols = widths[j];
      if (take_edge(&edges, j, &reduce, shape_of(&s), s.config)) check(&s);
    }
  }
  earlier += sample_count(count);
}

TEST(one_stage) {
  check_sampled(rig.simulated ? 7 : 1031, 13, "stages=1", 4);
  check_sampled(5, 1000, "stages=1 lanes=1", 2);
  check_sampled(5, 1001, "stages=1 access=strided", 2);
  check_sampled(5, 1002, "stages=1 access=blocked", 2);
}

TEST(two_stages) {
  check_sampled(rig.simulated ? 2 : 5, rig.simulated ? 4099 : 300007, "stages=2", 6);
  if (rig.device.compute_capability >= 70) check_sampled(5, 300007, "exchange=shuffle", 16);
}

TEST(the_default_is_right_from_nothing_up) {
  const size_t widths[] = {0, 1, 7, 300, rig.simulated ? 20000 : 1000003};
  for (size_t i = 0; i < COUNT_OF(widths); i++)
    check(&(setting){i == 4 ? 1 : 5, widths[i], 4, SUM, false, "{}"});
  check(&(setting){0, 0, 4, MIN, false, "{}"});
  check_defaults(&reduce, "rows=%zu,cols=%zu", 14);
  gen_problem problem;
  assert_refused(gen_problem_create(&reduce, "cols=0,op=max", &problem), KW_BAD_SHAPE,
                 "a row of nothing has no max");
}

// Every word is `usual`, except that the last and the one at 2^31 are `marked`.
static cl_mem buffer_full_of(size_t count, cl_uint usual, cl_uint marked) {
  const char *source =
      "kernel void fill(global uint *a, ulong n, uint usual, uint marked) {"
      "  for (ulong i = get_global_id(0) << 16, k = 0; k < 1 << 16 && i < n; i++, k++)"
      "    a[i] = i == n - 1 || i == 1UL << 31 ? marked : usual;"
      "}";
  cl_int code;
  cl_mem buffer = clCreateBuffer(rig.context, CL_MEM_READ_WRITE, 4 * count, NULL, &code);
  assert_int_equal(code, CL_SUCCESS);
  cl_program program = clCreateProgramWithSource(rig.context, 1, &source, NULL, NULL);
  assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_SUCCESS);
  cl_kernel fill = clCreateKernel(program, "fill", NULL);
  const kwhet_arg args[] = {
      {sizeof(cl_mem), &buffer}, KWHET_ARG(count), KWHET_ARG(usual), KWHET_ARG(marked)};
  for (cl_uint i = 0; i < COUNT_OF(args); i++) clSetKernelArg(fill, i, args[i].size, args[i].value);
  const size_t items = (count >> 16) + 1;
  assert_int_equal(clEnqueueNDRangeKernel(rig.queue, fill, 1, NULL, &items, NULL, 0, NULL, NULL),
                   CL_SUCCESS);
  clReleaseKernel(fill);
  clReleaseProgram(program);
  return buffer;
}

TEST(a_sum_of_64mi_tenths_is_within_a_millionth) {
  if (rig.simulated) skip();
  const size_t count = 64 << 20;
  float value = 0.1F;
  cl_uint bits;
  memcpy(&bits, &value, 4);
  const double want = (double)value * (double)count;
  const cl_mem buffers[] = {buffer_full_of(count, bits, bits), buffer_of(&value, 4)};
  const char *const kinds[] = {"stages=1 lanes=1 vector=1 unroll=1", "stages=1",
                               "stages=2 tile=2048", "stages=2"};
  // A GPU is not offered the first.
  for (size_t i = rig.device.is_gpu; i <= COUNT_OF(kinds); i++) {
    const char *config = i < COUNT_OF(kinds) ? sample_config(&reduce, "cols=64Mi", kinds[i]) : "{}";
    run_variant(&reduce, "cols=64Mi", config, 2, buffers);
    buffer_read(buffers[1], &value, 4);
    if (!(fabs(value - want) <= 1e-6 * want))
      STOP("the sum is %.9g. %s", value, how_to_see(&reduce, "cols=64Mi", config));
    assert_true(scratch_bytes(&reduce, "cols=64Mi", config) <= 4 * count / 2048);
  }
  for (size_t i = 0; i < 2; i++) buffer_release(buffers[i]);
}

TEST(elements_past_2_to_the_31_count) {
  const size_t count = (1ULL << 31) + 100003;
  if (!rig.device.is_gpu || rig.device.max_buffer_bytes < 4 * count) skip();
  const uint32_t ordinary = 3, marked = 1000;
  uint32_t sum = 0;
  const cl_mem buffers[] = {buffer_full_of(count, ordinary, marked), buffer_of(&sum, 4)};
  char shape[64];
  snprintf(shape, sizeof shape, "cols=%zu,type=i32", count);
  const char *const kinds[] = {"stages=2 access=blocked", "stages=2 access=strided"};
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    run_variant(&reduce, shape, sample_config(&reduce, shape, kinds[i]), 2, buffers);
    buffer_read(buffers[1], &sum, 4);
    assert_int_equal(sum, (uint32_t)((count - 2) * ordinary + 2ULL * marked));
  }
  for (size_t i = 0; i < 2; i++) buffer_release(buffers[i]);
}

static int set_up(void **state) {
  rig_open(state);
  return catalog_load("reduce", NULL, &rig.device, &reduce) ? -1 : 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_stage),
      cmocka_unit_test(two_stages),
      cmocka_unit_test(the_default_is_right_from_nothing_up),
      cmocka_unit_test(a_sum_of_64mi_tenths_is_within_a_millionth),
      cmocka_unit_test(elements_past_2_to_the_31_count),
  };
  return cmocka_run_group_tests(tests, set_up, rig_close);
}
