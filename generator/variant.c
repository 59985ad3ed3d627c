#include "generator/variant.h"

#include <string.h>

#include "base/embedded.h"
#include "generator/fields.h"
#include "generator/problem.h"
#include "generator/sandbox.h"
#include "generator/shared_source.h"
#include "generator/template_space.h"

static void read_binding(lua_State *lua, arena *memory, void *element) {
  static const char *const kinds[] = {"argument",  "scratch", "value", "local",
                                      "iteration", "offset",  NULL};
  gen_binding *binding = element;
  binding->kind = (gen_binding_kind)field_choice(lua, "kind", kinds);
  binding->index = field_integer(lua, "index");
  binding->size = field_integer(lua, "size");
  if (lua_getfield(lua, -1, "bytes") == LUA_TSTRING) {
    const char *bytes = lua_tolstring(lua, -1, &binding->size);
    unsigned char *copy = arena_alloc(memory, binding->size, 1);
    if (!copy) fields_out_of_memory(lua);
    binding->value = memcpy(copy, bytes, binding->size);
  }
  if (lua_getfield(lua, -2, "number") == LUA_TSTRING)
    binding->number = element_type_named(lua_tostring(lua, -1));
  lua_pop(lua, 2);
}

static size_t read_sizes(lua_State *lua, const char *key, arena *memory, size_t sizes[3]) {
  size_t count;
  const uint64_t *list = field_list(lua, key, memory, sizeof *list, element_integer, &count);
  for (size_t i = 0; i < count; i++) sizes[i] = list[i];
  return count;
}

static void read_launch(lua_State *lua, arena *memory, void *element) {
  gen_launch *launch = element;
  launch->kernel = field_string(lua, "kernel", memory);
  launch->rank = read_sizes(lua, "items", memory, launch->items);
  read_sizes(lua, "group", memory, launch->group);
  read_sizes(lua, "offset", memory, launch->offset);
  launch->bindings = field_list(lua, "bindings", memory, sizeof(gen_binding), read_binding,
                                &launch->binding_count);
  const size_t own = field_integer(lua, "own_bindings");
  launch->own_binding_count = own ? own : launch->binding_count;
}

static void read_loop(lua_State *lua, arena *memory, void *element) {
  (void)memory;
  gen_loop *loop = element;
  loop->first = field_integer(lua, "first");
  loop->count = field_integer(lua, "count");
  loop->times = (uint32_t)field_integer(lua, "times");
}

static void read_scratch(lua_State *lua, arena *memory, void *element) {
  gen_scratch *scratch = element;
  scratch->name = field_string(lua, "name", memory);
  scratch->bytes = field_integer(lua, "size");
}

static void read_variant(lua_State *lua, void *context) {
  gen_variant *v = context;
  arena *memory = &v->memory;
  v->config = field_string(lua, "config", memory);
  v->launches =
      field_list(lua, "launches", memory, sizeof(gen_launch), read_launch, &v->launch_count);
  v->loops = field_list(lua, "loops", memory, sizeof(gen_loop), read_loop, &v->loop_count);
  v->scratch =
      field_list(lua, "scratch", memory, sizeof(gen_scratch), read_scratch, &v->scratch_count);
  v->may_need_alignment = field_integer(lua, "needs_second") != 0;
  lua_getfield(lua, -1, "source");
  const shared_source *source = v->shared = shared_source_take(lua), *program = source;
  v->takes_offsets = lua_getfield(lua, -2, "program") == LUA_TTABLE;
  if (v->takes_offsets) program = v->shared_program = shared_source_take(lua);
  v->source = source->text;
  v->options = source->options;
  v->source_reads = source->reads;
  v->program_source = program->text;
  v->located_source = program->located;
  v->program_hash = program->hash;
}

static uint64_t hash_numbers(uint64_t hash, uint64_t a, uint64_t b, uint64_t c) {
  const uint64_t numbers[] = {a, b, c};
  return hash_bytes(hash, numbers, sizeof numbers);
}

// Stored hashes take at least eight bytes for each value.
static uint64_t hash_binding(uint64_t hash, const gen_binding *b) {
  unsigned char padded[8] = {0};
  hash = hash_numbers(hash, b->kind, b->index, b->size);
  if (b->value && b->size > sizeof padded) return hash_bytes(hash, b->value, b->size);
  if (b->value) memcpy(padded, b->value, b->size);
  return hash_bytes(hash, padded, sizeof padded);
}

