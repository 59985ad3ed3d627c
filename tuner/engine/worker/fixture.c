#include "tuner/engine/worker/fixture.h"

#include <stdlib.h>

#include "base/memory.h"
#include "generator/elements.h"
#include "runtime/images.h"

void fixture_fill(fixture *f, size_t arg, uint64_t offset, cl_mem into) {
  const guarded *given = &f->slots[arg].given;
  if (given->body && (f->problem.args[arg].is_supplied || (f->data >= DATA_GIVEN && !offset))) {
    worker_copy(f->worker, given->body, into, given->bytes);
  } else {
    tools_fill(&f->tools, arg, f->data == DATA_HARD, f->seed + offset, into);
  }
}

void fixture_fill_timed(fixture *f, size_t arg, cl_mem into) {
  const guarded *given = &f->slots[arg].given;
  if (given->body) {
    worker_copy(f->worker, given->body, into, given->bytes);
  } else {
    fixture_fill(f, arg, 0, into);
  }
}

void fixture_generate(fixture *f, gen_role role, uint64_t offset) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    if (f->problem.args[i].role == role) fixture_fill(f, i, offset, f->slots[i].buffer.body);
  }
}

void fixture_clear_outputs(fixture *f, uint32_t word) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    if (f->problem.args[i].role == GEN_OUTPUT) guarded_reset(f->worker, &f->slots[i].buffer, word);
  }
}

void fixture_poison_outputs(fixture *f) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    const guarded *g = &f->slots[i].buffer;
    if (f->problem.args[i].role == GEN_OUTPUT) guarded_reset(f->worker, g, g->poison);
  }
}

void fixture_repair(fixture *f) {
  for (size_t i = 0; i < f->problem.arg_count; i++)
    guarded_reset(f->worker, &f->slots[i].buffer, f->slots[i].buffer.poison);
  fixture_generate(f, GEN_INPUT, 0);
}

static void prepare_given(fixture *f, size_t i) {
  const gen_arg *arg = &f->problem.args[i];
  fixture_slot *slot = &f->slots[i];
  const char *path = user_data_path_in(&f->worker->setup.data, &f->problem, i,
                                       f->data > DATA_GIVEN ? f->data - DATA_GIVEN : 0);
  f->has_given_answer |= user_data_path(&f->worker->setup.data, &f->problem, i, true) != NULL;
  if (!path) return;
  must(guarded_create(f->worker, arg->type, arg->bytes, false, &slot->given));
  worker_upload(f->worker, path, arg->bytes, slot->given.body);
  if (arg->role == GEN_INPUT && !arg->image.rank) f->timed_args[i].value = &slot->given.body;
  if (arg->role != GEN_SCALAR) return;
  worker_read(f->worker, slot->given.body, 0, arg->bytes, &slot->given_scalar);
  f->timed_args[i].value = &slot->given_scalar;
}

static void prepare_slot(fixture *f, size_t i) {
  const gen_arg *arg = &f->problem.args[i];
  fixture_slot *slot = &f->slots[i];
  must(guarded_create(f->worker, arg->type, arg->bytes, gen_arg_is_written(arg), &slot->buffer));
  if (arg->image.rank) guarded_image_create(f->worker, arg, &slot->image);
  f->args[i] = f->timed_args[i] =
      arg->role == GEN_SCALAR
          ? (kwhet_arg){arg->bytes, &slot->scalar}
          : (kwhet_arg){sizeof(cl_mem), arg->image.rank ? &slot->image.image : &slot->buffer.body};
  f->bytes += arg->bytes;
  prepare_given(f, i);
  if (arg->role != GEN_OUTPUT) fixture_fill(f, i, 0, slot->buffer.body);
  if (arg->role == GEN_INPUT)
    slot->checksum = tools_checksum(&f->tools, slot->buffer.body, arg->bytes);
  if (arg->type->kind == ELEMENT_SAMPLER) {
    must(sampler_create(f->worker->context, arg, &slot->scalar.sampler));
  } else if (arg->role == GEN_SCALAR) {
    worker_read(f->worker, slot->buffer.body, 0, arg->bytes, &slot->scalar);
  }
}

