// kwhet emit
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "generator/explanation.h"
#include "generator/place.h"
#include "tuner/cli/application.h"
#include "tuner/cli/header/header.h"
#include "tuner/cli/results.h"
#include "tuner/cli/table.h"
#include "tuner/formats/json.h"

static json_t *sizes_json(const size_t *sizes, size_t rank) {
  json_t *list = json_array();
  for (size_t i = 0; i < rank; i++) json_array_append_new(list, json_integer((json_int_t)sizes[i]));
  return list;
}

static json_t *binding_json(const gen_problem *problem, const gen_variant *v,
                            const gen_binding *b) {
  char hex[2 * GEN_MOST_SCALAR_BYTES + 1] = "";
  switch (b->kind) {
    case GEN_BIND_ARGUMENT:
      return json_pack("{ss}", "argument", problem->args[b->index].name);
    case GEN_BIND_SCRATCH:
      return json_pack("{ss sI}", "scratch", v->scratch[b->index].name, "bytes",
                       (json_int_t)v->scratch[b->index].bytes);
    case GEN_BIND_LOCAL:
      return json_pack("{sI}", "local_bytes", (json_int_t)b->size);
    case GEN_BIND_VALUE:
      for (size_t i = 0; i < b->size; i++) snprintf(hex + 2 * i, 3, "%02x", b->value[i]);
      return json_pack("{ss}", "hex", hex);
    default:
      return json_pack("{sb}", "iteration", true);
  }
}

static json_t *launches_json(const gen_problem *problem, const gen_variant *v) {
  json_t *launches = json_array();
  for (const gen_loop *loop = v->loops; loop < v->loops + v->loop_count; loop++) {
    for (const gen_launch *l = v->launches + loop->first;
         l < v->launches + loop->first + loop->count; l++) {
      json_t *args = json_array();
      for (size_t i = 0; i < l->own_binding_count; i++)
        json_array_append_new(args, binding_json(problem, v, &l->bindings[i]));
      json_array_append_new(
          launches,
          json_pack("{ss so* so so so sI sI}", "kernel", l->kernel, "offset",
                    gen_launch_has_offset(l) ? sizes_json(l->offset, l->rank) : NULL, "items",
                    sizes_json(l->items, l->rank), "group",
                    l->group[0] ? sizes_json(l->group, l->rank) : json_null(), "args", args, "loop",
                    (json_int_t)(loop - v->loops), "times", (json_int_t)loop->times));
    }
  }
  return launches;
}

static void print_source(const gen_variant *v, const gen_explanation *explanation) {
  for (size_t i = 0; i < explanation->step_count; i++)
    printf("// ==== After %s\n\n%s\n", explanation->steps[i].name, explanation->steps[i].content);
  if (explanation->step_count) puts("// ==== The variant\n");
  fputs(v->source, stdout);
}

static void print_json(const emitted *e, const gen_explanation *explanation) {
  const gen_variant *v = &e->variant;
  json_t *passes = explanation->step_count ? json_array() : NULL;
  for (const named_text *step = explanation->steps;
       passes && step < explanation->steps + explanation->step_count; step++)
    json_array_append_new(passes, json_pack("{so so}", "pass", json_text(step->name), "source",
                                            json_text(step->content)));
  json_print(json_pack("{ss ss so ss so so so so so*}", "shape", e->problem.shape, "origin",
                       e->origin, "config", json_parsed(v->config), "variant",
                       hash_to_name(v->hash).hex, "options", json_text(v->options), "launches",
                       launches_json(&e->problem, v), "source", json_text(v->source), "explanation",
                       json_explanation(explanation), "passes", passes));
}

static kw_status print(const context *c, gen_template *t, const emitted *e, bool with_passes) {
  gen_explanation explanation = {0};
  const kw_status status =
      gen_explain(t, e->problem.shape, e->variant.config, with_passes, &explanation);
  if (!status && with_passes && !explanation.step_count)
    fputs("kwhet: warning: no pass made this variant\n", stderr);
  if (!status && c->json) print_json(e, &explanation);
  if (!status && !c->json) print_source(&e->variant, &explanation);
  arena_free(&explanation.memory);
  return status;
}

// Picks the variant that an application would get. If the plan fails, this falls back to the
// default so that the user can read its source, except with --header.
static kw_status choose(kwhet *k, const char *kernel, const invocation *given, gen_template *t,
                        emitted *e) {
  const char *config = option_text(given, "--config");
  e->origin = config ? "given" : "default";
  if (config) return gen_variant_create(t, e->problem.shape, config, &e->variant);
  kwhet_plan *plan;
  kw_status status = (kw_status)kwhet_plan_create(k, kernel, e->problem.shape, &plan);
  if (status && !option_text(given, "--header")) {
    fprintf(stderr, "kwhet: warning: this is the default, but no plan can be made: %s\n",
            error_text());
    return gen_variant_default(t, e->problem.shape, &e->variant);
  }
  if (!status) e->origin = plan->chosen->origin;
  if (!status)
    status = gen_variant_create(t, e->problem.shape, plan->chosen->variant.config, &e->variant);
  kwhet_plan_destroy(plan);
  return status;
}

