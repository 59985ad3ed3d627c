#include "tests/support/opencl_rig.h"

#include "base/memory.h"
#include "generator/template_space.h"
#include "runtime/arguments.h"
#include "runtime/catalog.h"
#include "runtime/launcher.h"
#include "tuner/cli/devices.h"
#include "tuner/formats/json.h"

opencl_rig rig;

int rig_open(void **state) {
  (void)state;
  const char *wanted = getenv("KWHET_TEST_DEVICE");
  size_t index;
  temporary_path("");  // gives the driver a cache of its own
  if (wanted || devices_choose("cpu", &rig.device, &index))
    assert_ok(devices_choose(wanted, &rig.device, &index));
  if (getenv("KWHET_TEST_AS_CPU")) {
    rig.device.is_cpu = rig.device.has_clang_builtins = true;
    rig.device.is_gpu = false;
    rig.device.vector_bytes = 32;
  }
  print_message("On %s\n", rig.device.name);
  cl_int code;
  rig.context = clCreateContext(NULL, 1, &rig.device.handle, NULL, NULL, &code);
  assert_ok(code);
  rig.queue = clCreateCommandQueue(rig.context, rig.device.handle, 0, &code);
  assert_ok(code);
  rig.programs = (program_cache){.context = rig.context, .device = &rig.device};
  rig.simulated = strstr(rig.device.name, "Oclgrind") != NULL;
  return 0;
}

int rig_close(void **state) {
  (void)state;
  program_cache_clear(&rig.programs);
  clReleaseCommandQueue(rig.queue);
  clReleaseContext(rig.context);
  return 0;
}

cl_mem buffer_of(const void *data, size_t bytes) {
  if (bytes == 0) return NULL;
  cl_int code;
  cl_mem buffer = clCreateBuffer(rig.context, CL_MEM_COPY_HOST_PTR, bytes, (void *)data, &code);
  assert_ok(code);
  return buffer;
}

void buffer_read(cl_mem buffer, void *into, size_t bytes) {
  if (bytes)
    assert_ok(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, bytes, into, 0, NULL, NULL));
}

void buffer_release(cl_mem buffer) {
  if (buffer) clReleaseMemObject(buffer);
}

size_t sample_count(size_t usual) {
  const char *effort = getenv("KWHET_TEST_EFFORT");
  const long times = effort ? strtol(effort, NULL, 10) : 1;
  if (times < 1) STOP("KWHET_TEST_EFFORT is '%s', but must be a number from 1 up", effort);
  return usual * (size_t)times;
}

static bool has_values(const space *s, const point *p, const char *wanted) {
  text config = {0};
  space_config(s, p, &config);
  json_t *values = json_parsed(text_string(&config));
  // A simulator takes as long over idle items as over busy ones.
  bool all = !rig.simulated || json_integer_value(json_object_get(values, "group")) <= 128;
  char name[64], value[64];
  for (int used; all && sscanf(wanted, " %63[^=]=%63s%n", name, value, &used) == 2;
       wanted += used) {
    text shown = {0};
    if (json_object_get(values, name)) format_value(json_object_get(values, name), &shown);
    all = !strcmp(text_string(&shown), value);
    text_free(&shown);
  }
  json_decref(values);
  text_free(&config);
  return all;
}

const char *sample_config_if_any(gen_template *t, const char *shape, const char *wanted) {
  static char chosen[512];
  space s;
  search sampler;
  const strategy *random;
  assert_ok(strategy_named("random", &random));
  assert_ok(template_space_create(t, shape, &s));
  assert_ok(search_start(&sampler, &s, random, random_below(UINT64_MAX)));
  point p;
  bool found;
  do {
    assert_ok(search_next(&sampler, false, &p, &found));
  } while (found && !has_values(&s, &p, wanted));
  text config = {0};
  if (found) space_config(&s, &p, &config);
  snprintf(chosen, sizeof chosen, "%s", text_string(&config));
  text_free(&config);
  search_free(&sampler);
  space_free(&s);
  return found ? chosen : NULL;
}

