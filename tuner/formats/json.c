#include "tuner/formats/json.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

json_t *json_text(const char *string) {
  json_t *value = string ? json_string(string) : json_null();
  if (value) return value;
  text clean = {0};
  text_add_printable(&clean, string);
  value = must_have(json_string(text_string(&clean)));
  text_free(&clean);
  return value;
}

json_t *json_parsed(const char *json) {
  text clean = {0};
  text_add_printable(&clean, json ? json : "");
  json_t *value = json_loads(text_string(&clean), 0, NULL);
  text_free(&clean);
  return value ? value : json_null();
}

json_t *json_positive(double number) {
  return number > 0 && isfinite(number) ? json_real(number) : json_null();
}

json_t *json_count(double count) {
  return count < 0        ? json_null()
         : count < 0x1p63 ? json_integer((json_int_t)count)
                          : json_real(count);
}

kw_status json_describe(gen_template *t, const char *shape, json_t **about) {
  text json = {0};
  const kw_status status = gen_template_describe(t, shape, &json);
  json_decref(*about);
  *about = json_parsed(text_string(&json));
  text_free(&json);
  return status;
}

const char *json_text_at(const json_t *object, const char *key) {
  const char *value = json_string_value(json_object_get(object, key));
  return value ? value : "";
}

double json_number_at(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

void format_value(const json_t *value, text *out) {
  char *dumped =
      json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
  text_add_printable(out, dumped ? dumped : json_is_string(value) ? json_string_value(value) : "");
  free(dumped);
}

const char *format_object(const json_t *object) {
  text pairs = {0};
  json_t *value;
  const char *name;
  json_object_foreach((json_t *)object, name, value) {
    text_add(&pairs, pairs.length ? " " : "");
    text_add_printable(&pairs, name);
    text_add(&pairs, "=");
    format_value(value, &pairs);
  }
  const char *shown = pairs.length ? must_format("%s", pairs.data) : "(no parameters)";
  text_free(&pairs);
  return shown;
}

const char *format_config(const char *json) {
  json_t *object = json_parsed(json);
  const char *shown = format_object(object);
  json_decref(object);
  return shown;
}
