#include "generator/template.h"

#include "base/embedded.h"
#include "generator/fields.h"
#include "generator/sandbox.h"

static void read_key(lua_State *lua, arena *memory, void *element) {
  gen_key *key = element;
  key->name = field_string(lua, "name", memory);
  key->standard = field_string(lua, "standard", memory);
  static const char *const kinds[] = {"size", "leading", "choice", NULL};
  key->kind = (gen_key_kind)field_choice(lua, "kind", kinds);
}

static void read_template(lua_State *lua, void *context) {
  gen_template *t = context;
  t->name = field_string(lua, "name", &t->memory);
  t->summary = field_string(lua, "summary", &t->memory);
  t->reference = field_string(lua, "reference", &t->memory);
  t->has_precise = field_integer(lua, "has_precise") != 0;
  t->has_any_reference = field_integer(lua, "has_any_reference") != 0;
  t->keys = field_list(lua, "keys", &t->memory, sizeof *t->keys, read_key, &t->key_count);
  t->typical =
      field_list(lua, "typical", &t->memory, sizeof *t->typical, element_string, &t->typical_count);
  t->data = field_list(lua, "data", &t->memory, sizeof *t->data, element_string, &t->data_count);
}

hash_name gen_edition_of(const bundle *files) {
  uint64_t hash = 0;
  for (const named_text *file = files->files; file < files->files + files->count; file++) {
    if (!bundle_is_derived(file)) hash = hash_string(hash, file->content);
  }
  return hash_to_name(embedded_hash(hash, "templates/lib/"));
}

kw_status gen_template_load(gen_template *t, const char *device_json) {
  t->device_hash = hash_string(0, device_json);
  TRY(sandbox_open(&t->files, &t->sandbox));
  const sandbox_request request = {
      "load",
      {sandbox_string(t->files.files[0].name), sandbox_string(device_json)},
      read_template,
      t};
  TRY(sandbox_call(t->sandbox, &request));
  t->edition = gen_edition_of(&t->files);
  return KW_OK;
}

void gen_template_unload(gen_template *t) {
  sandbox_close(t->sandbox);
  t->sandbox = NULL;
  arena_free(&t->memory);
}

void gen_template_close(gen_template *t) {
  gen_template_unload(t);
  bundle_close(&t->files);
}

static void read_strings(lua_State *lua, void *context) {
  gen_strings *out = context;
  out->all = field_list(lua, NULL, &out->memory, sizeof *out->all, element_string, &out->count);
}

kw_status gen_run_script(gen_template *t, const char *device_json, gen_strings *out) {
  TRY(sandbox_open(&t->files, &t->sandbox));
  const sandbox_request request = {
      "run",
      {sandbox_string(t->files.files[0].name), sandbox_string(device_json)},
      read_strings,
      out};
  return sandbox_call(t->sandbox, &request);
}

static void read_text(lua_State *lua, void *context) {
  text_add(context, lua_tostring(lua, -1));
}

kw_status gen_template_describe(gen_template *t, const char *shape, text *json) {
  const sandbox_request request = {"describe", {sandbox_string(shape)}, read_text, json};
  TRY(sandbox_call(t->sandbox, &request));
  return json->failed ? FAIL_MEMORY() : KW_OK;
}

kw_status gen_template_admits(gen_template *t, const char *shape, const char *config) {
  const sandbox_request request = {.function = "admit",
                                   .args = {sandbox_string(shape), sandbox_string(config)}};
  return sandbox_call(t->sandbox, &request);
}

// Lua gets a line for each array: its name and type, each with a zero byte after it, and its
// extents.
static kw_status infer(gen_template *t, const char *function, const char *partial,
                       const gen_array *arrays, size_t count, text *shape) {
  text list = {0};
  for (const gen_array *array = arrays; array < arrays + count; array++) {
    text_printf(&list, "%s%c%s%c", array->name, 0, array->type ? array->type : "", 0);
    for (size_t i = 0; i < array->rank; i++) text_printf(&list, "%zu ", array->extents[i]);
    text_add(&list, array->is_flat ? "flat\n" : "\n");
  }
  const sandbox_request request = {
      function, {sandbox_string(partial), {text_string(&list), list.length}}, read_text, shape};
  const kw_status status = list.failed ? FAIL_MEMORY() : sandbox_call(t->sandbox, &request);
  text_free(&list);
  return !status && shape->failed ? FAIL_MEMORY() : status;
}

kw_status gen_shape_choose(gen_template *t, const char *partial, const gen_array *arrays,
                           size_t count, text *choices) {
  return infer(t, "choose", partial, arrays, count, choices);
}

kw_status gen_shape_infer(gen_template *t, const char *partial, const gen_array *arrays,
                          size_t count, text *shape) {
  return infer(t, "infer", partial, arrays, count, shape);
}

kw_status gen_shape_infer_keeping_types(gen_template *t, const char *partial,
                                        const gen_array *arrays, size_t count, text *shape) {
  return infer(t, "infer_keeping_types", partial, arrays, count, shape);
}
