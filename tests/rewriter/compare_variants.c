// compare_variants cpu|gpu SEED TEMPLATE...
//
// Holds a random variant of each family of each plain kernel to the kernel as written, bit for bit.
// The template is told that the device is of that kind, whatever it is. Floats are small whole
// numbers or NaN, so that no order of adding them rounds.
//
// It prints a line before each run and one after it, with tabs between the fields:
//   run TEMPLATE CONFIG
//   same|differs|fails TEMPLATE MILLISECONDS SUMMARY-OR-REASON
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "generator/explanation.h"
#include "generator/template_space.h"
#include "runtime/catalog.h"
#include "runtime/launcher.h"
#include "runtime/programs.h"
#include "tuner/engine/devices.h"
#include "tuner/formats/kernels/tree.h"

enum { MOST_DRAWS = 4000, NAN_ONE_IN = 29 };

typedef struct {
  device_info device, pretended;
  cl_command_queue queue;
  program_cache programs;
  const char *path;
  gen_template template;
  gen_problem problem;
  uint64_t random;
  char *first[GEN_MOST_ARGS], *expected[GEN_MOST_ARGS];
  arena memory;
} rig;

static size_t below(rig *r, size_t limit) {
  r->random = hash_bytes(r->random, "", 1);
  return r->random % limit;
}

// An array called `holes` has NaNs.
static char *first_values(rig *r, const gen_arg *arg) {
  char *bytes = must_alloc_in(&r->memory, arg->bytes, 1);
  for (size_t i = 0; i < arg->count; i++) {
    const int32_t small = (int32_t)below(r, 15) - 4;
    const float real = !strcmp(arg->name, "holes") && !below(r, NAN_ONE_IN) ? NAN : (float)small;
    const uint64_t whole = arg->type->size == 4 ? (uint64_t)small : r->random;
    memcpy(bytes + i * arg->type->size,
           arg->type->kind == ELEMENT_FLOAT ? (const void *)&real : &whole, arg->type->size);
  }
  return bytes;
}

static kw_status run(rig *r, const gen_variant *v, char **results) {
  cl_mem buffers[GEN_MOST_ARGS];
  kwhet_arg args[GEN_MOST_ARGS];
  launcher_parts parts = {&r->problem, v, &r->device, r->programs.context};
  launcher *l;
  TRY(program_cache_variant(&r->programs, v, &parts.program));
  TRY(launcher_create(&parts, &l));
  for (size_t i = 0; i < r->problem.arg_count; i++) {
    buffers[i] = clCreateBuffer(parts.context, CL_MEM_COPY_HOST_PTR, r->problem.args[i].bytes,
                                r->first[i], NULL);
    args[i] = (kwhet_arg){sizeof(cl_mem), &buffers[i]};
  }
  const kw_status status =
      launcher_enqueue(l, &(launcher_call){r->queue, r->problem.arg_count, args});
  for (size_t i = 0; i < r->problem.arg_count; i++) {
    results[i] = must_alloc_in(&r->memory, r->problem.args[i].bytes, 1);
    clEnqueueReadBuffer(r->queue, buffers[i], CL_TRUE, 0, r->problem.args[i].bytes, results[i], 0,
                        NULL, NULL);
    clReleaseMemObject(buffers[i]);
  }
  launcher_destroy(l);
  return status;
}

static bool is_same(const rig *r, char **results) {
  for (const gen_arg *arg = r->problem.args; arg < r->problem.args + r->problem.arg_count; arg++) {
    const char *got = results[arg - r->problem.args], *want = r->expected[arg - r->problem.args];
    for (size_t i = 0, size = arg->type->size; i < arg->count; i++) {
      const float *x = (const float *)got + i, *y = (const float *)want + i;
      const bool are_equal_floats =
          arg->type->kind == ELEMENT_FLOAT && (*x == *y || (isnan(*x) && isnan(*y)));
      if (!are_equal_floats && memcmp(got + i * size, want + i * size, size) != 0)
        return FALSE_BECAUSE("at %s[%zu]", arg->name, i);
    }
  }
  return true;
}

static void compare(rig *r, const char *config) {
  char *results[GEN_MOST_ARGS];
  gen_variant v;
  gen_explanation e = {0};
  printf("run\t%s\t%s\n", r->path, config);
  const double start = os_seconds();
  kw_status status = gen_variant_create(&r->template, r->problem.shape, config, &v);
  const double ms = 1e3 * (os_seconds() - start);
  if (!status) status = gen_explain(&r->template, r->problem.shape, config, false, &e);
  if (!status) status = run(r, &v, results);
  const bool passes = !status && is_same(r, results);
  printf("%s\t%s\t%.1f\t%s",
         passes   ? "same"
         : status ? "fails"
                  : "differs",
         r->path, ms, passes ? e.summary : error_text());
  for (size_t i = 0; i < e.note_count; i++) printf(" | %s", e.notes[i]);
  putchar('\n');
  arena_free(&e.memory);
  gen_variant_free(&v);
}

