// Sampled variants of gemm's algorithms for tensor cores against host code: every transpose, at
// sizes around each tile, on whole arrays and on blocks. It needs one of NVIDIA's cards, or
// Oclgrind, where the instructions are emulated and the sizes are small.
#include <math.h>

#include "base/memory.h"
#include "base/os/file.h"
#include "generator/elements.h"
#include "generator/template_space.h"
#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"

enum { ALPHA, A, B, BETA, C, ARG_COUNT };
// As a float of any size, it is NaN.
enum { POISON = 0xff };

static gen_template gemm;

typedef struct {
  const char *keys;
  double of_terms;   // the error allowed, as a share of the root of the terms' squares
  double of_result;  // and of the result
} precision;

// A tensor core truncates its sum of 16 terms. Rounding to TF32 errs by 2.6e-4 of a term.
static const precision F16 = {"type=f16", 2e-5, 0x1p-11}, BF16 = {"type=bf16", 2e-5, 0x1p-8},
                       TF32 = {"math=tf32", 2e-3, 0}, TF32X3 = {"math=tf32x3", 4e-6, 1e-6},
                       F64 = {"type=f64", 1e-13, 0};

typedef enum { DENSE, ALIGNED_BLOCKS, ODD_BLOCKS } placement;

typedef struct {
  const precision *precision;
  size_t m, n, k, batch;
  bool transa, transb;
  placement placement;
} product;

static size_t leading(const product *p, size_t length) {
  if (p->placement == DENSE) return 0;
  return p->placement == ODD_BLOCKS ? length + 3 : length / 8 * 8 + 16;
}

static const char *shape_of(const product *p) {
  return formatted("m=%zu,n=%zu,k=%zu,batch=%zu,%s,transa=%s,transb=%s,lda=%zu,ldb=%zu,ldc=%zu",
                   p->m, p->n, p->k, p->batch, p->precision->keys, p->transa ? "yes" : "no",
                   p->transb ? "yes" : "no", leading(p, p->transa ? p->m : p->k),
                   leading(p, p->transb ? p->k : p->n), leading(p, p->n));
}

typedef struct {
  const gen_arg *arg;
  size_t offset, size;
  unsigned char *bytes;
  double *values;  // without gaps
} array;

static unsigned char *address(const array *a, size_t i) {
  const size_t row = i / a->arg->row_length, col = i % a->arg->row_length;
  return a->bytes + (a->offset + row * a->arg->pitch + col) * a->arg->type->size;
}

static void set(array *a, size_t i, double value) {
  assert_true(element_store(a->arg->type, numeric_of_real(value), address(a, i)));
  a->values[i] = element_load(a->arg->type, address(a, i)).real;
}

static array random_array(const gen_arg *arg, placement how) {
  array a = {arg, arg->role == GEN_SCALAR || how == DENSE ? 0 : how == ODD_BLOCKS ? 5 : 24};
  a.size = a.offset * arg->type->size + arg->span;
  a.bytes = memset(must_alloc(a.size, 1), POISON, a.size);
  a.values = must_alloc(arg->count, sizeof *a.values);
  for (size_t i = 0; i < arg->count; i++) set(&a, i, random_real());
  return a;
}

// Leaves the result in the bytes of c, whose values stay the old ones.
static void run(const gen_problem *problem, const char *config, array *arrays, placement how) {
  cl_mem buffers[ARG_COUNT] = {0};
  kwhet_arg args[ARG_COUNT];
  size_t offsets[ARG_COUNT];
  for (size_t i = 0; i < ARG_COUNT; i++) {
    const bool is_scalar = i == ALPHA || i == BETA;
    if (!is_scalar) buffers[i] = buffer_of(arrays[i].bytes, arrays[i].size);
    args[i] = is_scalar ? (kwhet_arg){arrays[i].size, arrays[i].bytes}
                        : (kwhet_arg){sizeof(cl_mem), &buffers[i]};
    offsets[i] = arrays[i].offset;
  }
  run_at(&gemm, problem, config, args, how == DENSE ? NULL : offsets);
  buffer_read(buffers[C], arrays[C].bytes, arrays[C].size);
  for (size_t i = 0; i < ARG_COUNT; i++) buffer_release(buffers[i]);
}