const char *sample_config(gen_template *t, const char *shape, const char *wanted) {
  const char *config = sample_config_if_any(t, shape, wanted);
  if (!config) STOP("%s has no variant with '%s' at %s", t->name, wanted, shape);
  return config;
}

size_t config_number(const char *config, const char *name) {
  const char *at = strstr(config, formatted("\"%s\":", name));
  return at ? strtoul(at + strlen(name) + 3, NULL, 10) : 1;
}

const char *how_to_see(const gen_template *t, const char *shape, const char *config) {
  return formatted("See: kwhet emit %s --shape %s --config '%s'", t->name, shape, config);
}

bool variant_applies(gen_template *t, const char *shape, const char *config) {
  gen_variant variant;
  const kw_status status = gen_variant_create(t, shape, config, &variant);
  if (status && status != KW_INVALID) STOP("%s\n%s", error_text(), how_to_see(t, shape, config));
  gen_variant_free(&variant);
  return !status;
}

bool needs_variant(edge_tally *tally, size_t i) {
  enum { MOST_EXTRA = 500 };
  const size_t usual = sample_count(tally->variants);
  size_t missing = 0;
  while (missing < tally->sizes && tally->ran & 1U << missing) missing++;
  if (missing < tally->sizes && i >= usual + MOST_EXTRA)
    STOP("none of %zu variants could run at edge size %zu", i, missing);
  tally->is_extra = i >= usual;
  return !tally->is_extra || missing < tally->sizes;
}

bool take_edge(edge_tally *tally, size_t size, gen_template *t, const char *shape,
               const char *config) {
  if (tally->is_extra && tally->ran & 1U << size) return false;
  if (!variant_applies(t, shape, config)) return false;
  tally->ran |= 1U << size;
  return true;
}

void run_at(gen_template *t, const gen_problem *problem, const char *config, const kwhet_arg *args,
            const size_t *offsets) {
  gen_variant variant;
  kw_status status = gen_variant_create(t, problem->shape, config, &variant);
  if (!status && offsets &&
      arguments_first_unaligned(problem, offsets,
                                arguments_alignment(problem, &variant, &rig.device)) <
          problem->arg_count) {
    gen_variant_free(&variant);
    status = gen_variant_unaligned(t, problem->shape, config, &variant);
  }
  if (status) STOP("%s\n%s", error_text(), how_to_see(t, problem->shape, config));
  launcher_parts parts = {
      .problem = problem, .variant = &variant, .device = &rig.device, .context = rig.context};
  const launcher_call call = {
      .queue = rig.queue, .arg_count = problem->arg_count, .args = args, .offsets = offsets};
  launcher *l = NULL;
  if (program_cache_variant(&rig.programs, &variant, &parts.program) ||
      launcher_create(&parts, &l) || launcher_enqueue(l, &call) || clFinish(rig.queue)) {
    STOP("%s\n%s", error_text(), how_to_see(t, problem->shape, config));
  }
  launcher_destroy(l);
  gen_variant_free(&variant);
}

void run_variant(gen_template *t, const char *shape, const char *config, size_t count,
                 const cl_mem *buffers) {
  gen_problem problem;
  kwhet_arg args[GEN_MOST_ARGS];
  assert_ok(gen_problem_create(t, shape, &problem));
  assert_int_equal(count, problem.arg_count);
  for (size_t i = 0; i < count; i++) args[i] = (kwhet_arg){sizeof(cl_mem), &buffers[i]};
  run_at(t, &problem, config, args, NULL);
  gen_problem_free(&problem);
}

