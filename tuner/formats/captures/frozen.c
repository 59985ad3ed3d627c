#include "tuner/formats/captures/frozen.h"

#include <jansson.h>
#include <string.h>

#include "base/memory.h"
#include "generator/elements.h"
#include "generator/variant.h"
#include "runtime/layer/follow/capture_format.h"

static void add_value(const json_t *value, text *lua) {
  if (json_is_string(value)) {
    text_add_lua(lua, json_string_value(value));
  } else if (json_is_boolean(value)) {
    text_add(lua, json_is_true(value) ? "true" : "false");
  } else {
    text_printf(lua, "%lld", (long long)json_integer_value(value));
  }
}

static void add_config(const char *config, text *lua) {
  json_t *all = must_have(json_loads(config, 0, NULL)), *value;
  const char *name;
  text_add(lua, "algorithm = ");
  add_value(json_object_get(all, "algorithm"), lua);
  json_object_del(all, "algorithm");
  text_add(lua, ",\nparams = { ");
  json_object_foreach(all, name, value) {
    text_printf(lua, "param('%s', { ", name);
    add_value(value, lua);
    text_add(lua, " }), ");
  }
  text_add(lua, "},\n");
  json_decref(all);
}

// Only integers are built in.
static void add_binding(const gen_problem *problem, const gen_variant *v, const gen_binding *b,
                        text *lua) {
  if (b->kind == GEN_BIND_ARGUMENT) {
    text_add_lua(lua, problem->args[b->index].name);
  } else if (b->kind == GEN_BIND_SCRATCH) {
    text_add(lua, "scratch(");
    text_add_lua(lua, v->scratch[b->index].name);
    text_printf(lua, ", 'u8', %zu)", v->scratch[b->index].bytes);
  } else if (b->kind == GEN_BIND_LOCAL) {
    text_printf(lua, "local_memory('u8', %zu)", b->size);
  } else {
    text_printf(lua, "%s(%s)", b->number->name, element_format(b->number, b->value, 0).text);
  }
  text_add(lua, ", ");
}

static void add_sizes(const char *name, const size_t *sizes, size_t rank, text *lua) {
  text_printf(lua, "%s = { ", name);
  for (size_t d = 0; d < rank; d++) text_printf(lua, "%zu, ", sizes[d]);
  text_add(lua, "}, ");
}

static void add_variant(const gen_problem *problem, const gen_variant *v, text *lua) {
  text_add(lua, "return {\n");
  add_config(v->config, lua);
  text_add(lua, "source = ");
  text_add_lua(lua, v->source);
  text_add(lua, ",\noptions = ");
  text_add_lua(lua, v->options);
  text_add(lua, ",\nlaunches = {\n");
  for (const gen_launch *launch = v->launches; launch < v->launches + v->launch_count; launch++) {
    text_printf(lua, "{ kernel = '%s', ", launch->kernel);
    add_sizes("items", launch->items, launch->rank, lua);
    if (launch->group[0]) add_sizes("group", launch->group, launch->rank, lua);
    if (gen_launch_has_offset(launch)) add_sizes("offset", launch->offset, launch->rank, lua);
    text_add(lua, "args = { ");
    for (size_t i = 0; i < launch->own_binding_count; i++)
      add_binding(problem, v, &launch->bindings[i], lua);
    text_add(lua, "} },\n");
  }
  text_add(lua, "} }\n");
}

kw_status frozen_winner_store(gen_template *t, const gen_problem *problem, const db_winner *winner,
                              db *database) {
  gen_variant v;
  text lua = {0};
  TRY(gen_variant_create(t, problem->shape, winner->config, &v));
  add_variant(problem, &v, &lua);
  const char *name = must_format(CAPTURED_WINNER_FILE, t->edition.hex, hash_to_name(v.hash).hex);
  const kw_status status =
      lua.failed ? FAIL_MEMORY() : bundle_put_derived(&t->files, name, lua.data);
  gen_variant_free(&v);
  text_free(&lua);
  if (status) return status;
  return db_put_template(database, &(db_template){t->name, NULL, t->files.files, t->files.count});
}