static void compare(const product *p, const char *config, const array *arrays) {
  const double alpha = arrays[ALPHA].values[0], beta = arrays[BETA].values[0];
  const array *c = &arrays[C];
  for (size_t at = 0; at < c->arg->count; at++) {
    const size_t col = at % p->n, row = at / p->n % p->m, matrix = at / p->n / p->m;
    const double *a = arrays[A].values + matrix * p->m * p->k + (p->transa ? row : row * p->k);
    const double *b = arrays[B].values + matrix * p->n * p->k + (p->transb ? col * p->k : col);
    double want = beta == 0 ? 0 : beta * c->values[at], squares = 1;
    for (size_t i = 0; alpha != 0 && i < p->k; i++) {
      const double term = alpha * a[p->transa ? i * p->m : i] * b[p->transb ? i : i * p->n];
      want += term;
      squares += term * term;
    }
    const double got = element_load(c->arg->type, address(c, at)).real;
    const double most =
        p->precision->of_terms * sqrt(squares) + p->precision->of_result * fabs(want);
    if (isnan(want) ? !isnan(got) : !(fabs(got - want) <= most))
      STOP("c[%zu] is %.9g and not %.9g. %s", at, got, want,
           how_to_see(&gemm, shape_of(p), config));
    memset(address(c, at), POISON, c->arg->type->size);
  }
  for (size_t at = 0; at < c->size; at++) {
    if (c->bytes[at] != POISON)
      STOP("byte %zu, in a gap of c, was written. %s", at, how_to_see(&gemm, shape_of(p), config));
  }
}

// One NaN in each operand must spoil one row and one column, unless alpha is zero.
static void check(const product *p, const char *config, double alpha, double beta) {
  gen_problem problem;
  array arrays[ARG_COUNT];
  assert_ok(gen_problem_create(&gemm, shape_of(p), &problem));
  for (size_t i = 0; i < ARG_COUNT; i++) arrays[i] = random_array(&problem.args[i], p->placement);
  set(&arrays[ALPHA], 0, alpha);
  set(&arrays[BETA], 0, beta);
  for (size_t i = 0; beta == 0 && i < problem.args[C].count; i++) set(&arrays[C], i, NAN);
  const bool a_first = random_below(2);
  if (p->k) {
    set(&arrays[A], a_first ? 0 : problem.args[A].count - 1, NAN);
    set(&arrays[B], a_first ? problem.args[B].count - 1 : 0, NAN);
  }
  run(&problem, config, arrays, p->placement);
  compare(p, config, arrays);
  for (size_t i = 0; i < ARG_COUNT; i++) {
    free(arrays[i].bytes);
    free(arrays[i].values);
  }
  gen_problem_free(&problem);
}

// On some multiple of `tile`, or beside it by one element or by a whole copy of 16 bytes.
static size_t around(size_t tile, size_t least, size_t most) {
  static const int beside[] = {0, 0, 1, -1, 8, -8};
  const size_t size = tile * (least + random_below(most - least + 1));
  return size + (size_t)beside[random_below(size > 8 ? COUNT_OF(beside) : 5)];
}

// Sizes around the variant's tiles. Its ring of buffers is filled in part, or goes round.
static product near_tiles(product p, const char *config) {
  const size_t split = config_number(config, "split"), band = config_number(config, "band");
  const size_t tile_k = strstr(config, "tile_k") ? config_number(config, "tile_k") : 32;
  const size_t more = !rig.simulated, least_steps = split > 1 ? 64 * split / tile_k : 1;
  do {
    p.m = around(config_number(config, "tile_m"), band, band + 2 * more);
    p.n = around(config_number(config, "tile_n"), 1, 1 + 2 * more);
    p.k = around(tile_k, least_steps, least_steps + (rig.simulated ? 4 : 20));
    p.batch = 1 + random_below(1 + (more || p.m * p.n < 2048));
    p.placement = (placement)random_below(3);
  } while (!variant_applies(&gemm, shape_of(&p), config));
  return p;
}