void run_on_host(gen_template *t, const char *shape, const char *config, const host_arg *args) {
  gen_problem problem;
  cl_mem buffers[GEN_MOST_ARGS] = {0};
  kwhet_arg passed[GEN_MOST_ARGS];
  assert_ok(gen_problem_create(t, shape, &problem));
  for (size_t i = 0; i < problem.arg_count; i++) {
    const gen_role role = problem.args[i].role;
    assert_int_equal(args[i].bytes, problem.args[i].bytes);
    if (role == GEN_OUTPUT) memset(args[i].data, 0x55, args[i].bytes);
    if (role != GEN_SCALAR) buffers[i] = buffer_of(args[i].data, args[i].bytes);
    passed[i] = role == GEN_SCALAR ? (kwhet_arg){args[i].bytes, args[i].data}
                                   : (kwhet_arg){sizeof(cl_mem), &buffers[i]};
  }
  run_at(t, &problem, config, passed, NULL);
  for (size_t i = 0; i < problem.arg_count; i++) {
    if (gen_arg_is_written(&problem.args[i])) buffer_read(buffers[i], args[i].data, args[i].bytes);
    buffer_release(buffers[i]);
  }
  gen_problem_free(&problem);
}

size_t scratch_bytes(gen_template *t, const char *shape, const char *config) {
  gen_variant variant;
  size_t bytes = 0;
  assert_ok(gen_variant_create(t, shape, config, &variant));
  for (size_t i = 0; i < variant.scratch_count; i++) bytes += variant.scratch[i].bytes;
  gen_variant_free(&variant);
  return bytes;
}

static void check_defaults_on(const device_info *device, const char *name, const char *format,
                              unsigned most_bits) {
  gen_template t = {0};
  assert_ok(catalog_load(name, NULL, device, &t));
  size_t valid = 0;
  for (size_t i = 0; i < sample_count(40); i++) {
    size_t sizes[3];
    for (size_t k = 0; k < 3; k++) sizes[k] = 1 + random_below(1ULL << random_below(most_bits + 1));
    char shape[200];
    snprintf(shape, sizeof shape, format, sizes[0], sizes[1], sizes[2]);
    gen_variant variant = {0};
    const kw_status status = gen_variant_create(&t, shape, "{}", &variant);
    if (status && status != KW_UNSUPPORTED) STOP("at %s: %s", shape, error_text());
    gen_variant_free(&variant);
    if (status && !gen_variant_default(&t, shape, &variant))
      STOP("at %s, the default breaks a constraint and becomes %s", shape, variant.config);
    valid += !status;
  }
  if (!valid) STOP("%s supports none of the shapes '%s' on %s", name, format, device->name);
  gen_template_close(&t);
}

void check_defaults(gen_template *t, const char *format, unsigned most_bits) {
  if (rig.simulated) return;
  device_info gpu = paper_device();
  gpu.units = 132;
  gpu.compute_capability = 90;
  gpu.max_group = 1024;
  gpu.local_bytes = 48 << 10;
  gpu.local_array_bytes = 226 << 10;
  check_defaults_on(&gpu, t->name, format, most_bits);
  gpu.compute_capability = 86;
  gpu.local_array_bytes = 47 << 10;
  check_defaults_on(&gpu, t->name, format, most_bits);
  device_info cpu = rig.device;
  cpu.has_f64 = true;
  for (cpu.vector_bytes = 16; cpu.vector_bytes <= 64; cpu.vector_bytes *= 2)
    check_defaults_on(&cpu, t->name, format, most_bits);
}

size_t real_size(size_t turn) {
  return turn % 2 && rig.device.has_f64 ? 8 : 4;
}

double random_real(void) {
  return (double)random_below(1ULL << 53) * 0x1p-52 - 1;
}

void *random_reals(size_t count, size_t size) {
  void *array = must_alloc(count, size);
  for (size_t i = 0; i < count; i++) real_set(array, size, i, random_real());
  return array;
}

double real_at(const void *array, size_t size, size_t i) {
  return size == 4 ? ((const float *)array)[i] : ((const double *)array)[i];
}

void real_set(void *array, size_t size, size_t i, double value) {
  if (size == 4) {
    ((float *)array)[i] = (float)value;
  } else {
    ((double *)array)[i] = value;
  }
}
