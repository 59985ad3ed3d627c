// Sampled variants of the built-ins against host code, in each of their types, on blocks of larger
// arrays. The data are small whole numbers, so every sum is exact, and whole buffers must agree bit
// for bit, gaps included.
#include <math.h>

#include "base/memory.h"
#include "generator/elements.h"
#include "generator/shapes.h"
#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"
#include "tuner/formats/json.h"

// As a float of any size, it is NaN.
enum { POISON = 0xff };

typedef struct {
  const gen_arg *arg;
  unsigned char *bytes;
  size_t offset, size;
} array;

static gen_problem problem;
static json_t *keys;
static array arrays[GEN_MOST_ARGS];

static size_t size_of(const char *key) {
  return (size_t)json_integer_value(json_object_get(keys, key));
}

static bool is(const char *key, const char *value) {
  return !strcmp(json_text_at(keys, key), value);
}

// Element `i` of an argument counts as if it were dense.
static unsigned char *address(size_t arg, size_t i, size_t lane, const element_type **type) {
  const array *a = &arrays[arg];
  const size_t at = a->offset + i / a->arg->row_length * a->arg->pitch + i % a->arg->row_length;
  *type = element_part_at(a->arg->type, 0).type;
  return a->bytes + at * a->arg->type->size + lane * (*type)->size;
}

static size_t lanes_of(size_t arg) {
  return element_number_count(arrays[arg].arg->type);
}

static double lane_at(size_t arg, size_t i, size_t lane) {
  const element_type *type;
  const unsigned char *bytes = address(arg, i, lane, &type);
  return lane < lanes_of(arg) ? element_load(type, bytes).real : 0;
}

static double get(size_t arg, size_t i) {
  return lane_at(arg, i, 0);
}

// Adding zero turns -0 into 0.
static void set_lane(size_t arg, size_t i, size_t lane, double value) {
  const element_type *type;
  unsigned char *bytes = address(arg, i, lane, &type);
  if (lane < lanes_of(arg)) assert_true(element_store(type, numeric_of_real(value + 0.0), bytes));
}

static void set(size_t arg, size_t i, double value) {
  set_lane(arg, i, 0, value);
}

static void host_gemm(void) {
  const size_t m = size_of("m"), n = size_of("n"), k = size_of("k");
  const bool transa = is("transa", "yes"), transb = is("transb", "yes");
  for (size_t i = 0; i < size_of("batch") * m * n; i++) {
    const size_t matrix = i / (m * n), row = i / n % m, col = i % n;
    double sum = 0;
    for (size_t j = 0; j < k; j++) {
      sum += get(1, matrix * m * k + (transa ? j * m + row : row * k + j)) *
             get(2, matrix * n * k + (transb ? col * k + j : j * n + col));
    }
    set(4, i, get(0, 0) * sum + get(3, 0) * get(4, i));
  }
}

static void host_gemv(void) {
  const size_t m = size_of("m"), n = size_of("n");
  const bool trans = is("trans", "yes");
  for (size_t i = 0; i < (trans ? n : m); i++) {
    double sum = 0;
    for (size_t j = 0; j < (trans ? m : n); j++)
      sum += get(1, trans ? j * n + i : i * n + j) * get(2, j);
    set(4, i, get(0, 0) * sum + get(3, 0) * get(4, i));
  }
}

static void host_reduce(void) {
  const size_t cols = size_of("cols");
  const bool is_max = is("op", "max"), squares = is("op", "sumsq");
  for (size_t row = 0; row < size_of("rows"); row++) {
    double result = is_max ? -INFINITY : 0;
    for (size_t i = row * cols; i < (row + 1) * cols; i++)
      result = is_max ? fmax(result, get(0, i)) : result + get(0, i) * (squares ? get(0, i) : 1);
    set(1, row, result);
  }
}

static void host_argmin(void) {
  const size_t cols = size_of("cols");
  for (size_t row = 0; row < size_of("rows"); row++) {
    size_t at = 0;
    for (size_t j = 1; j < cols; j++)
      at = get(0, row * cols + j) < get(0, row * cols + at) ? j : at;
    set(1, row, (double)at);
    set(2, row, get(0, row * cols + at));
  }
}

static void host_transpose(void) {
  const size_t rows = size_of("rows"), cols = size_of("cols");
  for (size_t i = 0; i < 2 * rows * cols; i++)
    set_lane(1, i / 2 % cols * rows + i / 2 / cols, i % 2, lane_at(0, i / 2, i % 2));
}

