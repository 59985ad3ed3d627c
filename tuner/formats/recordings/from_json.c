// T4 results and Kernel Tuner caches.
#include <string.h>

#include "base/hash.h"
#include "base/hash_index.h"
#include "base/memory.h"
#include "base/os/strings.h"
#include "tuner/formats/json.h"
#include "tuner/formats/json_walk.h"
#include "tuner/formats/recordings/rows.h"

// Kernel Tuner's time for a failure.
static const double failed_ms = 1e20;

typedef struct {
  recorded_rows *rows;
  size_t seen;  // rows, those that are left out included
  hash_index positions;
  bool is_cache;
  double usual_unit;  // in milliseconds, of the rows whose time is kept below 0 until it is known
} reading;

// Python writes these words, which JSON lacks. Each becomes a string as long.
static void quote_special_numbers(char *at) {
  for (; (at = strpbrk(at, "\"NI")); at++) {
    if (*at == '"') {
      for (at++; *at && *at != '"'; at++) at += at[0] == '\\' && at[1];
      if (!*at) return;
      continue;
    }
    const size_t length = !strncmp(at, "NaN", 3) ? 3 : !strncmp(at, "Infinity", 8) ? 8 : 0;
    if (length == 0) continue;
    at[at[-1] == '-' ? -1 : 0] = '"';
    at += length - 1;
    *at = '"';
  }
}

static kw_status unit_named(const char *name, double *ms) {
  static const struct {
    const char *name;
    double ms;
  } units[] = {{"milliseconds", 1},    {"miliseconds", 1}, {"ms", 1},
               {"microseconds", 1e-3}, {"us", 1e-3},       {"nanoseconds", 1e-6},
               {"ns", 1e-6},           {"seconds", 1e3},   {"s", 1e3}};
  for (size_t i = 0; i < COUNT_OF(units); i++) {
    *ms = units[i].ms;
    if (!strcasecmp(name, units[i].name)) return KW_OK;
  }
  return FAIL(KW_SYSTEM, "'%s' is not a unit of time", name);
}

static kw_status find_name(recorded_rows *s, const char *name, size_t *at) {
  for (*at = 0; *at < s->name_count; ++*at) {
    if (!strcmp(s->names[*at], name)) return KW_OK;
  }
  if (*at == SPACE_MOST_PARAMS)
    return FAIL(KW_SYSTEM, "there are more than %d parameters", SPACE_MOST_PARAMS);
  s->names[s->name_count++] = must_keep(&s->memory, name);
  return KW_OK;
}

static const char *keep_value(recorded_rows *s, const json_t *value) {
  text shown = {0};
  format_value(value, &shown);
  const char *kept = must_keep(&s->memory, text_string(&shown));
  text_free(&shown);
  return kept;
}

// A later result for a configuration replaces the earlier. In a Kernel Tuner cache both have one
// key, so they count as one row.
static void add_row(reading *r, const recorded_row *row) {
  recorded_rows *s = r->rows;
  uint64_t key = 0;
  size_t at;
  for (size_t i = 0; i < s->name_count; i++)
    key += row->values[i] ? hash_string(i, row->values[i]) : 0;
  if (index_get(&r->positions, key, &at)) {
    s->rows[at].ms = row->ms;
    r->seen -= r->is_cache;
    return;
  }
  index_put(&r->positions, key, s->count);
  APPEND(s->rows, s->count, *row);
}

static bool names_time(const char *name) {
  static const char *const words[] = {"time", "duration", "latency", "elapsed"};
  for (size_t i = 0; i < COUNT_OF(words) && !strchr(name, '/'); i++) {
    if (find_ignoring_case(name, words[i])) return true;
  }
  return false;
}

static kw_status refuse_objective(const char *objective) {
  return FAIL(KW_SYSTEM,
              "its objective is '%s', and replay looks only for the least time; --by-time goes by "
              "its times instead",
              objective);
}

static bool has_time_unit(const json_t *result, const char *name) {
  json_t *measurement;
  size_t i;
  double unit;
  json_array_foreach(json_object_get(result, "measurements"), i, measurement) {
    if (!strcmp(json_text_at(measurement, "name"), name))
      return !unit_named(json_text_at(measurement, "unit"), &unit);
  }
  return false;
}

