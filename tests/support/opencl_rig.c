#include "tests/support/opencl_rig.h"

#include "generator/template_space.h"
#include "runtime/launcher.h"
#include "tuner/support/devices.h"

opencl_rig rig;

int rig_open(void **state) {
  (void)state;
  const char *wanted = getenv("KWHET_TEST_DEVICE");
  size_t index;
  temporary_path("");  // gives the driver a cache of its own
  if (wanted || devices_choose("cpu", &rig.device, &index))
    assert_ok(devices_choose(wanted, &rig.device, &index));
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
  return usual * (effort ? strtoul(effort, NULL, 10) : 1);
}

const char *sample_config(gen_template *t, const char *shape, const char *algorithm) {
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
  } while (found && !strstr(s.params[0].texts[p.at[0]], algorithm));
  text config = {0};
  if (found) space_config(&s, &p, &config);
  snprintf(chosen, sizeof chosen, "%s", text_string(&config));
  text_free(&config);
  search_free(&sampler);
  space_free(&s);
  return found ? chosen : NULL;
}

size_t config_number(const char *config, const char *name) {
  const char *at = strstr(config, formatted("\"%s\":", name));
  return at ? strtoul(at + strlen(name) + 3, NULL, 10) : 1;
}

bool run_variant(gen_template *t, const char *shape, const char *config, size_t count,
                 const cl_mem *buffers) {
  gen_problem problem;
  gen_variant variant;
  const kw_status status = gen_variant_create(t, shape, config, &variant);
  if (status == KW_INVALID) return false;
  assert_ok(status);
  assert_ok(gen_problem_create(t, shape, &problem));
  launcher_parts parts = {
      .problem = &problem, .variant = &variant, .device = &rig.device, .context = rig.context};
  launcher *l = NULL;
  kwhet_arg args[GEN_MOST_ARGS];
  for (size_t i = 0; i < count; i++) args[i] = (kwhet_arg){sizeof(cl_mem), &buffers[i]};
  if (program_cache_variant(&rig.programs, &variant, &parts.program) ||
      launcher_create(&parts, &l) ||
      launcher_enqueue(l, &(launcher_call){.queue = rig.queue, .arg_count = count, .args = args}) ||
      clFinish(rig.queue)) {
    STOP("%s\nSee: kwhet emit %s --shape %s --config '%s'", error_text(), t->name, shape, config);
  }
  launcher_destroy(l);
  gen_variant_free(&variant);
  gen_problem_free(&problem);
  return true;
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
