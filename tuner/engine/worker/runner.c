#include "tuner/engine/worker/runner.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "tuner/engine/argument_types.h"

trial_status build_alone(worker *w, const gen_variant *variant, built_code *out) {
  *out = (built_code){0};
  worker_use_device(w, USE_COMPILING);
  worker_enter(w, PHASE_BUILDING);
  if (program_cache_variant(&w->programs, variant, &out->program)) return TRIAL_BUILD_ERROR;
  clRetainProgram(out->program);
  return TRIAL_OK;
}

unsigned char *rebuild_from_binary(worker *w, const gen_variant *variant, built_code *code,
                                   arena *memory, size_t *size) {
  worker_use_device(w, USE_COMPILING);
  worker_enter(w, PHASE_BUILDING);
  *size = 0;
  clGetProgramInfo(code->program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL);
  unsigned char *bytes = must_alloc_in(memory, *size, 1);
  if (*size == 0 ||
      clGetProgramInfo(code->program, CL_PROGRAM_BINARIES, sizeof bytes, (void *)&bytes, NULL)) {
    error_set("the driver gives no binary");
  } else if (!program_cache_binary(&w->programs, variant, bytes, *size)) {
    clReleaseProgram(code->program);
    if (build_alone(w, variant, code) == TRIAL_OK) return bytes;
  }
  return NULL;
}

bool runner_types_agree(fixture *f, const gen_variant *v, const built_code *code,
                        bool follows_typedefs) {
  worker *w = f->worker;
  if (follows_typedefs) worker_enter(w, PHASE_BUILDING);
  return argument_types_agree(&(type_check){&f->problem, v, code->program, code->suffix,
                                            follows_typedefs ? &w->programs : NULL, w->queue,
                                            &w->warning});
}

trial_status runner_open(runner *r, fixture *f, const gen_variant *variant,
                         const built_code *code) {
  return runner_open_placed(r, f, f->placement, variant, code);
}

trial_status runner_open_placed(runner *r, fixture *f, placement *p, const gen_variant *variant,
                                const built_code *code) {
  worker *w = f->worker;
  worker_use_device(w, USE_VERIFYING);
  *r = (runner){.fixture = f, .variant = variant, .placement = p};
  r->scratch = must_alloc(variant->scratch_count, sizeof *r->scratch);
  cl_mem *bodies = must_alloc(variant->scratch_count, sizeof(cl_mem));
  kw_status status = KW_OK;
  // Otherwise the driver's refusal would look like a shortage that may pass.
  const double bytes = gen_variant_scratch_bytes(variant);
  if (bytes > 0 && bytes + (double)f->bytes > (double)w->device.memory_bytes)
    status =
        FAIL(KW_UNSUPPORTED, "its scratch of %.3g GiB does not fit the device beside the arrays",
             bytes / 0x1p30);
  for (size_t i = 0; i < variant->scratch_count && !status; i++) {
    status = guarded_create(w, NULL, variant->scratch[i].bytes, true, &r->scratch[i]);
    bodies[i] = r->scratch[i].body;
  }
  const launcher_parts parts = {p ? &p->problem : &f->problem,
                                variant,
                                &w->device,
                                w->context,
                                code->program,
                                code->suffix,
                                bodies};
  if (!status) status = launcher_create(&parts, &r->launcher);
  free((void *)bodies);
  return status ? TRIAL_LAUNCH_ERROR : TRIAL_OK;
}

void runner_close(runner *r) {
  launcher_destroy(r->launcher);
  for (size_t i = 0; r->scratch && i < r->variant->scratch_count; i++) guarded_free(&r->scratch[i]);
  free(r->scratch);
  *r = (runner){0};
}

void runner_reset(runner *r) {
  fixture_poison_outputs(r->fixture);
  fixture_generate(r->fixture, GEN_INOUT, 0);
  for (size_t i = 0; i < r->variant->scratch_count; i++) {
    guarded_reset(r->fixture->worker, &r->scratch[i], r->scratch[i].poison);
  }
}