static kw_status read_t4_time(const json_t *result, bool by_time, double *ms) {
  const char *objective =
      json_string_value(json_array_get(json_object_get(result, "objectives"), 0));
  if (objective && !names_time(objective) && !has_time_unit(result, objective)) {
    if (!by_time) return refuse_objective(objective);
    objective = NULL;
  }
  json_t *measurement;
  size_t i;
  json_array_foreach(json_object_get(result, "measurements"), i, measurement) {
    if (strcmp(json_text_at(measurement, "name"), objective ? objective : "time") != 0) continue;
    const double amount = json_number_at(measurement, "value");
    double unit = -1;
    if (*json_text_at(measurement, "unit"))
      TRY(unit_named(json_text_at(measurement, "unit"), &unit));
    *ms = amount > 0 && amount < failed_ms ? amount * unit : 0;
    return KW_OK;
  }
  return FAIL(KW_SYSTEM, "a correct result has no measurement called '%s'",
              objective ? objective : "time");
}

static kw_status add_t4_row(reading *r, json_t *result, recorded_row *row) {
  const char *name, *invalidity = json_text_at(result, "invalidity");
  json_t *configuration = json_object_get(result, "configuration"), *value;
  if (!json_is_object(configuration) || !*invalidity)
    return FAIL(KW_SYSTEM, "a result needs a \"configuration\" and an \"invalidity\"");
  if (!strcmp(invalidity, "constraints")) return KW_OK;
  json_object_foreach(configuration, name, value) {
    size_t at;
    TRY(find_name(r->rows, name, &at));
    row->values[at] = keep_value(r->rows, value);
  }
  if (!strcmp(invalidity, "correct")) TRY(read_t4_time(result, r->rows->by_time, &row->ms));
  add_row(r, row);
  return KW_OK;
}

static kw_status add_cache_row(reading *r, const json_t *entry, recorded_row *row) {
  recorded_rows *s = r->rows;
  if (s->name_count == 0) return FAIL(KW_SYSTEM, "\"tune_params_keys\" must come before \"cache\"");
  for (size_t i = 0; i < s->name_count; i++) {
    const json_t *value = json_object_get(entry, s->names[i]);
    if (!value) return FAIL(KW_SYSTEM, "an entry lacks the parameter '%s'", s->names[i]);
    row->values[i] = keep_value(s, value);
  }
  const double ms = json_object_get(entry, "__error__") ? 0 : json_number_at(entry, "time");
  row->ms = ms > 0 && ms < failed_ms ? ms : 0;
  add_row(r, row);
  return KW_OK;
}

static kw_status read_row(json_walk *w, const char *key, void *context) {
  reading *r = context;
  json_t *value;
  recorded_row row = {.number = r->seen++};
  TRY(json_walk_value(w, &value));
  const kw_status status = key ? add_cache_row(r, value, &row) : add_t4_row(r, value, &row);
  json_decref(value);
  return status;
}

static kw_status read_member(json_walk *w, const char *key, void *context) {
  reading *r = context;
  r->is_cache |= !strcmp(key, "cache");
  if (!strcmp(key, "cache")) return json_walk_each(w, '{', read_row, r);
  if (!strcmp(key, "results")) return json_walk_each(w, '[', read_row, r);
  json_t *value;
  TRY(json_walk_value(w, &value));
  const char *unit = strcmp(key, "metadata") ? "" : json_text_at(value, "timeunit");
  kw_status status = *unit ? unit_named(unit, &r->usual_unit) : KW_OK;
  const char *objective =
      strcmp(key, "objective") != 0 || r->rows->by_time ? NULL : json_string_value(value);
  if (objective && strcmp(objective, "time") != 0) status = refuse_objective(objective);
  for (size_t i = 0, at; !status && !strcmp(key, "tune_params_keys") && i < json_array_size(value);
       i++)
    status = find_name(r->rows, keep_value(r->rows, json_array_get(value, i)), &at);
  json_decref(value);
  return status;
}

// An interrupted Kernel Tuner leaves its cache unclosed.
kw_status rows_from_json(recorded_rows *s, text *content) {
  quote_special_numbers(content->data);
  json_walk w = json_walk_of(content);
  reading r = {.rows = s, .usual_unit = 1};
  const kw_status status = json_walk_each(&w, '{', read_member, &r);
  index_free(&r.positions);
  if (status && !(r.is_cache && w.is_cut_short))
    return FAIL(status, "%s:%zu: %s", s->path, json_walk_line(&w), error_text());
  for (recorded_row *row = s->rows; row && row < s->rows + s->count; row++) {
    if (row->ms < 0) row->ms *= -r.usual_unit;
  }
  if (s->count && s->name_count) return KW_OK;
  return FAIL(KW_SYSTEM, "%s has neither T4 \"results\" nor a Kernel Tuner \"cache\"", s->path);
}
