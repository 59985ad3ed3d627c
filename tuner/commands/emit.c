// kwhet emit
#include <kwhet.h>
#include <stdio.h>

#include "runtime/catalog.h"
#include "runtime/handle.h"
#include "tuner/cli/context.h"
#include "tuner/cli/format.h"

static json_t *sizes_json(const size_t *sizes, size_t rank) {
  json_t *list = json_array();
  for (size_t i = 0; i < rank; i++) json_array_append_new(list, json_integer((json_int_t)sizes[i]));
  return list;
}

static json_t *binding_json(const gen_problem *problem, const gen_variant *v,
                            const gen_binding *b) {
  char hex[2 * sizeof b->value + 1] = "";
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
      for (size_t i = 0; i < l->binding_count; i++)
        json_array_append_new(args, binding_json(problem, v, &l->bindings[i]));
      json_array_append_new(
          launches,
          json_pack("{ss so so so sI sI}", "kernel", l->kernel, "items",
                    sizes_json(l->items, l->rank), "group",
                    l->group[0] ? sizes_json(l->group, l->rank) : json_null(), "args", args, "loop",
                    (json_int_t)(loop - v->loops), "times", (json_int_t)loop->times));
    }
  }
  return launches;
}

static void print(const context *c, const gen_problem *problem, const gen_variant *v,
                  const char *origin) {
  if (!c->json) {
    fputs(v->source, stdout);
    return;
  }
  json_print(json_pack("{ss ss so ss so so so}", "shape", problem->shape, "origin", origin,
                       "config", json_parsed(v->config), "variant", hash_to_name(v->hash).hex,
                       "options", json_text(v->options), "launches", launches_json(problem, v),
                       "source", json_text(v->source)));
}

// What an application would get. If that does not build, its source is what the user wants to see.
static bool emit_plan(const context *c, const char *kernel, const gen_problem *problem) {
  cl_context cl = clCreateContext(NULL, 1, &c->device.handle, NULL, NULL, NULL);
  kwhet *k = NULL;
  kwhet_plan *plan = NULL;
  const bool planned = cl && !kwhet_open(cl, c->device.handle, c->db_path.data, &k) &&
                       !kwhet_plan_create(k, kernel, problem->shape, &plan);
  if (planned) print(c, problem, &plan->variant, plan->origin);
  if (!planned)
    fprintf(stderr, "kwhet: warning: this is the default, but no plan can be made: %s\n",
            error_text());
  kwhet_plan_destroy(plan);
  kwhet_close(k);
  if (cl) clReleaseContext(cl);
  return planned;
}

static kw_status emit(const context *c, const invocation *given, gen_template *t) {
  const char *shape = option_text(given, "--shape"), *config = option_text(given, "--config");
  gen_problem problem;
  gen_variant v;
  TRY(gen_problem_create(t, shape ? shape : t->typical_count ? t->typical[0] : "", &problem));
  const kw_status status = config ? gen_variant_create(t, problem.shape, config, &v)
                                  : gen_variant_default(t, problem.shape, &v);
  if (!status && (config || !emit_plan(c, given->operands[0], &problem))) {
    print(c, &problem, &v, config ? "given" : "default");
  }
  gen_variant_free(&v);
  gen_problem_free(&problem);
  return status;
}

static kw_status run(const invocation *given) {
  context c = {0};
  gen_template t = {0};
  kw_status status = context_open_for_templates(&c, given);
  if (!status) status = catalog_load(given->operands[0], c.database, &c.device, &t);
  if (!status) status = emit(&c, given, &t);
  gen_template_close(&t);
  context_close(&c);
  return status;
}

static const option options[] = {
    {"--shape", "SHAPE", "such as n=1.2M,taps=58 (default: the first typical shape)", false},
    {"--config", "JSON",
     "parameters, such as '{\"group\": 64}' (default: what an application gets)", false},
    {0},
};

const command emit_command = {
    "emit", "KERNEL|FILE", "Print a variant's OpenCL source", 1, 1, options, run};
