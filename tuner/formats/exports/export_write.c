#include <stdlib.h>
#include <string.h>

#include "base/hex.h"
#include "tuner/formats/exports/export.h"
#include "tuner/formats/exports/rows.h"

typedef struct {
  FILE *stream;
  bool is_first;  // of the list being written
} writer;

static void begin_list(writer *w, const char *name) {
  fprintf(w->stream, ",\n\"%s\": [", name);
  w->is_first = true;
}

// Frees the row.
static void put_row(writer *w, text *row) {
  fputs(w->is_first ? "\n" : ",\n", w->stream);
  fputs(text_string(row), w->stream);
  w->is_first = false;
  text_free(row);
}

// A file is a list of its lines, so that an edit shows in a diff. One that is not UTF-8 is in hex.
static void add_file(const named_text *file, text *out) {
  text_add(out, " {\"name\": ");
  text_add_json(out, file->name);
  json_t *valid = json_string(file->content);
  if (!valid) {
    char *digits = hex_encode(file->content, strlen(file->content));
    text_printf(out, ", \"hex\": \"%s\"}", digits);
    free(digits);
    return;
  }
  json_decref(valid);
  text_add(out, ", \"lines\": [");
  for (const char *line = file->content, *end;; line = end + 1) {
    end = strchr(line, '\n');
    json_t *string = json_stringn(line, end ? (size_t)(end - line) : strlen(line));
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    text_printf(out, "\n  %s%s", quoted, end ? "," : "]}");
    free(quoted);
    json_decref(string);
    if (!end) break;
  }
}

static kw_status write_templates(writer *w, db *d, const db_filter *filter, arena *memory) {
  const char **names;
  size_t count;
  TRY(db_template_names(d, memory, &names, &count));
  for (size_t i = 0; i < count; i++) {
    if (filter->kernel && strcmp(filter->kernel, names[i]) != 0) continue;
    db_template t;
    const kw_status status = db_find_template(d, names[i], memory, &t);
    if (status == KW_TEMPLATE && filter->damaged) {
      ++*filter->damaged;
      continue;
    }
    TRY(status);
    text row = {0};
    text_add(&row, "{\"name\": ");
    text_add_json(&row, t.name);
    text_add(&row, ", \"stored_at\": ");
    text_add_json(&row, t.stored_at);
    for (size_t j = 0; j < t.count; j++) {
      text_add(&row, j ? ",\n" : ", \"files\": [\n");
      add_file(&t.files[j], &row);
    }
    text_add(&row, "]}");
    put_row(w, &row);
  }
  return KW_OK;
}

int winners_in_order(const void *a, const void *b) {
  return db_problem_order(&((const db_winner *)a)->problem, &((const db_winner *)b)->problem);
}

static kw_status write_winners(writer *w, db *d, const db_filter *filter, arena *memory) {
  db_winner *winners;
  size_t count;
  TRY(db_winners(d, filter, memory, &winners, &count));
  if (count) qsort(winners, count, sizeof *winners, winners_in_order);
  for (size_t i = 0; i < count; i++) {
    text row = {0};
    row_of_winner(&winners[i], &row);
    put_row(w, &row);
  }
  return KW_OK;
}

static kw_status write_trial(void *context, const db_trial *trial) {
  text row = {0};
  row_of_trial(trial, &row);
  put_row(context, &row);
  return KW_OK;
}

static kw_status write_limits(writer *w, db *d, const db_filter *filter, arena *memory) {
  db_limits *all;
  size_t count;
  TRY(db_all_limits(d, filter, memory, &all, &count));
  if (count) begin_list(w, "limits");
  for (size_t i = 0; i < count; i++) {
    text row = {0};
    row_of_limits(&all[i], &row);
    put_row(w, &row);
  }
  if (count) fputs("\n]", w->stream);
  return KW_OK;
}

static kw_status write_lists(writer *w, db *d, const db_filter *filter, bool with_trials,
                             arena *memory) {
  TRY(write_limits(w, d, filter, memory));
  begin_list(w, "templates");
  TRY(write_templates(w, d, filter, memory));
  fputs("\n]", w->stream);
  begin_list(w, "winners");
  TRY(write_winners(w, d, filter, memory));
  fputs("\n]", w->stream);
  begin_list(w, "trials");
  if (with_trials) TRY(db_each_trial(d, filter, write_trial, w));
  fputs("\n]}\n", w->stream);
  return KW_OK;
}

kw_status export_write(db *d, const db_filter *filter, bool with_trials, FILE *stream) {
  arena memory = {0};
  fprintf(stream, "{\"format\": \"%s\", \"version\": %d", EXPORT_FORMAT, EXPORT_VERSION);
  const kw_status status =
      write_lists(&(writer){.stream = stream}, d, filter, with_trials, &memory);
  arena_free(&memory);
  return status;
}
