// The report as one table of CSV.
#include <string.h>

#include "tuner/cli/report/report.h"
#include "tuner/formats/json.h"

#define PROBLEM "device device_id driver kernel shape "

// `lists` is a path of nested JSON lists, and each object in the last one makes a row. A column's
// value comes from the innermost object on that path that has a field of its name.
static const struct table {
  const char *lists[3], *columns;
} tables[] = {
    {{"winners"},
     PROBLEM "config variant conditions ms spread default_ms reference_ms gflops gbps bound share "
             "trials failed stale tuned_at"},
    {{"winners", "top"}, PROBLEM "conditions config variant ms spread is_winner"},
    {{"winners", "failures"}, PROBLEM "status count config detail conditions"},
    {{"winners", "parameters", "values"},
     PROBLEM "name share value cost best_ms typical_ms trials conditions"},
    {{"pairs"}, "kernel shape first_ms second_ms speedup first_config second_config conditions"},
};
static const char *const table_names[] = {"winners", "top", "failures", "parameters", NULL};

// A spreadsheet would take a text that starts with one of these for a formula.
static void print_text(const char *string) {
  text safe = {0};
  text_add_printable(&safe, string);
  const char *at = text_string(&safe);
  const bool is_risky = *at && strchr("=+-@\t", at[strspn(at, " \n")]);
  const bool needs_quotes = is_risky || strpbrk(at, ",;\"\n\t");
  printf("%s%s", needs_quotes ? "\"" : "", is_risky ? "'" : "");
  for (; *at; at++) printf(*at == '"' ? "\"%c" : "%c", *at);
  fputs(needs_quotes ? "\"" : "", stdout);
  text_free(&safe);
}

static void print_cell(const json_t *value) {
  text shown = {0};
  if (value && !json_is_null(value)) format_value(value, &shown);
  if (json_is_number(value)) {
    fputs(text_string(&shown), stdout);
  } else {
    print_text(text_string(&shown));
  }
  text_free(&shown);
}

// `path` ends with the row's object. With a `depth` of 0, this prints the header.
static void print_row(const char *columns, const json_t *const *path, size_t depth) {
  for (const char *at = columns; *at; at += *at == ' ') {
    char name[32];
    at += snprintf(name, sizeof name, "%.*s", (int)strcspn(at, " "), at);
    const json_t *value = NULL;
    for (size_t i = depth; i-- > 0 && !value;) value = json_object_get(path[i], name);
    if (depth == 0) fputs(name, stdout);
    if (depth) print_cell(value ? value : json_object_get(json_object_get(path[0], "limit"), name));
    putchar(*at ? ',' : '\n');
  }
}

// NOLINTNEXTLINE(misc-no-recursion): a path has three lists at most.
static void print_rows(const struct table *t, const json_t *list, const json_t **path,
                       size_t depth) {
  for (size_t i = 0; (path[depth] = json_array_get(list, i)); i++) {
    if (depth + 1 < COUNT_OF(t->lists) && t->lists[depth + 1]) {
      print_rows(t, json_object_get(path[depth], t->lists[depth + 1]), path, depth + 1);
    } else {
      print_row(t->columns, path, depth + 1);
    }
  }
}

kw_status report_as_csv(report *r) {
  const json_t *comparison = json_object_get(r->json, "comparison"), *path[3];
  size_t which = json_is_object(comparison) ? COUNT_OF(tables) - 1 : 0;
  TRY(option_choice(r->given, "--rows", table_names, &which));
  const struct table *t = &tables[which];
  print_row(t->columns, path, 0);
  print_rows(t, json_object_get(which + 1 < COUNT_OF(tables) ? r->json : comparison, t->lists[0]),
             path, 0);
  if (t->lists[1]) print_rows(t, json_object_get(r->json, "unsolved"), path, 0);
  return KW_OK;
}