static void host_gather(void) {
  const size_t width = size_of("width");
  for (size_t i = 0; i < 2 * size_of("n") * width; i++) {
    const double entry = get(1, i / 2 / width);
    const bool exists = entry >= 0 && entry < (double)size_of("entries");
    set_lane(2, i / 2, i % 2,
             exists ? lane_at(0, (size_t)entry * width + i / 2 % width, i % 2) : 0);
  }
}

static void host_conv2d(void) {
  const long rows = (long)size_of("rows"), cols = (long)size_of("cols");
  const long frows = (long)size_of("frows"), fcols = (long)size_of("fcols");
  const bool clamps = is("edge", "clamp");
  for (long i = 0; i < rows * cols; i++) {
    double sum = 0;
    for (long j = 0; j < frows * fcols; j++) {
      const long r = i / cols + j / fcols - frows / 2, c = i % cols + j % fcols - fcols / 2;
      const long row = r < 0      ? 0
                       : r < rows ? r
                                  : rows - 1,
                 col = c < 0      ? 0
                       : c < cols ? c
                                  : cols - 1;
      if (clamps || (row == r && col == c)) sum += get(1, j) * get(0, row * cols + col);
    }
    set(2, i, sum);
  }
}

// Sample `i` of a channel, where those below zero are its history.
static double fir_sample(size_t channel, long i, size_t lane) {
  if (i >= 0) return lane_at(0, channel * size_of("n") + i, lane);
  return problem.arg_count > 3 ? lane_at(3, (channel + 1) * (size_of("taps") - 1) + i, lane) : 0;
}

static void host_fir(void) {
  const long n = (long)size_of("n"), taps = (long)size_of("taps");
  for (size_t channel = 0; channel < size_of("channels"); channel++) {
    for (long i = 0; i < n; i++) {
      double real = 0, imaginary = 0;
      for (long k = 0; k < taps; k++) {
        const double x = fir_sample(channel, i - k, 0), y = fir_sample(channel, i - k, 1);
        real += lane_at(1, k, 0) * x - lane_at(1, k, 1) * y;
        imaginary += lane_at(1, k, 0) * y + lane_at(1, k, 1) * x;
      }
      set_lane(2, channel * n + i, 0, real);
      set_lane(2, channel * n + i, 1, imaginary);
    }
    for (long j = 0; problem.arg_count > 3 && j < 2 * (taps - 1); j++)
      set_lane(3, channel * (taps - 1) + j / 2, j % 2,
               fir_sample(channel, n - (taps - 1) + j / 2, j % 2));
  }
}

static void host_recurrent(void) {
  const size_t n = size_of("neurons");
  double *next = must_alloc(n, sizeof *next);
  for (size_t t = 0; t < size_of("steps"); t++) {
    for (size_t i = 0; i < n; i++) {
      next[i] = get(1, i) * get(3, t) - get(2, i);
      for (size_t j = 0; j < n; j++) next[i] += get(0, i * n + j) * get(4, j);
    }
    for (size_t i = 0; i < n; i++) set(4, i, next[i] >= 0);
  }
  free(next);
}

// Scalars are positive, so that no result is -0.
static void fill(size_t arg) {
  const gen_arg *a = arrays[arg].arg;
  const element_kind kind = element_part_at(a->type, 0).type->kind;
  const double low = a->role == GEN_SCALAR                             ? 1
                     : kind == ELEMENT_FLOAT || kind == ELEMENT_SIGNED ? -4
                                                                       : 0;
  for (size_t i = 0; a->role != GEN_OUTPUT && i < 2 * a->count; i++) {
    const uint64_t values = kind == ELEMENT_BOOL ? 2 : a->role == GEN_SCALAR ? 3 : 9;
    set_lane(arg, i / 2, i % 2, low + (double)random_below(values));
  }
}

static void check(gen_template *t, const char *shape, const char *config, bool is_odd,
                  void (*host)(void)) {
  cl_mem buffers[GEN_MOST_ARGS] = {0};
  kwhet_arg args[GEN_MOST_ARGS];
  size_t offsets[GEN_MOST_ARGS];
  assert_ok(gen_problem_create(t, shape, &problem));
  keys = json_parsed(problem.shape_json);
  for (size_t i = 0; i < problem.arg_count; i++) {
    const gen_arg *arg = &problem.args[i];
    const size_t step = is_odd ? 1 : problem.alignment / arg->type->size;
    offsets[i] = arg->role == GEN_SCALAR ? 0 : step * (1 + 2 * random_below(4));
    const size_t size = offsets[i] * arg->type->size + arg->span;
    arrays[i] = (array){arg, memset(must_alloc(size, 1), POISON, size), offsets[i], size};
    fill(i);
    if (arg->role != GEN_SCALAR) buffers[i] = buffer_of(arrays[i].bytes, size);
    args[i] =
        buffers[i] ? (kwhet_arg){sizeof(cl_mem), &buffers[i]} : (kwhet_arg){size, arrays[i].bytes};
  }
  run_at(t, &problem, config, args, offsets);
  host();
  for (size_t i = 0; i < problem.arg_count; i++) {
    unsigned char *got = must_alloc(arrays[i].size, 1);
    if (buffers[i]) buffer_read(buffers[i], got, arrays[i].size);
    for (size_t at = 0; buffers[i] && at < arrays[i].size; at++) {
      if (got[at] == arrays[i].bytes[at]) continue;
      STOP("byte %zu of '%s' is %#x and not %#x, at the offset %zu. %s", at, problem.args[i].name,
           got[at], arrays[i].bytes[at], arrays[i].offset, how_to_see(t, shape, config));
    }
    buffer_release(buffers[i]);
    free(arrays[i].bytes);
    free(got);
  }
  json_decref(keys);
  gen_problem_free(&problem);
}

