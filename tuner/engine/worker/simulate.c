// No buffer is released: Oclgrind 21.10 would give its number to the next one, together with its
// record of what is unwritten, and then report reads that are sound.
#include "tuner/engine/worker/simulate.h"

#include <string.h>

#include "base/memory.h"
#include "runtime/images.h"
#include "tuner/engine/worker/batch.h"

typedef struct {
  worker *worker;
  job_output *output;
  arena *memory;
  gen_problem problem;
  batch_item item;
  cl_mem *buffers;  // those of the arguments, then the scratch
  size_t buffer_count;
  scalar_value scalars[GEN_MOST_ARGS];
  kwhet_arg args[GEN_MOST_ARGS];
} simulation;

// Oclgrind's reports give addresses, and only a kernel can tell a buffer's.
static cl_ulong address_of(worker *w, cl_mem buffer) {
  static const char source[] =
      "kernel void kwhet_where(global char *p, global ulong *at) { *at = (ulong)p; }";
  const size_t one = 1;
  cl_program program;
  cl_ulong address = 0;
  must(program_cache_source(&w->programs, hash_string(0, source), source, "", &program));
  cl_kernel kernel = clCreateKernel(program, "kwhet_where", NULL);
  cl_mem result = worker_allocate(w, sizeof address);
  must_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer) |
              clSetKernelArg(kernel, 1, sizeof(cl_mem), &result),
          "setting an argument");
  must_cl(clEnqueueNDRangeKernel(w->queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL),
          "launching");
  worker_read(w, result, 0, sizeof address, &address);
  clReleaseKernel(kernel);
  return address;
}

static cl_mem add_buffer(simulation *s, const char *name, size_t bytes, size_t element_size) {
  cl_mem buffer = bytes ? worker_allocate(s->worker, bytes) : NULL;
  s->buffers[s->buffer_count++] = buffer;
  if (!buffer) return NULL;
  s->output->simulation.buffers[s->output->simulation.count++] = (simulated_buffer){
      must_keep(s->memory, name), address_of(s->worker, buffer), bytes, element_size};
  return buffer;
}

static void clear(simulation *s, cl_mem buffer, size_t bytes) {
  must_cl(clEnqueueWriteBuffer(s->worker->queue, buffer, CL_TRUE, 0, bytes,
                               must_alloc_in(s->memory, bytes, 1), 0, NULL, NULL),
          "preparing the buffers");
}

// Gaps stay unwritten, so that Oclgrind reports a result that is made from them.
static void prepare_argument(simulation *s, tools *t, size_t i, uint64_t seed) {
  worker *w = s->worker;
  const gen_arg *arg = &s->problem.args[i];
  const bool is_read = arg->role != GEN_OUTPUT && arg->bytes;
  const bool is_image = arg->image.rank && arg->bytes, has_gaps = arg->span > arg->bytes;
  cl_mem buffer = add_buffer(s, arg->name, is_image ? 0 : arg->span, arg->type->size);
  cl_mem dense = is_image || has_gaps ? worker_allocate(w, arg->bytes) : buffer;
  if (is_read && element_has_padding(arg->type)) clear(s, dense, arg->bytes);
  s->output->simulation.has_padding |= element_has_padding(arg->type);
  s->output->simulation.has_images |= is_image;
  if (arg->is_supplied)
    worker_upload(w, user_data_path(&w->setup.data, &s->problem, i, false), arg->bytes, dense);
  if (is_read && !arg->is_supplied) tools_fill(t, i, true, seed, dense);
  if (is_read && has_gaps) tools_move(t, arg, 0, MOVE_TO_BLOCK, dense, buffer, 0);
  if (is_image) must(image_create(w->context, arg, NULL, 0, 0, &s->buffers[i]));
  if (is_image && is_read) image_load(w, arg, dense, s->buffers[i]);
  s->args[i] = arg->role == GEN_SCALAR ? (kwhet_arg){arg->bytes, &s->scalars[i]}
                                       : (kwhet_arg){sizeof(cl_mem), &s->buffers[i]};
  if (arg->type->kind == ELEMENT_SAMPLER) {
    must(sampler_create(w->context, arg, &s->scalars[i].sampler));
  } else if (arg->role == GEN_SCALAR) {
    worker_read(w, buffer, 0, arg->bytes, &s->scalars[i]);
  }
}

static void prepare_arguments(simulation *s, uint64_t seed) {
  worker *w = s->worker;
  tools t;
  tools_open(&t, w, &s->problem);
  for (size_t i = 0; i < s->problem.arg_count; i++) prepare_argument(s, &t, i, seed);
  arena_free(&t.memory);
  must_cl(clFinish(w->queue), "preparing the buffers");
}

static bool has_vectors_of_16(const char *source) {
  static const char *const types[] = {"char16", "short16", "int16",
                                      "long16", "float16", "double16"};
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    if (strstr(source, types[i])) return true;
  }
  return false;
}

// It is built without optimisation, which would give values to what is unset and lose line numbers.
static trial_status run(simulation *s) {
  worker *w = s->worker;
  const gen_variant *v = &s->item.variant;
  for (size_t i = 0; i < v->scratch_count; i++)
    add_buffer(s, v->scratch[i].name, v->scratch[i].bytes, 1);
  s->output->simulation.has_vectors_of_16 = has_vectors_of_16(v->source);
  launcher_parts parts = {&s->problem, v, &w->device, w->context,
                          .scratch = s->buffers + s->problem.arg_count};
  const launcher_call call = {
      .queue = w->queue, .arg_count = s->problem.arg_count, .args = s->args};
  launcher *l = NULL;
  text options = {0};
  text_printf(&options, "%s -cl-opt-disable -D__builtin_prefetch(...)=", v->options);
  worker_enter(w, PHASE_BUILDING);
  kw_status status =
      program_cache_source(&w->programs, hash_string(v->program_hash, v->located_source),
                           v->located_source, text_string(&options), &parts.program);
  text_free(&options);
  if (status) return TRIAL_BUILD_ERROR;
  worker_enter(w, PHASE_RUNNING);
  status = launcher_create(&parts, &l);
  if (!status) status = launcher_enqueue(l, &call);
  must_cl(clFinish(w->queue), "running the kernel");
  launcher_destroy(l);
  return status ? TRIAL_LAUNCH_ERROR : TRIAL_OK;
}

void simulate(worker *w, const worker_job *job, arena *memory, job_output *output) {
  const char *shape = job->shape, *config = job->configs[0];
  simulation *s = must_alloc_in(memory, 1, sizeof *s);
  *s = (simulation){.worker = w, .output = output, .memory = memory, .item.worker = w};
  gen_variant *v = &s->item.variant;
  worker_use_device(w, USE_VERIFYING);
  worker_blame(w, 0);
  must(gen_problem_create(&w->template, shape, &s->problem));
  must(worker_require_data(w, &s->problem));
  must(strcmp(config, SIMULATE_REFERENCE) ? gen_variant_create(&w->template, shape, config, v)
                                          : gen_variant_reference(&w->template, shape, v));
  if (!strcmp(config, SIMULATE_REFERENCE)) gen_problem_close_gaps(&s->problem);
  const size_t count = s->problem.arg_count + v->scratch_count;
  s->buffers = must_alloc_in(memory, count, sizeof(cl_mem));
  output->simulation.buffers = must_alloc_in(memory, count, sizeof(simulated_buffer));
  prepare_arguments(s, job->seed);
  batch_finish(&s->item, run(s));
  gen_variant_free(v);
  gen_problem_free(&s->problem);
}