kw_status fixture_create(worker *w, const char *shape, uint64_t seed, fixture_data data,
                         fixture **out) {
  gen_problem problem;
  TRY(gen_problem_create(&w->template, shape, &problem));
  const kw_status status = worker_require_data(w, &problem);
  if (status) gen_problem_free(&problem);
  if (status) return status;
  const int blamed = w->activity->item;
  // An answer that the user gives is for the ordinary data, and cannot judge any other.
  if (data == DATA_HARD && w->setup.data.has_answers) data = DATA_ORDINARY;
  fixture *f = *out = must_alloc(1, sizeof *f);
  *f = (fixture){.worker = w, .problem = problem, .seed = seed, .data = data};
  gen_problem_close_gaps(&f->problem);
  worker_blame(w, BLAME_SETUP);
  worker_use_device(w, USE_COMPILING);
  tools_open(&f->tools, w, &f->problem);
  worker_use_device(w, USE_VERIFYING);
  for (size_t i = 0; i < problem.arg_count; i++) prepare_slot(f, i);
  if (problem.dense_shape != problem.shape)
    must(placement_create(&f->tools, shape, (array_offsets){OFFSETS_NONE, NULL}, &f->placement));
  worker_blame(w, blamed);
  return KW_OK;
}

void fixture_free(fixture **held) {
  fixture *f = *held;
  if (!f) return;
  for (fixture_slot *slot = f->slots; slot < f->slots + f->problem.arg_count; slot++) {
    guarded_free(&slot->buffer);
    guarded_free(&slot->given);
    guarded_image_free(f->worker, &slot->image);
    if (f->problem.args[slot - f->slots].type->kind == ELEMENT_SAMPLER)
      clReleaseSampler(slot->scalar.sampler);
    free(slot->tolerances);
    free(slot->precise);
    for (size_t i = 0; slot->spares && i < f->spare_count; i++) guarded_free(&slot->spares[i]);
    free(slot->spares);
    if (slot->expected) clReleaseMemObject(slot->expected);
    if (slot->first) clReleaseMemObject(slot->first);
  }
  placement_free(f->placement);
  tools_close(&f->tools);
  gen_problem_free(&f->problem);
  free(f);
  *held = NULL;
}

bool fixture_intact(fixture *f) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    const gen_arg *arg = &f->problem.args[i];
    const fixture_slot *slot = &f->slots[i];
    if (arg->role == GEN_SCALAR) continue;
    if (!guarded_intact(f->worker, &slot->buffer, arg->name)) return false;
    if (!guarded_image_intact(f->worker, &slot->image)) return false;
    if (arg->role == GEN_INPUT &&
        tools_checksum(&f->tools, slot->buffer.body, arg->bytes) != slot->checksum) {
      return FALSE_BECAUSE("changed the input '%s'", arg->name);
    }
  }
  return true;
}

// Adds the wanted numbers of one element, as far as there is room.
static void sample_element(const element_type *type, size_t wanted, const char *element,
                           double *values, size_t *count, size_t most) {
  for (size_t i = 0; i < element_part_count(type); i++) {
    const element_part part = element_part_at(type, i);
    for (size_t lane = 0;
         (wanted == ALL_PARTS || wanted == i) && lane < part.lanes && *count < most; lane++)
      values[(*count)++] =
          element_load(part.type, element + part.offset + lane * part.type->size).real;
  }
}

size_t fixture_sample(const fixture *f, size_t arg, size_t part, cl_mem buffer,
                      double values[FIXTURE_SAMPLE]) {
  enum { STRETCHES = 8, LENGTH = FIXTURE_SAMPLE / STRETCHES };
  const gen_arg *a = &f->problem.args[arg];
  const size_t size = a->type->size;
  char *bytes = must_alloc(LENGTH, size);
  size_t count = 0;
  for (size_t first = 0; first < a->count; first += a->count / STRETCHES + LENGTH) {
    const size_t length = a->count - first < LENGTH ? a->count - first : LENGTH;
    const size_t most = count + LENGTH;
    worker_read(f->worker, buffer, first * size, length * size, bytes);
    for (size_t i = 0; i < length; i++)
      sample_element(a->type, part, bytes + i * size, values, &count, most);
  }
  free(bytes);
  return count;
}
