// Making and reading Jansson's values, and showing them as text.
#ifndef KWHET_TUNER_FORMATS_JSON_H
#define KWHET_TUNER_FORMATS_JSON_H

#include <jansson.h>

#include "generator/template.h"

// Each of these gives null for NULL, or for a number that stands for "not known".
json_t *json_text(const char *string);
json_t *json_parsed(const char *json);
json_t *json_positive(double number);
json_t *json_count(double count);

// Replaces `*about` with what gen_template_describe gives.
kw_status json_describe(gen_template *t, const char *shape, json_t **about);

// The object's string of that key, or "".
const char *json_text_at(const json_t *object, const char *key);
// Its number, or 0.
double json_number_at(const json_t *object, const char *key);

// Appends a string as it is, and any other value as JSON.
void format_value(const json_t *value, text *out);
// A configuration as "group=64 tile=8", from must_format.
const char *format_object(const json_t *object);
const char *format_config(const char *json);

#endif