// Few choices let some passes apply, so these places in a parameter's list of values are tried
// first. A row holds only where the kernel is offered the parameter that it `needs`.
static const struct {
  const char *kind, *needs, *name;
  size_t first, last;
} preferred[] = {
    {"", "table_tiles", "table_tiles", 1, 2},
    {"gpu", "table_tiles", "table_copies", 0, 2},
    {"gpu", "peel", "peel", 2, 2},
    {"gpu", "layers", "layers", 1, 2},
    {"cpu", "interleave", "interleave", 1, 1},
    {"gpu", "interleave", "vector", 1, 3},
    {"gpu", "interleave", "unroll", 1, 3},
};

static size_t offered(const space *s, const space_branch *branch, const char *name) {
  size_t i = 0;
  while (i < s->param_count &&
         (strcmp(s->params[i].name, name) != 0 || branch->allowed[i].count < 2))
    i++;
  return i;
}

static void prefer(rig *r, const space *s, const space_branch *branch, point *p) {
  for (size_t row = 0; row < COUNT_OF(preferred); row++) {
    const size_t i = offered(s, branch, preferred[row].name), first = preferred[row].first;
    if (i < s->param_count && offered(s, branch, preferred[row].needs) < s->param_count &&
        strstr(r->pretended.is_cpu ? "cpu" : "gpu", preferred[row].kind))
      p->at[i] = branch->allowed[i].values[first + below(r, preferred[row].last - first + 1)];
  }
}

// Half of the parameters stay at their first values, so that passes run alone as well as combined.
static kw_status compare_one_of(rig *r, space *s, const space_branch *branch) {
  bool is_valid = false;
  point p = {{0}};
  for (int draw = 0; draw < MOST_DRAWS && !is_valid; draw++) {
    for (size_t i = 0; i < s->param_count; i++)
      p.at[i] = branch->allowed[i].values[below(r, 2) ? below(r, branch->allowed[i].count) : 0];
    if (draw < MOST_DRAWS / 2) prefer(r, s, branch, &p);
    TRY(space_contains(s, &p, &is_valid));
  }
  text config = {0};
  space_config(s, &p, &config);
  if (is_valid) compare(r, text_string(&config));
  text_free(&config);
  return KW_OK;
}

static kw_status compare_all(rig *r, space *s, gen_variant *reference) {
  r->template.files.read_tree = tree_read;
  TRY(catalog_load(r->path, NULL, &r->pretended, &r->template));
  if (!r->template.typical) return FAIL(KW_INVALID, "it has no typical shape");
  TRY(gen_problem_create(&r->template, r->template.typical[0], &r->problem));
  for (size_t i = 0; i < r->problem.arg_count; i++)
    r->first[i] = first_values(r, &r->problem.args[i]);
  printf("run\t%s\treference\n", r->path);
  TRY(gen_variant_reference(&r->template, r->problem.shape, reference));
  TRY(run(r, reference, r->expected));
  TRY(template_space_create(&r->template, r->problem.shape, s));
  if (s->branch_count == 1) compare(r, "{}");
  for (size_t i = 1; i < s->branch_count; i++) TRY(compare_one_of(r, s, &s->branches[i]));
  return KW_OK;
}

int main(int argc, char **argv) {
  static device_list devices;
  static rig r;
  setvbuf(stdout, NULL, _IOLBF, 0);
  if (argc < 4 || devices_find(&devices) || !devices.count) return 2;
  r.pretended = r.device = devices.all[0];
  r.pretended.is_cpu = !strcmp(argv[1], "cpu");
  r.pretended.is_gpu = !r.pretended.is_cpu;
  r.pretended.max_group = 256;
  r.pretended.local_bytes = 32 << 10;
  r.pretended.vector_bytes = 32;
  r.programs =
      (program_cache){clCreateContext(NULL, 1, &r.device.handle, NULL, NULL, NULL), &r.device};
  r.queue = clCreateCommandQueue(r.programs.context, r.device.handle, 0, NULL);
  for (int i = 3; i < argc; i++) {
    space s = {0};
    gen_variant reference = {0};
    r.path = argv[i];
    r.random = hash_string(hash_string(0, argv[2]), r.path);
    if (compare_all(&r, &s, &reference)) printf("fails\t%s\t0\t%s\n", r.path, error_text());
    space_free(&s);
    gen_variant_free(&reference);
    gen_problem_free(&r.problem);
    gen_template_close(&r.template);
    arena_free(&r.memory);
    r.template = (gen_template){0};
  }
  program_cache_clear(&r.programs);
  clReleaseCommandQueue(r.queue);
  clReleaseContext(r.programs.context);
  return 0;
}