typedef struct {
  context *context;
  const char *kernel;
  gen_template template;
  kwhet *handle;
  emitted *list;
  size_t count;
  bool is_header;
} emission;

// Without a variant for unaligned calls, the header refuses them.
static kw_status add_unaligned(emission *e) {
  const emitted *aligned = &e->list[e->count - 1];
  emitted next = {.origin = aligned->origin, .is_unaligned = true};
  if (!e->is_header || !aligned->variant.may_need_alignment ||
      gen_variant_unaligned(&e->template, aligned->problem.shape, aligned->variant.config,
                            &next.variant))
    return KW_OK;
  const kw_status status = gen_problem_create(&e->template, aligned->problem.shape, &next.problem);
  APPEND(e->list, e->count, next);
  return status;
}

static kw_status add_shape(emission *e, const invocation *given, const char *shape) {
  emitted next = {0};
  TRY(gen_problem_create(&e->template, shape, &next.problem));
  for (size_t i = 0; i < e->count; i++) {
    if (strcmp(e->list[i].problem.shape, next.problem.shape) != 0) continue;
    gen_problem_free(&next.problem);
    return KW_OK;
  }
  APPEND(e->list, e->count, next);
  TRY(choose(e->handle, e->kernel, given, &e->template, &e->list[e->count - 1]));
  return add_unaligned(e);
}

// The first `most` typical shapes, without those whose choices differ from the first's.
static kw_status add_typical(emission *e, const invocation *given, size_t most) {
  const gen_template *t = &e->template;
  if (t->typical_count == 0) return add_shape(e, given, "");
  const gen_place first = gen_place_of(t, t->typical[0], &e->context->memory);
  for (size_t i = 0; i < most; i++) {
    const gen_place place = gen_place_of(t, t->typical[i], &e->context->memory);
    if (isfinite(gen_distance(&first, &place))) TRY(add_shape(e, given, t->typical[i]));
  }
  return KW_OK;
}

static kw_status check_options(const invocation *given) {
  const bool header = option_text(given, "--header") != NULL;
  if (header && option_text(given, "--json"))
    return FAIL(KW_INVALID, "--json contradicts --header");
  if (header && option_text(given, "--passes"))
    return FAIL(KW_INVALID, "--passes contradicts --header");
  if (!header && option_nth(given, "--shape", 1))
    return FAIL(KW_INVALID, "--shape is given twice, which only --header allows");
  if (!header && option_text(given, "--name")) return FAIL(KW_INVALID, "--name needs --header");
  return KW_OK;
}

static kw_status emit(emission *e, const invocation *given) {
  context *c = e->context;
  gen_template *t = &e->template;
  const bool header = e->is_header = option_text(given, "--header") != NULL;
  TRY(check_options(given));
  TRY(context_open_for_templates(c, given));
  e->kernel = given->operands[0];
  TRY(context_load(c, e->kernel, t, NULL));
  if (!option_text(given, "--config")) TRY(application_open(c, e->kernel, t, &e->handle));
  const char *shape;
  for (size_t i = 0; (shape = option_nth(given, "--shape", i)); i++)
    TRY(add_shape(e, given, shape));
  if (e->count == 0) TRY(add_typical(e, given, header ? t->typical_count : 1));
  if (header) return header_print(t, &c->device, option_text(given, "--name"), e->list, e->count);
  return print(c, t, e->list, option_text(given, "--passes") != NULL);
}

static kw_status run(context *c, const invocation *given) {
  emission e = {.context = c};
  const kw_status status = emit(&e, given);
  for (size_t i = 0; i < e.count; i++) {
    gen_variant_free(&e.list[i].variant);
    gen_problem_free(&e.list[i].problem);
  }
  free(e.list);
  kwhet_close(e.handle);
  gen_template_close(&e.template);
  return status;
}

static const option options[] = {
    {"--shape", "SHAPE", "such as n=1.2M,taps=58; with --header, may repeat (default: typical)",
     true},
    {"--config", "JSON",
     "parameters, such as '{\"group\": 64}' (default: what an application gets)", false},
    {"--passes", NULL, "for a plain kernel, also the source after each pass of the rewriter",
     false},
    {"--header", NULL, "print a C header that needs nothing but OpenCL", false},
    {"--name", "NAME", "what the header's names start with (default: the kernel's name)", false},
    {0},
};

const command emit_command = {"emit",
                              "KERNEL|FILE",
                              "Print a variant's OpenCL source, or a C header that runs it",
                              1,
                              1,
                              options,
                              run};