// A variant of one algorithm, with the `fixed` parameters. sample_config would take seconds to come
// across one, among the far more numerous portable variants.
static void draw_config(const product *at, const char *algorithm, const char *fixed, text *config) {
  space s;
  point p = {0};
  assert_ok(template_space_create(&gemm, shape_of(at), &s));
  while (!strstr(s.params[0].texts[p.at[0]], formatted("\"%s\"", algorithm))) p.at[0]++;
  const space_values *allowed = s.branches[space_branch_of(&s, &p)].allowed;
  do {
    text_free(config);
    text_printf(config, "{%s\"algorithm\":\"%s\"", fixed, algorithm);
    for (size_t i = 1; i < s.param_count; i++) {
      const space_param *param = &s.params[i];
      if (allowed[i].count == 0 || strstr(fixed, formatted("\"%s\"", param->name))) continue;
      const uint16_t value = allowed[i].values[random_below(allowed[i].count)];
      if (value != SPACE_ABSENT)
        text_printf(config, ",\"%s\":%s", param->name, param->texts[value]);
    }
    text_add(config, "}");
  } while (!variant_applies(&gemm, shape_of(at), text_string(config)));
  space_free(&s);
}

static void check_sampled(const precision *kind, const char *algorithm, const char *fixed,
                          size_t count) {
  static size_t turn;
  text config = {0};
  for (size_t i = 0; i < sample_count(count); i++, turn++) {
    const product roomy = {kind, 520, 264, 512, 1, turn & 1, turn & 2, DENSE};
    draw_config(&roomy, algorithm, fixed, &config);
    for (size_t size = 0; size < (rig.simulated ? 1 : 3); size++) {
      const product near = near_tiles(roomy, text_string(&config));
      check(&near, text_string(&config), -1.5, random_below(3) ? 0.75 : 0);
      if (size == 0) check(&near, text_string(&config), 0, 0.75);
    }
  }
  text_free(&config);
}

#define WHOLE_K "\"split\":1,"
#define SMALL(side) "\"band\":1,\"tile_m\":" #side ",\"tile_n\":" #side ","

TEST(warps_multiply_halves) {
  if (rig.device.compute_capability < 80) skip();
  check_sampled(&F16, "mma", rig.simulated ? SMALL(32) WHOLE_K : WHOLE_K, 4);
  check_sampled(&BF16, "mma", rig.simulated ? SMALL(16) "\"split\":2," : "", 2);
}

TEST(warpgroups_multiply_from_local_memory) {
  if (rig.device.compute_capability != 90) skip();
  const char *any = rig.simulated ? SMALL(64) WHOLE_K : "";
  check_sampled(&F16, "wgmma", rig.simulated ? any : WHOLE_K, 2);
  check_sampled(&BF16, "wgmma", any, 1);
  check_sampled(&TF32, "wgmma", any, 1);
  check_sampled(&TF32X3, "wgmma", any, 1);
}

// Packing needs larger sizes, and test_gemm has those.
TEST(warps_multiply_wider_types) {
  if (rig.device.compute_capability < 80 || rig.simulated) skip();
  const char *unpacked = "\"pack\":\"none\",";
  check_sampled(&TF32, "tensor", unpacked, 1);
  check_sampled(&TF32X3, "tensor", unpacked, 1);
  check_sampled(&F64, "tensor", unpacked, 3);
}