static uint64_t hash_launches(const gen_variant *v) {
  uint64_t hash = v->shared->hash;
  for (const gen_launch *l = v->launches; l < v->launches + v->launch_count; l++) {
    hash = hash_string(hash, l->kernel);
    hash = hash_numbers(hash, l->items[0], l->items[1], l->items[2]);
    hash = hash_numbers(hash, l->group[0], l->group[1], l->group[2]);
    if (gen_launch_has_offset(l))
      hash = hash_numbers(hash, l->offset[0], l->offset[1], l->offset[2]);
    for (size_t i = 0; i < l->own_binding_count; i++) hash = hash_binding(hash, &l->bindings[i]);
  }
  for (size_t i = 0; i < v->loop_count; i++) {
    hash = hash_numbers(hash, v->loops[i].first, v->loops[i].count, v->loops[i].times);
  }
  for (size_t i = 0; i < v->scratch_count; i++)
    hash = hash_numbers(hash, v->scratch[i].bytes, 0, 0);
  return hash;
}

static kw_status generate(gen_template *t, const char *function, const char *shape,
                          const char *config, gen_variant *out) {
  *out = (gen_variant){0};
  const sandbox_request request = {
      function, {sandbox_string(shape), sandbox_string(config)}, read_variant, out};
  const kw_status status = sandbox_call(t->sandbox, &request);
  if (status) {
    gen_variant_free(out);
  } else {
    out->hash = hash_launches(out);
  }
  return status;
}

kw_status gen_variant_create(gen_template *t, const char *shape, const char *config,
                             gen_variant *out) {
  return generate(t, "variant", shape, config, out);
}

kw_status gen_variant_default(gen_template *t, const char *shape, gen_variant *out) {
  kw_status status = gen_variant_create(t, shape, "{}", out);
  if (status != KW_INVALID) return status;
  space s;
  point closest;
  text config = {0};
  status = template_space_create(t, shape, &s);
  if (!status) status = template_space_default(&s, &closest);
  if (!status) space_config(&s, &closest, &config);
  if (!status)
    status = config.failed ? FAIL_MEMORY() : gen_variant_create(t, shape, config.data, out);
  text_free(&config);
  space_free(&s);
  return status;
}

kw_status gen_variant_reference(gen_template *t, const char *shape, gen_variant *out) {
  if (t->reference) return generate(t, "reference", shape, "", out);
  gen_problem problem;
  *out = (gen_variant){0};
  TRY(gen_problem_outline(t, shape, &problem));
  const kw_status status = gen_variant_default(t, problem.dense_shape, out);
  gen_problem_free(&problem);
  return status;
}

kw_status gen_variant_precise(gen_template *t, const char *shape, gen_variant *out) {
  return generate(t, "precise", shape, "", out);
}

kw_status gen_variant_unaligned(gen_template *t, const char *shape, const char *config,
                                gen_variant *out) {
  text marked = {0};
  *out = (gen_variant){0};
  text_printf(&marked, "%s" GEN_UNALIGNED, shape);
  kw_status status =
      marked.failed ? FAIL_MEMORY() : gen_variant_create(t, marked.data, config, out);
  if (status == KW_INVALID) status = gen_variant_default(t, marked.data, out);
  text_free(&marked);
  return status;
}

hash_name gen_source_recipe(const gen_template *t, const char *shape, const char *config) {
  const uint64_t makers = hash_string(embedded_hash(t->device_hash, "generator/"), t->edition.hex);
  return hash_to_name(hash_string(hash_string(makers, shape), config));
}

kw_status gen_source_recall(gen_template *t, const char *shape, const char *config,
                            const char *source, const char *options, const char *reads) {
  const sandbox_request request = {
      .function = "recall",
      .args = {sandbox_string(shape), sandbox_string(config), sandbox_string(source),
               sandbox_string(options), sandbox_string(reads)}};
  return sandbox_call(t->sandbox, &request);
}

kw_status gen_variant_is_current(gen_template *t, const char *shape, const char *config,
                                 const char *variant, bool *current) {
  gen_variant v;
  const kw_status status = gen_variant_create(t, shape, config, &v);
  const hash_name name = hash_to_name(v.hash);
  gen_variant_free(&v);
  *current = !status && !strcmp(name.hex, variant);
  return status == KW_MEMORY ? status : KW_OK;
}

double gen_variant_launches(const gen_variant *v) {
  double count = 0;
  for (size_t i = 0; i < v->loop_count; i++) count += (double)v->loops[i].count * v->loops[i].times;
  return count;
}

double gen_variant_scratch_bytes(const gen_variant *v) {
  double bytes = 0;
  for (size_t i = 0; i < v->scratch_count; i++) bytes += (double)v->scratch[i].bytes;
  return bytes;
}

void gen_variant_free(gen_variant *variant) {
  shared_source_release(variant->shared);
  shared_source_release(variant->shared_program);
  arena_free(&variant->memory);
  *variant = (gen_variant){0};
}
