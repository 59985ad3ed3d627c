#include "generator/template.h"

#include "generator/fields.h"
#include "generator/sandbox.h"

static void read_template(lua_State *lua, void *context) {
  gen_template *t = context;
  t->name = field_string(lua, "name", &t->memory);
  t->summary = field_string(lua, "summary", &t->memory);
  t->reference = field_string(lua, "reference", &t->memory);
  t->typical =
      field_list(lua, "typical", &t->memory, sizeof *t->typical, element_string, &t->typical_count);
}

kw_status gen_template_load(gen_template *t, const char *device_json) {
  TRY(sandbox_open(&t->files, &t->sandbox));
  const sandbox_request request = {
      "load",
      {sandbox_string(t->files.files[0].name), sandbox_string(device_json)},
      read_template,
      t};
  return sandbox_call(t->sandbox, &request);
}

void gen_template_close(gen_template *t) {
  sandbox_close(t->sandbox);
  t->sandbox = NULL;
  bundle_close(&t->files);
  arena_free(&t->memory);
}

static void read_text(lua_State *lua, void *context) {
  text_add(context, lua_tostring(lua, -1));
}

kw_status gen_template_describe(gen_template *t, const char *shape, text *json) {
  const sandbox_request request = {"describe", {sandbox_string(shape)}, read_text, json};
  TRY(sandbox_call(t->sandbox, &request));
  return json->failed ? FAIL_MEMORY() : KW_OK;
}

static void read_number(lua_State *lua, void *context) {
  element_number(lua, NULL, context);
}

kw_status gen_shape_distance(gen_template *t, const char *a, const char *b, double *distance) {
  const sandbox_request request = {
      "distance", {sandbox_string(a), sandbox_string(b)}, read_number, distance};
  return sandbox_call(t->sandbox, &request);
}

typedef struct {
  arena *memory;
  const char **shapes;
} relatives_reading;

static void read_relatives(lua_State *lua, void *context) {
  relatives_reading *reading = context;
  size_t count;
  reading->shapes = field_list(lua, NULL, reading->memory, sizeof(char *), element_string, &count);
}

kw_status gen_shape_relatives(gen_template *t, const char *shape, arena *memory,
                              const char *relatives[GEN_RELATIVES]) {
  relatives_reading reading = {memory, NULL};
  const sandbox_request request = {"relatives", {sandbox_string(shape)}, read_relatives, &reading};
  TRY(sandbox_call(t->sandbox, &request));
  for (size_t i = 0; i < GEN_RELATIVES; i++) relatives[i] = reading.shapes[i];
  return KW_OK;
}