// Plans get these without any verification.
TEST(the_defaults_are_right) {
  if (rig.device.compute_capability < 80) skip();
  const precision *const kinds[] = {&F16, &BF16, &TF32, &TF32X3, &F64};
  for (size_t i = 0; i < (rig.simulated ? 3 : 4 * COUNT_OF(kinds)); i++) {
    const size_t most = rig.simulated ? 2 : 1 + random_below(40);
    const product p = {kinds[i % (rig.simulated ? 2 : COUNT_OF(kinds))],
                       around(16, 1, most),
                       around(16, 1, most),
                       i % 7 == 0 ? 0 : around(16, 1, rig.simulated ? 2 : 40),
                       1,
                       random_below(2),
                       random_below(2),
                       (placement)random_below(3)};
    check(&p, "{}", -1.5, 0.75);
  }
}

TEST(a_thin_product_at_odd_offsets_copies_no_operand) {
  gen_variant v;
  if (rig.device.compute_capability < 80) skip();
  assert_ok(
      gen_variant_unaligned(&gemm, "m=1,n=4096,k=4096,type=f16", "{\"algorithm\":\"mma\"}", &v));
  for (size_t i = 0; i < v.scratch_count; i++) assert_in_range(v.scratch[i].bytes, 0, 4096 * 4096);
  gen_variant_free(&v);
}

TEST(a_local_array_may_be_as_large_as_the_device_says) {
  static gen_template t;
  if (rig.simulated) skip();
  const char *code = template_with(
      "source = [[\n"
      "kernel void k(global float *y) {\n"
      "  local float all[${device.local_array_bytes // 4}];\n"
      "  ${require('kwhet.groups').own_target(device)}\n"
      "  for (uint i = 0; i < sizeof all / 4; i++) all[i] = i;\n"
      "  y[0] = all[sizeof all / 4 - 1 - get_global_id(0)];\n"
      "}]],\n"
      "launch = function() return { { kernel = 'k', args = { 'y' }, items = { 1 } } } end,");
  assert_ok(catalog_load(write_file("roomy.lua", code), NULL, &rig.device, &t));
  float last;
  run_on_host(&t, "n=1", "{}", &(host_arg){&last, sizeof last});
  assert_int_equal(4 * ((size_t)last + 1), rig.device.local_array_bytes);
  gen_template_close(&t);
}

// Loads `gemm` for a card of compute capability 9.0, with other text for its instructions.
static void load_emulated(const bundle *own) {
  static named_text files[BUNDLE_MOST_FILES];
  text emulation = {0};
  assert_ok(file_read(KWHET_FIXTURES "/emulated_ptx.cl", 1 << 20, &emulation));
  for (size_t i = 0; i < own->count; i++) {
    files[i] = own->files[i];
    if (!strcmp(files[i].name, "ptx.cl")) files[i].content = text_string(&emulation);
  }
  rig.device.compute_capability = 90;
  assert_ok(bundle_open_files(&gemm.files, "", files, own->count));
  assert_ok(catalog_load_files(&gemm, &rig.device));
  text_free(&emulation);
}

// $KWHET_TEST_SKIP draws so many random numbers first, so that several runs sample different
// variants.
static int set_up(void **state) {
  static gen_template built_in;
  const char *skipped = getenv("KWHET_TEST_SKIP");
  for (long i = skipped ? strtol(skipped, NULL, 10) : 0; i > 0; i--) random_below(2);
  rig_open(state);
  assert_ok(catalog_load("gemm", NULL, &rig.device, rig.simulated ? &built_in : &gemm));
  if (rig.simulated) load_emulated(&built_in.files);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_local_array_may_be_as_large_as_the_device_says),
      cmocka_unit_test(warps_multiply_halves),
      cmocka_unit_test(warpgroups_multiply_from_local_memory),
      cmocka_unit_test(warps_multiply_wider_types),
      cmocka_unit_test(the_defaults_are_right),
      cmocka_unit_test(a_thin_product_at_odd_offsets_copies_no_operand),
  };
  return cmocka_run_group_tests(tests, set_up, rig_close);
}
