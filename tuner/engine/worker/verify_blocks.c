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

static trial_status verify_placed(fixture *f, placement *p, const gen_variant *variant) {
  built_code code;
  runner r = {0};
  bool disagrees;
  trial_status status = build_alone(f->worker, variant, &code);
  if (!status) status = runner_open_placed(&r, f, p, variant, &code);
  if (!status) status = verify_fresh(&r, &disagrees);
  if (!status && placement_poison_inouts(p)) status = verify_fresh(&r, &disagrees);
  runner_close(&r);
  if (code.program) clReleaseProgram(code.program);
  return status;
}

static trial_status verify_at(fixture *f, const char *shape, const char *config, bool is_odd) {
  gen_variant variant;
  placement *p = NULL;
  kw_status refusal = create_variant(&f->worker->template, shape, config, is_odd, &variant);
  const offset_kind offsets = !variant.takes_offsets ? OFFSETS_NONE
                              : is_odd               ? OFFSETS_ODD
                                                     : OFFSETS_ALIGNED;
  if (!refusal) refusal = placement_create(&f->tools, shape, offsets, &p);
  const trial_status status = !refusal                 ? verify_placed(f, p, &variant)
                              : refusal == KW_TEMPLATE ? TRIAL_BUILD_ERROR
                                                       : TRIAL_OK;
  placement_free(p);
  gen_variant_free(&variant);
  return status;
}

trial_status verify_blocks(fixture *f, const char *config, gen_gaps gaps) {
  arena memory = {0};
  const char *shapes[GEN_GAP_KINDS];
  must(gen_shape_gaps(&f->worker->template, f->problem.shape, &memory, shapes));
  const bool has_gaps = strcmp(shapes[gaps], shapes[GEN_NO_GAPS]) != 0;
  const bool has_offsets = f->problem.alignment > 0, is_odd = gaps != GEN_ALIGNED_GAPS;
  const trial_status status =
      has_gaps || has_offsets ? verify_at(f, shapes[gaps], config, is_odd) : TRIAL_OK;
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
