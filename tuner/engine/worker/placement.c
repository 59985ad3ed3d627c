#include "tuner/engine/worker/placement.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

// Each array has another offset, so that mixing two up shows. An aligned one is no more so than it
// has to be.
static size_t offset_of(const gen_problem *problem, size_t arg, array_offsets offsets) {
  if (!problem->alignment || offsets.kind == OFFSETS_NONE) return 0;
  if (offsets.only && strcmp(offsets.only, problem->args[arg].name) != 0) return 0;
  size_t step = offsets.kind == OFFSETS_ALIGNED ? problem->alignment : 1;
  for (size_t size = problem->args[arg].type->size; size % 2 == 0 && step > 1; size /= 2) step /= 2;
  return step * (1 + 2 * arg);
}

static void fill_with_guard(placement *p, size_t arg) {
  const guarded *g = &p->buffers[arg];
  guarded_reset(p->tools->worker, g, g->guard_word);
  p->checksums[arg] = tools_checksum(p->tools, g->body, g->bytes);
}

kw_status placement_create(tools *t, const char *shape, array_offsets offsets, placement **out) {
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

// The words are huge in a float or an integer of any size.
static uint32_t extreme_word(const element_type *type, bool is_least) {
  const element_kind kind = element_part_at(type, 0).type->kind;
  if (kind == ELEMENT_FLOAT) return is_least ? 0xfbfffbff : 0x7bff7bff;
  if (kind == ELEMENT_SIGNED) return is_least ? 0x80808080 : 0x7f7f7f7f;
  return is_least ? 0 : 0xffffffff;
}

// An input's gaps start as poison.
bool placement_refill(placement *p, gap_filler filler) {
  bool has_changed = false;
  for (size_t i = 0; i < p->problem.arg_count; i++) {
    const gen_arg *arg = &p->problem.args[i];
    guarded *g = &p->buffers[i];
    if (!g->body || arg->role == GEN_OUTPUT || (filler == FILLER_POISON && arg->role == GEN_INPUT))
      continue;
    g->guard_word =
        filler == FILLER_POISON ? g->poison : extreme_word(arg->type, filler == FILLER_LEAST);
    fill_with_guard(p, i);
    has_changed = true;
  }
  return has_changed;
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
