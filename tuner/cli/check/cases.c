// Which variants are checked, and at which shapes.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "generator/shapes.h"
#include "generator/template_space.h"
#include "generator/variant.h"
#include "tuner/cli/check/check.h"
#include "tuner/cli/given_data.h"
#include "tuner/cli/results.h"
#include "tuner/engine/search/search.h"
#include "tuner/formats/json.h"

enum { USUAL_VARIANTS = 6, DRAWS_FOR_EACH = 20 };

typedef struct {
  space space;
  search search;
  hash_index covered;  // the values that some chosen variant has
  const char **configs;
  size_t count;
} sample;

static uint64_t value_key(const sample *s, const point *at, size_t param) {
  const size_t key[] = {space_branch_of(&s->space, at), param, at->at[param]};
  return hash_bytes(0, key, sizeof key);
}

static size_t count_new_values(const sample *s, const point *at) {
  size_t count = 0;
  for (size_t i = 0; i < s->space.param_count; i++)
    count += at->at[i] != SPACE_ABSENT && !index_get(&s->covered, value_key(s, at, i), NULL);
  return count;
}

static void choose(sample *s, const point *at, arena *memory) {
  text config = {0};
  space_config(&s->space, at, &config);
  APPEND(s->configs, s->count, must_keep_text(memory, &config));
  search_tell(&s->search, at, 0);
  for (size_t i = 0; i < s->space.param_count; i++) index_put(&s->covered, value_key(s, at, i), 0);
}

// Picks the default, then repeatedly the one of several random points with the most new values.
static kw_status draw(check_pass *p, sample *s, const char *shape, uint64_t wanted) {
  const strategy *any;
  point best;
  TRY(strategy_named("random", &any));
  TRY(template_space_create(&p->template, shape, &s->space));
  TRY(search_start(&s->search, &s->space, any, p->pool.settings.seed));
  TRY(template_space_default(&s->space, &best));
  for (bool has_best = true; has_best && s->count < wanted;) {
    choose(s, &best, &p->memory);
    has_best = false;
    for (size_t i = 0; i < DRAWS_FOR_EACH; i++) {
      point drawn;
      bool found;
      TRY(search_random(&s->search, &drawn, &found));
      if (found && (!has_best || count_new_values(s, &drawn) > count_new_values(s, &best)))
        best = drawn;
      has_best |= found;
    }
  }
  return KW_OK;
}

// A case that the template's constraints exclude is left out. An error in the template is a
// finding.
static void add_case(check_pass *p, const char *shape, const char *config, hash_index *seen) {
  gen_variant v;
  const bool is_reference = config && !strcmp(config, SIMULATE_REFERENCE);
  const kw_status status = !config        ? gen_variant_default(&p->template, shape, &v)
                           : is_reference ? gen_variant_reference(&p->template, shape, &v)
                                          : gen_variant_create(&p->template, shape, config, &v);
  const check_case c = {shape, is_reference ? config
                                            : must_keep(&p->memory, v.config ? v.config
                                                                    : config ? config
                                                                             : "{}")};
  const uint64_t key = hash_string(v.hash, shape);
  if (status == KW_TEMPLATE) {
    findings_add(p->findings,
                 json_pack("{ss so}", "kind", "build_error", "message", json_text(error_text())),
                 cause_of(error_text()), &c);
  }
  if (!status && v.launch_count && !index_get(seen, key, NULL)) APPEND(p->cases, p->count, c);
  index_put(seen, key, 0);
  gen_variant_free(&v);
}

static kw_status add_cases(check_pass *p, const char *shape, sample *s, bool is_simulated) {
  const char *shapes[GEN_SAMPLES] = {shape}, *config = option_text(p->given, "--config");
  uint64_t wanted = USUAL_VARIANTS;
  TRY(option_integer(p->given, "--variants", 1, 100000, &wanted));
  if (!p->data.verifying)
    TRY(gen_shape_samples(&p->template, shape, p->most_size, &p->memory, shapes));
  if (!config) TRY(draw(p, s, shape, wanted));
  gen_variant asked_for = {0};
  if (config) TRY(gen_variant_create(&p->template, shape, config, &asked_for));
  if (config) APPEND(s->configs, s->count, must_keep(&p->memory, asked_for.config));
  // Also add it as given: parameters that it omits may have other defaults at the small shapes.
  if (config) APPEND(s->configs, s->count, config);
  gen_variant_free(&asked_for);
  hash_index seen = {0};
  for (size_t i = 0; i < GEN_SAMPLES && shapes[i]; i++) {
    // The reference comes first, so that a mistake that variants share is shown at its own line.
    if (is_simulated && p->template.reference) add_case(p, shapes[i], SIMULATE_REFERENCE, &seen);
    for (size_t j = 0; j < s->count; j++) add_case(p, shapes[i], s->configs[j], &seen);
    if (!config) add_case(p, shapes[i], NULL, &seen);
  }
  if (config && !is_simulated) add_case(p, shape, config, &seen);
  index_free(&seen);
  return KW_OK;
}

static kw_status find_shape(check_pass *p, const char **shape) {
  gen_template *t = &p->template;
  const char *given = option_text(p->given, "--shape");
  if (option_text(p->given, "--in")) TRY(given_user_data(&p->context, p->given, t, &p->data));
  if (p->data.shape) given = p->data.shape;
  gen_problem problem;
  TRY(gen_problem_create(t, given ? given : t->typical_count ? t->typical[0] : "", &problem));
  *shape = must_keep(&p->memory, problem.shape);
  const kw_status status = user_data_check(&p->data, t, &problem);
  gen_problem_free(&problem);
  return status;
}

kw_status check_pass_open(check_pass *p, bool is_simulated) {
  TRY(context_load(&p->context, p->given->operands[0], &p->template, &p->data));
  worker_settings settings = {&p->context.device, p->context.device_index, &p->context.folder,
                              .run_limit = USUAL_RUN_SECONDS, .build_limit = USUAL_BUILD_SECONDS};
  TRY(option_integer(p->given, "--seed", 0, UINT64_MAX, &settings.seed));
  TRY(option_seconds(p->given, "--timeout", &settings.run_limit));
  pool_open(&p->pool, &settings);
  const char *shape;
  TRY(find_shape(p, &shape));
  sample s = {0};
  const kw_status status = add_cases(p, shape, &s, is_simulated);
  search_free(&s.search);
  space_free(&s.space);
  index_free(&s.covered);
  free((void *)s.configs);
  return status;
}

void check_pass_close(check_pass *p) {
  pool_close(&p->pool);
  gen_template_close(&p->template);
  arena_free(&p->data.memory);
  free(p->cases);
  arena_free(&p->memory);
}
