#include "tuner/cli/format.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "tuner/support/system.h"

// Three significant digits, but never an exponent.
static figure three_digits(double value, const char *unit) {
  figure f = {"-"};
  const int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : value >= 0.9995 ? 2 : 3;
  if (value > 0 && value < 1e20) snprintf(f.text, sizeof f.text, "%.*f%s", decimals, value, unit);
  return f;
}

figure format_exact(double number) {
  figure f;
  for (int digits = 15; digits <= 17; digits++) {
    snprintf(f.text, sizeof f.text, "%.*g", digits, number);
    if (strtod(f.text, NULL) == number) break;
  }
  return f;
}

figure format_ms(double ms) {
  return ms < 0.1 ? three_digits(1e3 * ms, " us") : three_digits(ms, " ms");
}

figure format_seconds(double seconds) {
  figure f;
  const bool minutes = seconds >= 120;
  snprintf(f.text, sizeof f.text, minutes ? "%.0f min" : "%.0f s",
           minutes ? seconds / 60 : seconds);
  return f;
}

figure format_time(time_t moment) {
  figure f = {""};
  struct tm parts;
  strftime(f.text, sizeof f.text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&moment, &parts));
  return f;
}

figure format_percent(double share) {
  figure f = {"-"};
  if (share > 0) snprintf(f.text, sizeof f.text, "%.0f%%", 100 * share);
  return f;
}

figure format_bytes(double bytes) {
  if (bytes >= 0x1p30) return three_digits(bytes / 0x1p30, " GiB");
  return bytes >= 0x1p20 ? three_digits(bytes / 0x1p20, " MiB")
                         : three_digits(bytes / 0x1p10, " KiB");
}

figure format_rate(double amount, double ms) {
  return three_digits(amount / ms / 1e6, "");
}

figure format_gain(double other_ms, double ms) {
  return three_digits(other_ms / ms, "x");
}

void format_value(const json_t *value, text *out) {
  char *dumped =
      json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
  text_add_printable(out, dumped ? dumped : json_is_string(value) ? json_string_value(value) : "");
  free(dumped);
}

void format_object(const json_t *object, text *out) {
  json_t *value;
  const char *name, *separator = "";
  json_object_foreach((json_t *)object, name, value) {
    text_add(out, separator);
    text_add_printable(out, name);
    text_add(out, "=");
    format_value(value, out);
    separator = " ";
  }
  if (!*separator) text_add(out, "(no parameters)");
}

void format_config(const char *config, text *out) {
  json_t *object = json_parsed(config);
  format_object(object, out);
  json_decref(object);
}

// A line's number, after a colon, is part of the cause. A shape at the start is not.
uint64_t cause_of(const char *detail) {
  static const char *const words[] = {"nan", "inf"};
  const char *after_shape = strncmp(detail, "at ", 3) ? NULL : strstr(detail, ": ");
  char kept[256];
  size_t count = 0;
  for (const char *at = after_shape ? after_shape + 2 : detail;
       *at && *at != '\n' && count < sizeof kept;) {
    const bool may_start = count == 0 || strchr(" [(=", at[-1]);
    size_t length = may_start && strchr("-0123456789", *at) ? strspn(at, "+-.0123456789e") : 0;
    for (size_t i = 0; may_start && i < COUNT_OF(words); i++)
      length += strncmp(at + length, words[i], 3) ? 0 : 3;
    if (length == 0) kept[count++] = *at;
    at += length ? length : 1;
  }
  return hash_bytes(0, kept, count);
}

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

json_t *json_winner(const db_winner *w) {
  const db_problem *p = &w->problem;
  const struct {
    const char *name;
    json_t *value;
  } fields[] = {
      {"device", json_text(p->device)},
      {"device_id", json_text(p->device_id)},
      {"driver", json_text(p->driver)},
      {"kernel", json_text(p->kernel)},
      {"builtin", json_boolean(p->builtin)},
      {"shape", json_text(p->shape)},
      {"shape_json", json_parsed(p->shape_json)},
      {"config", json_parsed(w->config)},
      {"variant", json_text(w->variant)},
      {"conditions", json_text(w->conditions)},
      {"ms", json_positive(w->ms)},
      {"spread", w->ms > 0 ? json_real(w->spread) : json_null()},
      {"default_ms", json_positive(w->default_ms)},
      {"reference_ms", json_positive(w->reference_ms)},
      {"gflops", json_positive(w->flops / w->ms / 1e6)},
      {"gbps", json_positive(w->bytes / w->ms / 1e6)},
      {"trials", json_count((double)w->trials)},
      {"failed", json_count((double)w->failures)},
  };
  json_t *object = json_object();
  for (size_t i = 0; i < COUNT_OF(fields); i++)
    json_object_set_new(object, fields[i].name, fields[i].value);
  if (w->tuned_at) json_object_set_new(object, "tuned_at", json_text(w->tuned_at));
  return object;
}

const char *json_text_at(const json_t *object, const char *key) {
  const char *value = json_string_value(json_object_get(object, key));
  return value ? value : "";
}

double json_number_at(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

void json_print(json_t *value) {
  json_dumpf(must_have(value), stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
  putchar('\n');
  json_decref(value);
}
