#include "tuner/engine/worker/verify_blocks.h"

#include <string.h>

#include "tuner/engine/worker/verify.h"

static kw_status create_variant(gen_template *t, const char *shape, const char *config, bool is_odd,
                                gen_variant *out) {
  TRY(gen_variant_create(t, shape, config, out));
  if (!is_odd || !out->may_need_alignment) return KW_OK;
  gen_variant_free(out);
  return gen_variant_unaligned(t, shape, config, out);
}

typedef struct {
  fixture *fixture;
  const char *shape;
  gen_variant variant;
  built_code code;
} block_trial;

static trial_status verify_placed(const block_trial *b, array_offsets offsets, bool tries_fillers) {
  placement *p = NULL;
  runner r = {0};
  bool disagrees;
  if (placement_create(&b->fixture->tools, b->shape, offsets, &p)) return TRIAL_OK;
  trial_status status = runner_open_placed(&r, b->fixture, p, &b->variant, &b->code);
  if (!status) status = verify_fresh(&r, &disagrees);
  for (gap_filler filler = 0; tries_fillers && !status && filler < FILLER_KINDS; filler++) {
    if (placement_refill(p, filler)) status = verify_fresh(&r, &disagrees);
  }
  runner_close(&r);
  placement_free(p);
  return status;
}

// A kernel may test the alignment of some arrays, and assume it of the others.
static trial_status verify_each_alone_odd(const block_trial *b) {
  const gen_problem *problem = &b->fixture->problem;
  for (size_t i = 0; i < problem->arg_count; i++) {
    const gen_arg *arg = &problem->args[i];
    if (arg->role == GEN_SCALAR || arg->image.rank) continue;
    const trial_status status = verify_placed(b, (array_offsets){OFFSETS_ODD, arg->name}, false);
    if (!status) continue;
    error_set("when only '%s' has one: %s", arg->name, error_text());
    return status;
  }
  return TRIAL_OK;
}

static trial_status verify_built(const block_trial *b, gen_gaps gaps, bool is_odd) {
  const offset_kind kind = !b->variant.takes_offsets ? OFFSETS_NONE
                           : is_odd                  ? OFFSETS_ODD
                                                     : OFFSETS_ALIGNED;
  const bool tries_fillers = gaps == GEN_ALIGNED_GAPS || gaps == GEN_ODD_GAPS;
  const trial_status status = verify_placed(b, (array_offsets){kind, NULL}, tries_fillers);
  return !status && gaps == GEN_NO_GAPS ? verify_each_alone_odd(b) : status;
}

static trial_status verify_at(fixture *f, const char *shape, const char *config, gen_gaps gaps,
                              bool is_odd) {
  block_trial b = {.fixture = f, .shape = shape};
  const kw_status refusal = create_variant(&f->worker->template, shape, config, is_odd, &b.variant);
  if (refusal) return refusal == KW_TEMPLATE ? TRIAL_BUILD_ERROR : TRIAL_OK;
  trial_status status = build_alone(f->worker, &b.variant, &b.code);
  if (!status) status = verify_built(&b, gaps, is_odd);
  if (b.code.program) clReleaseProgram(b.code.program);
  gen_variant_free(&b.variant);
  return status;
}

trial_status verify_blocks(fixture *f, const char *config, gen_gaps gaps) {
  arena memory = {0};
  const char *shapes[GEN_GAP_KINDS];
  must(gen_shape_gaps(&f->worker->template, f->problem.shape, &memory, shapes));
  const bool has_gaps = strcmp(shapes[gaps], shapes[GEN_NO_GAPS]) != 0;
  const bool has_offsets = f->problem.alignment > 0;
  const bool is_odd = gaps == GEN_NO_GAPS || gaps == GEN_ODD_GAPS;
  const bool applies = has_gaps || (has_offsets && gaps <= GEN_ODD_GAPS);
  const trial_status status = applies ? verify_at(f, shapes[gaps], config, gaps, is_odd) : TRIAL_OK;
  if (status) {
    error_set("with %s%s%s: %s", has_gaps ? shapes[gaps] : "",
              has_gaps && has_offsets ? " and " : "",
              !has_offsets ? ""
              : is_odd     ? "odd offsets"
                           : "aligned offsets",
              error_text());
  }
  arena_free(&memory);
  return status;
}