typedef struct {
  const char *shape, *wanted;
} test_case;

// The layouts come in turn: each kind of gaps, with aligned offsets and with
// odd ones. A case for an algorithm that this device lacks is passed over.
static void check_cases(const char *kernel, void (*host)(void), const test_case *cases,
                        size_t count) {
  static size_t turn;
  gen_template t = {0};
  size_t checked = 0;
  assert_ok(catalog_load(kernel, NULL, &rig.device, &t));
  for (const test_case *c = cases; c < cases + count; c++) {
    if (!rig.device.has_f64 && (strstr(c->shape, "f64") || strstr(c->shape, "c64"))) continue;
    arena memory = {0};
    const char *shapes[GEN_GAP_KINDS];
    assert_ok(gen_shape_gaps(&t, c->shape, &memory, shapes));
    for (size_t i = 0; i < sample_count(1); i++, turn++) {
      const char *config = *c->wanted ? sample_config_if_any(&t, c->shape, c->wanted) : "{}";
      if (!config) break;
      check(&t, shapes[turn % GEN_GAP_KINDS], config, turn / GEN_GAP_KINDS % 2, host);
      checked++;
    }
    arena_free(&memory);
  }
  assert_true(2 * checked >= count);
  gen_template_close(&t);
}

#define CHECK_CASES(kernel, ...)           \
  const test_case cases[] = {__VA_ARGS__}; \
  check_cases(#kernel, host_##kernel, cases, COUNT_OF(cases))

TEST(gemm) {
  CHECK_CASES(gemm, {"m=5,n=8,k=140,batch=2,type=f16", "algorithm=direct split=2"},
              {"m=7,n=5,k=9,batch=2,transa=yes,transb=yes", "algorithm=direct"},
              {"m=13,n=35,k=20,batch=2,type=bf16,transa=yes", "algorithm=panels"},
              {"m=20,n=36,k=12,batch=2,type=f64,transb=yes", "algorithm=panels"},
              {"m=20,n=36,k=12,batch=2", "algorithm=tiled"},
              {"m=24,n=20,k=20,type=f16,transa=yes,transb=yes", "algorithm=tiled"},
              {"m=20,n=16,k=128,type=f64", "algorithm=tiled split=2"},
              {"m=256,n=8,k=8,type=bf16", "algorithm=tiled pack=b"},
              {"m=68,n=72,k=40,math=tf32x3", "algorithm=tensor"}, {"m=3,n=4,k=0,type=f16", ""});
}

// From this size on, a GPU packs an operand that is misaligned only as a block.
TEST(gemm_packs_unasked) {
  if (rig.simulated) skip();
  CHECK_CASES(gemm, {"m=1024,n=16,k=12,batch=2", "algorithm=tiled pack=none"},
              {"m=16,n=1024,k=12,transa=yes", "algorithm=tiled pack=none"},
              {"m=16,n=1024,k=12,type=f16", "algorithm=tiled pack=none"});
}

TEST(gemv) {
  CHECK_CASES(gemv, {"m=9,n=136", "algorithm=rows vector=4"},
              {"m=9,n=72,type=f16", "algorithm=rows vector=4"},
              {"m=5,n=131,type=bf16", "algorithm=rows split=2"},
              {"m=40,n=24,trans=yes,type=f64", "algorithm=columns vector=4"},
              {"m=70,n=20,trans=yes,type=bf16", "algorithm=columns vector=4"},
              {"m=37,n=45,trans=yes,type=f16", "algorithm=scaled"},
              {"m=37,n=45,trans=yes", "algorithm=scaled"});
}

TEST(reduce) {
  CHECK_CASES(
      reduce, {"rows=5,cols=264", "vector=4"}, {"rows=2,cols=4100,type=f16,op=sumsq", "stages=2"},
      {"rows=7,cols=67,type=bf16,op=max", "stages=1"}, {"cols=2500,type=bf16", "stages=2 vector=4"},
      {"rows=3,cols=100,type=u32,op=max", "vector=2"}, {"rows=3,cols=2052,type=i64", "stages=2"});
}

TEST(argmin) {
  CHECK_CASES(argmin, {"rows=9,cols=64", "algorithm=team vector=4"},
              {"rows=5,cols=37,type=f16", "algorithm=team"},
              {"rows=33,cols=24,type=bf16", "algorithm=serial"},
              {"rows=33,cols=24,type=f32", "algorithm=serial gap=4"},
              {"rows=2,cols=2100,type=f16", "algorithm=serial tile=2048"},
              {"rows=3,cols=40,type=bf16", ""});
}

TEST(transpose) {
  CHECK_CASES(transpose, {"rows=68,cols=72", "algorithm=staged vector=4"},
              {"rows=36,cols=68,type=f16", "algorithm=staged vector=4"},
              {"rows=35,cols=20,type=c64", "algorithm=staged"},
              {"rows=70,cols=67,type=u8", "algorithm=shuffled vector=16"},
              {"rows=70,cols=67,type=i16", "algorithm=shuffled vector=8"},
              {"rows=64,cols=40,type=i32", "algorithm=shuffled store=streamed"},
              {"rows=19,cols=33,type=c64", ""}, {"rows=19,cols=33,type=c32", ""},
              {"rows=40,cols=72,type=bool", ""});
}

TEST(gather) {
  CHECK_CASES(
      gather, {"n=300,entries=4", "vector=4"}, {"n=70,entries=4,width=8,type=i8", "vector=4"},
      {"n=70,entries=3,width=3,type=bf16", "table=local"}, {"n=70,entries=4,width=2,type=c64", ""},
      {"n=300,entries=4,type=u64", "table=constant vector=4"},
      {"n=70,entries=4,width=4,type=c32", ""});
}

TEST(conv2d) {
  CHECK_CASES(
      conv2d, {"rows=14,cols=40,frows=3,fcols=2", "algorithm=direct"},
      {"rows=14,cols=40,frows=2,fcols=3,type=f16,edge=clamp", "algorithm=direct"},
      {"rows=14,cols=68,frows=3,fcols=3,type=bf16", "algorithm=buffered"},
      {"rows=14,cols=68,frows=3,fcols=3,edge=clamp", "algorithm=buffered"},
      {"rows=14,cols=72,frows=3,fcols=3,type=f16",
       "algorithm=staged lanes=8 item_rows=1 vectors=1 group=32"},
      {"rows=14,cols=40,frows=1,fcols=5,type=bf16,edge=clamp", "algorithm=staged item_rows=2"},
      {"rows=14,cols=40,frows=2,fcols=2,type=f64", "algorithm=staged item_rows=2"});
}

TEST(fir) {
  CHECK_CASES(
      fir, {"n=300,taps=9,type=c32", "algorithm=direct"},
      {"n=300,taps=5,channels=2,type=c32,coefficients=complex,stream=yes", "algorithm=direct"},
      {"n=200,taps=5,type=c64,coefficients=complex", "algorithm=direct"},
      {"n=300,taps=9,type=f16,stream=yes", "algorithm=direct"},
      {"n=600,taps=9,channels=2,type=c32,stream=yes", "algorithm=staged group=32 tile=4"},
      {"n=600,taps=7,type=c32,coefficients=complex", "algorithm=staged group=32 vector=2"},
      {"n=300,taps=7,type=c64", "algorithm=staged group=32 tile=6"},
      {"n=600,taps=9,type=bf16", "algorithm=staged group=32 vector=4 tile=4"},
      {"n=600,taps=9", "algorithm=staged group=32 vector=4 tile=4"});
}

TEST(recurrent) {
  CHECK_CASES(recurrent, {"neurons=24,steps=3", "algorithm=rows vector=4 lanes=2"},
              {"neurons=24,steps=3", "algorithm=resident"},
              {"neurons=24,steps=3", "algorithm=columns"}, {"neurons=24,steps=3", ""});
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gemm),   cmocka_unit_test(gemm_packs_unasked),
      cmocka_unit_test(gemv),   cmocka_unit_test(reduce),
      cmocka_unit_test(argmin), cmocka_unit_test(transpose),
      cmocka_unit_test(gather), cmocka_unit_test(conv2d),
      cmocka_unit_test(fir),    cmocka_unit_test(recurrent),
  };
  return cmocka_run_group_tests(tests, rig_open, rig_close);
}