void runner_load(runner *r, bool is_timed) {
  const fixture *f = r->fixture;
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    const fixture_slot *slot = &f->slots[i];
    const bool is_given = is_timed && slot->given.body && f->problem.args[i].role == GEN_INPUT;
    cl_mem dense = is_given ? slot->given.body : slot->buffer.body;
    guarded_image_load(f->worker, &slot->image, dense);
    placement_load(r->placement, i, dense);
  }
}

// Inputs come back too, so that their checksums show a change.
static void save(runner *r) {
  const fixture *f = r->fixture;
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    guarded_image_save(f->worker, &f->slots[i].image, f->slots[i].buffer.body);
    placement_save(r->placement, i, f->slots[i].buffer.body);
  }
}

trial_status runner_enqueue(runner *r, const kwhet_arg *args, cl_command_queue queue,
                            cl_event *first, cl_event *done) {
  const fixture *f = r->fixture;
  const placement *p = r->placement;
  kwhet_arg placed[GEN_MOST_ARGS];
  bool has_offsets = false;
  for (size_t i = 0; p && i < f->problem.arg_count; i++) {
    placed[i] = p->buffers[i].body ? (kwhet_arg){sizeof(cl_mem), &p->buffers[i].body} : args[i];
    has_offsets |= p->offsets[i] > 0;
  }
  const launcher_call call = {.queue = queue,
                              .arg_count = f->problem.arg_count,
                              .args = p ? placed : args,
                              .done = done,
                              .first = first,
                              .offsets = has_offsets ? p->offsets : NULL};
  return launcher_enqueue(r->launcher, &call) ? TRIAL_LAUNCH_ERROR : TRIAL_OK;
}

static void wait_until_running(cl_event event) {
  cl_int state;
  while (!clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL) &&
         state > CL_RUNNING) {
    os_sleep(1e-3);
  }
}

// PoCL and llvmpipe make machine code at a kernel's first launch, and mark the launch as running
// only then. Telling the two apart lets each have its own time limit. Returns the seconds spent
// compiling.
static double watch_first_launches(worker *w, cl_event *events, size_t count) {
  double compiling = 0;
  clFlush(w->queue);
  for (size_t i = 0; i < count && events[i]; i++) {
    const double start = os_seconds();
    worker_enter(w, PHASE_STARTING);
    wait_until_running(events[i]);
    compiling += os_seconds() - start;
    worker_enter(w, PHASE_RUNNING);
    clWaitForEvents(1, &events[i]);
    clReleaseEvent(events[i]);
  }
  return compiling;
}

trial_status runner_run(runner *r) {
  worker *w = r->fixture->worker;
  const size_t count = r->variant->launch_count;
  const bool watched = (w->device.is_cpu || strstr(w->device.name, "llvmpipe")) && !r->has_run;
  cl_event *events = watched ? must_alloc(count, sizeof(cl_event)) : NULL;
  runner_load(r, false);
  must_cl(clFinish(w->queue), "preparing the buffers");
  worker_enter(w, r->has_run ? PHASE_RUNNING : PHASE_STARTING);
  const int pauses = process_pause_count();
  const trial_status status = runner_enqueue(r, r->fixture->args, w->queue, events, NULL);
  const double start = os_seconds(),
               compiling = watched ? watch_first_launches(w, events, count) : 0;
  worker_enter(w, PHASE_RUNNING);
  must_cl(clFinish(w->queue), "running the kernel");
  r->run_seconds = os_seconds() - start - compiling;
  r->has_run = true;
  r->was_paused = process_pause_count() != pauses;
  worker_enter(w, PHASE_CHECKING);
  save(r);
  free((void *)events);
  return status;
}

trial_status runner_check_bounds(runner *r) {
  bool intact = placement_intact(r->placement) && fixture_intact(r->fixture);
  for (size_t i = 0; intact && i < r->variant->scratch_count; i++) {
    intact = guarded_intact(r->fixture->worker, &r->scratch[i], r->variant->scratch[i].name);
  }
  if (!intact) fixture_repair(r->fixture);
  return intact ? TRIAL_OK : TRIAL_WRONG;
}
