#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/strings.h"
#include "tuner/formats/csv/cells.h"
#include "tuner/formats/number.h"
#include "tuner/formats/recordings/rows.h"

static const char *keep(recorded_rows *s, const cell *c) {
  return memcpy(must_alloc_in(&s->memory, c->length + 1, 1), c->start, c->length);
}

static bool names_other_measure(const char *name) {
  static const char *const words[] = {"/s",    "flop",   "throughput", "bandwidth",
                                      "speed", "energy", "power",      "score"};
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    if (find_ignoring_case(name, words[i])) return true;
  }
  return false;
}

static kw_status read_header(recorded_rows *s, const cell_row *header, size_t *times) {
  if (header->filled > SPACE_MOST_PARAMS + 1)
    return FAIL(KW_SYSTEM, "%s has more than %d parameters", s->path, SPACE_MOST_PARAMS);
  *times = header->filled - 1;
  for (size_t i = 0; i < header->filled; i++) {
    const char *name = keep(s, &header->cells[i]);
    if (!strcasecmp(name, "time_ms") || !strcasecmp(name, "time")) *times = i;
  }
  for (size_t i = 0; i < header->filled; i++) {
    if (i != *times) s->names[s->name_count++] = keep(s, &header->cells[i]);
  }
  const char *title = keep(s, &header->cells[*times]);
  if (names_other_measure(title))
    return FAIL(KW_SYSTEM,
                "%s: its last column, '%s', is not a time; call the column of times 'time_ms'",
                s->path, title);
  if (!number_is_valid(header->cells[*times].start, header->cells[*times].length)) return KW_OK;
  return FAIL(KW_SYSTEM, "%s:%zu: expected a header with the columns' names, but found numbers",
              s->path, header->cells->line);
}

static kw_status read_row(recorded_rows *s, const cell_row *row, const cell *title) {
  const size_t line = row->cells->line, width = s->name_count + 1, times = title->column - 1;
  if (row->count < width || row->filled > width) {
    return FAIL(KW_SYSTEM, "%s:%zu: expected %zu fields, as in the header, but found %zu", s->path,
                line, width, row->count);
  }
  const cell *time = &row->cells[times];
  number n = {0};
  const bool is_number = number_parse(time->start, time->length, element_type_named("f64"), &n);
  if (time->length && (!is_number || n.is_date || n.value.real <= 0)) {
    return FAIL(KW_SYSTEM,
                "%s:%zu: '%s' must be a positive number, or empty for a failure, but is '%s'",
                s->path, line, keep(s, title), keep(s, time));
  }
  recorded_row next = {
      .ms = isfinite(n.value.real) ? n.value.real : 0, .number = s->count, .line = line};
  for (size_t i = 0; i < s->name_count; i++)
    next.values[i] = keep(s, &row->cells[i + (i >= times)]);
  APPEND(s->rows, s->count, next);
  return KW_OK;
}

static kw_status read_rows(recorded_rows *s, cell_reader *r, cell_row *row) {
  size_t times;
  do {
    TRY(row_next(r, row));
  } while (row->filled == 1);
  if (row->count == 0) return KW_OK;
  TRY(read_header(s, row, &times));
  const cell title = row->cells[times];
  for (;;) {
    TRY(row_next(r, row));
    if (row->count == 0) return KW_OK;
    TRY(read_row(s, row, &title));
  }
}

kw_status rows_from_csv(recorded_rows *s, const text *content) {
  cell_reader r = cells_of(s->path, text_string(content), content->length, true);
  cell_row row = {0};
  r.separator = cells_separator(&r);
  const kw_status status = read_rows(s, &r, &row);
  free(row.cells);
  if (status || s->count) return status;
  return FAIL(KW_SYSTEM, "%s needs a header of two or more columns, and rows below it", s->path);
}
