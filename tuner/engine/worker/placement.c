#include "tuner/engine/worker/placement.h"

#include <stdlib.h>

#include "base/memory.h"

// Each array has another offset, so that mixing two up shows. An aligned one is no more so than it
// has to be.
static size_t offset_of(const gen_problem *problem, size_t arg, offset_kind kind) {
  if (!problem->alignment || kind == OFFSETS_NONE) return 0;
  size_t step = kind == OFFSETS_ALIGNED ? problem->alignment : 1;
  for (size_t size = problem->args[arg].type->size; size % 2 == 0 && step > 1; size /= 2) step /= 2;
  return step * (1 + 2 * arg);
}

static void fill_with_guard(placement *p, size_t arg) {
  const guarded *g = &p->buffers[arg];
  guarded_reset(p->tools->worker, g, g->guard_word);
  p->checksums[arg] = tools_checksum(p->tools, g->body, g->bytes);
}

kw_status placement_create(tools *t, const char *shape, offset_kind offsets, placement **out) {
  worker *w = t->worker;
  gen_problem problem;
  TRY(gen_problem_outline(&w->template, shape, &problem));
  placement *p = *out = must_alloc(1, sizeof *p);
  *p = (placement){.tools = t, .problem = problem};
  for (size_t i = 0; i < problem.arg_count; i++) {
    const gen_arg *arg = &problem.args[i];
    guarded *g = &p->buffers[i];
    if (arg->role == GEN_SCALAR || arg->image.rank || arg->count == 0) continue;
    p->offsets[i] = offset_of(&problem, i, offsets);
    must(guarded_create(w, arg->type, p->offsets[i] * arg->type->size + arg->span,
                        gen_arg_is_written(arg), g));
    fill_with_guard(p, i);
  }
  return KW_OK;
}

bool placement_poison_inouts(placement *p) {
  bool has_inouts = false;
  for (size_t i = 0; i < p->problem.arg_count; i++) {
    if (!p->buffers[i].body || p->problem.args[i].role != GEN_INOUT) continue;
    p->buffers[i].guard_word = p->buffers[i].poison;
    fill_with_guard(p, i);
    has_inouts = true;
  }
  return has_inouts;
}

void placement_free(placement *p) {
  if (!p) return;
  for (size_t i = 0; i < p->problem.arg_count; i++) guarded_free(&p->buffers[i]);
  gen_problem_free(&p->problem);
  free(p);
}

static void move(placement *p, size_t arg, block_move how, cl_mem dense) {
  if (!p || !p->buffers[arg].body) return;
  tools_move(p->tools, &p->problem.args[arg], p->offsets[arg], how, dense, p->buffers[arg].body,
             p->buffers[arg].guard_word);
}

void placement_load(placement *p, size_t arg, cl_mem dense) {
  move(p, arg, MOVE_TO_BLOCK, dense);
}

void placement_save(placement *p, size_t arg, cl_mem dense) {
  move(p, arg, MOVE_FROM_BLOCK, dense);
}

static bool is_intact(placement *p, size_t arg) {
  const guarded *g = &p->buffers[arg];
  const char *name = p->problem.args[arg].name;
  if (!guarded_intact(p->tools->worker, g, name)) return false;
  move(p, arg, MOVE_ERASE, g->body);
  return tools_checksum(p->tools, g->body, g->bytes) == p->checksums[arg] ||
         FALSE_BECAUSE("wrote before the offset of '%s', or in the gaps between its rows", name);
}

bool placement_intact(placement *p) {
  bool intact = true;
  for (size_t i = 0; p && i < p->problem.arg_count; i++) {
    const guarded *g = &p->buffers[i];
    if (!g->body || is_intact(p, i)) continue;
    guarded_reset(p->tools->worker, g, g->guard_word);
    intact = false;
  }
  return intact;
}
