#include "tuner/formats/exports/rows.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "base/memory.h"
#include "tuner/formats/json.h"

typedef enum { TEXT, HASH, TIME, OBJECT, FLAG, NUMBER, STATUS } field_kind;

typedef struct {
  const char *name;
  size_t offset;
  field_kind kind;
  bool is_optional;  // older exports lack it, and it is left out where it is empty
} field;

#define FIELD(type, name, kind) \
  { #name, offsetof(type, name), kind, false }
#define OPTIONAL_FIELD(type, name, kind) \
  { #name, offsetof(type, name), kind, true }
#define PROBLEM_FIELD(type, name, kind) \
  { #name, offsetof(type, problem.name), kind, false }
#define COMMON_FIELDS(type)                                                              \
  PROBLEM_FIELD(type, kernel, TEXT), PROBLEM_FIELD(type, shape, TEXT),                   \
      FIELD(type, config, OBJECT), FIELD(type, ms, NUMBER), FIELD(type, spread, NUMBER), \
      FIELD(type, conditions, TEXT), FIELD(type, tuned_at, TIME),                        \
      PROBLEM_FIELD(type, device, TEXT), PROBLEM_FIELD(type, device_id, HASH),           \
      PROBLEM_FIELD(type, driver, TEXT), PROBLEM_FIELD(type, builtin, FLAG),             \
      PROBLEM_FIELD(type, shape_json, OBJECT), FIELD(type, variant, HASH),               \
      FIELD(type, edition, TEXT)

static const field winner_fields[] = {COMMON_FIELDS(db_winner),
                                      FIELD(db_winner, default_ms, NUMBER),
                                      FIELD(db_winner, reference_ms, NUMBER),
                                      FIELD(db_winner, flops, NUMBER),
                                      FIELD(db_winner, bytes, NUMBER),
                                      OPTIONAL_FIELD(db_winner, basis, TEXT),
                                      OPTIONAL_FIELD(db_winner, reach, OBJECT),
                                      {0}};

static const field trial_fields[] = {COMMON_FIELDS(db_trial),
                                     FIELD(db_trial, status, STATUS),
                                     FIELD(db_trial, detail, TEXT),
                                     FIELD(db_trial, basis, TEXT),
                                     FIELD(db_trial, run_limit, NUMBER),
                                     FIELD(db_trial, build_limit, NUMBER),
                                     OPTIONAL_FIELD(db_trial, build_ms, NUMBER),
                                     {0}};

static const field limits_fields[] = {
    FIELD(db_limits, device_id, HASH),   FIELD(db_limits, driver, TEXT),
    FIELD(db_limits, measured_at, TIME), FIELD(db_limits, gbps, NUMBER),
    FIELD(db_limits, gflops, NUMBER),    FIELD(db_limits, gflops_f64, NUMBER),
    FIELD(db_limits, launch_ms, NUMBER), {0}};

static void add_json(const json_t *value, text *out) {
  if (json_is_real(value)) {
    text_add_exact(out, json_real_value(value));
  } else if (json_is_string(value)) {
    text_add_json(out, json_string_value(value));
  } else {
    format_value(value, out);
  }
}

// The same text as the generator writes for a configuration. False unless it is an object of plain
// values.
static bool add_flat_object(json_t *object, text *out) {
  const char *name, *separator = "";
  json_t *value;
  bool flat = json_is_object(object);
  text_add(out, "{");
  json_object_foreach(object, name, value) {
    flat &= json_is_number(value) || json_is_string(value) || json_is_boolean(value);
    text_add(out, separator);
    text_add_json(out, name);
    text_add(out, ":");
    add_json(value, out);
    separator = ",";
  }
  text_add(out, "}");
  return flat;
}

static void add_field(const field *f, const void *member, text *out) {
  if (f->kind == FLAG) {
    text_add(out, *(const bool *)member ? "true" : "false");
  } else if (f->kind == NUMBER) {
    const double number = *(const double *)member;
    const bool is_known = number > 0 && isfinite(number);
    if (is_known) text_add_exact(out, number);
    if (!is_known) text_add(out, "null");
  } else if (f->kind == STATUS) {
    text_add_json(out, trial_status_names[*(const trial_status *)member]);
  } else {
    const char *string = *(const char *const *)member;
    json_t *value = f->kind == OBJECT ? json_parsed(string) : json_text(string);
    if (f->kind == OBJECT) {
      add_flat_object(value, out);
    } else {
      add_json(value, out);
    }
    json_decref(value);
  }
}

static bool is_empty(const field *f, const void *member) {
  if (f->kind == NUMBER) return *(const double *)member == 0;
  const char *string = *(const char *const *)member;
  return !string || !*string;
}

static void add_row(const field *fields, const void *record, text *out) {
  for (const field *f = fields; f->name; f++) {
    if (f->is_optional && is_empty(f, (const char *)record + f->offset)) continue;
    text_add(out, f == fields ? "{\"" : ", \"");
    text_add(out, f->name);
    text_add(out, "\": ");
    add_field(f, (const char *)record + f->offset, out);
  }
  text_add(out, "}");
  must_have(out->failed ? NULL : out->data);
}

void row_of_winner(const db_winner *winner, text *out) {
  add_row(winner_fields, winner, out);
}

void row_of_trial(const db_trial *trial, text *out) {
  add_row(trial_fields, trial, out);
}

void row_of_limits(const db_limits *limits, text *out) {
  add_row(limits_fields, limits, out);
}

// In `pattern`, 9 stands for a digit and f for a hexadecimal one.
static bool has_form(const char *string, const char *pattern) {
  for (; *string && *pattern; string++, pattern++) {
    const char *allowed = *pattern == '9'   ? "0123456789"
                          : *pattern == 'f' ? "0123456789abcdef"
                                            : NULL;
    if (allowed ? !strchr(allowed, *string) : *string != *pattern) return false;
  }
  return *string == *pattern;
}

static bool read_object(json_t *value, arena *memory, const char **member) {
  text flat = {0};
  const bool valid = add_flat_object(value, &flat);
  *member = must_keep(memory, flat.data);
  text_free(&flat);
  return valid;
}

static bool read_status(const char *name, trial_status *member) {
  for (*member = 0; name && *member < TRIAL_STATUS_COUNT; ++*member) {
    if (!strcmp(name, trial_status_names[*member])) return true;
  }
  return false;
}

static bool read_field(field_kind kind, json_t *value, arena *memory, void *member) {
  const char *string = json_string_value(value);
  switch (kind) {
    case FLAG:
      *(bool *)member = json_is_true(value);
      return json_is_boolean(value);
    case NUMBER:
      *(double *)member = json_number_value(value);
      return json_is_null(value) || (json_is_number(value) && json_number_value(value) >= 0);
    case STATUS:
      return read_status(string, member);
    case OBJECT:
      return read_object(value, memory, member);
    default:
      if (!string) return false;
      *(const char **)member = must_keep(memory, string);
      return kind == TEXT ||
             has_form(string, kind == HASH ? "ffffffffffffffff" : "9999-99-99T99:99:99Z");
  }
}

static kw_status read_row(const field *fields, const json_t *row, arena *memory, void *record) {
  static const char *const expected[] = {[TEXT] = "a string",
                                         [HASH] = "16 hexadecimal digits",
                                         [TIME] = "a time such as 2030-01-31T23:59:00Z",
                                         [OBJECT] = "an object of numbers, strings and booleans",
                                         [FLAG] = "true or false",
                                         [NUMBER] = "null or a number that is not negative",
                                         [STATUS] = "a trial's status, such as ok"};
  for (const field *f = fields; f->name; f++) {
    json_t *value = json_object_get(row, f->name);
    if (!value && f->is_optional) continue;
    if (!read_field(f->kind, value, memory, (char *)record + f->offset))
      return FAIL(KW_DATABASE, "\"%s\" %s be %s", f->name, value ? "must" : "is missing, and must",
                  expected[f->kind]);
  }
  return KW_OK;
}

kw_status row_to_winner(const json_t *row, arena *memory, db_winner *out) {
  *out = (db_winner){.basis = ""};
  TRY(read_row(winner_fields, row, memory, out));
  return out->ms > 0 ? KW_OK : FAIL(KW_DATABASE, "a winner's \"ms\" must be above 0");
}

kw_status row_to_trial(const json_t *row, arena *memory, db_trial *out) {
  *out = (db_trial){0};
  return read_row(trial_fields, row, memory, out);
}

kw_status row_to_limits(const json_t *row, arena *memory, db_limits *out) {
  return read_row(limits_fields, row, memory, out);
}
