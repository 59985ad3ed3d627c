#include "tuner/files/csv_table.h"

#include <csv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/files/text_file.h"
#include "tuner/support/system.h"

enum { MOST_BYTES = 256 << 20 };

typedef struct {
  csv_table *table;
  const char *path;
  size_t cell_count, row_start, filled;  // `filled` is one past the row's last cell that has text
  size_t line;
  kw_status status;
} reader;

static void take_cell(void *bytes, size_t size, void *context) {
  reader *r = context;
  char *cell = must_have(arena_alloc(&r->table->memory, size + 1, 1));
  if (size) memcpy(cell, bytes, size);
  APPEND(r->table->cells, r->cell_count, cell);
  if (size) r->filled = r->cell_count - r->row_start;
}

// Empty cells past the header's last are what spreadsheets leave behind.
static void take_row(int ending, void *context) {
  (void)ending;
  reader *r = context;
  csv_table *t = r->table;
  const size_t count = r->cell_count - r->row_start;
  const bool skipped =
      r->filled == 0 || t->cells[r->row_start][0] == '#' || (t->rows == 0 && r->filled == 1);
  if (!skipped && t->rows == 0) t->columns = r->filled;
  if (!skipped && !r->status && (count < t->columns || r->filled > t->columns)) {
    r->status = FAIL(KW_SYSTEM, "%s:%zu: expected %zu fields, as in the header, but found %zu",
                     r->path, r->line, t->columns, count);
  }
  if (!skipped && !r->status) APPEND(t->lines, t->rows, r->line);
  r->cell_count = r->row_start = t->rows * t->columns;
  r->filled = 0;
}

// The mark that most lines have; of marks that tie, a comma is the likeliest to be decimal.
static char find_separator(const char *content) {
  const char marks[] = "\t;,";
  size_t lines[sizeof marks] = {0}, best = 0;
  for (const char *at = content; *at && at < content + 65536; at += strspn(at, "\r\n")) {
    const size_t length = strcspn(at, "\r\n");
    for (size_t i = 0; marks[i]; i++) lines[i] += memchr(at, marks[i], length) != NULL;
    at += length;
  }
  for (size_t i = 1; marks[i]; i++) best = lines[i] > lines[best] ? i : best;
  return marks[best];
}

static int is_blank(unsigned char c) {
  return c == ' ';
}

// The parser is fed a line at a time, so that an error can name its line.
static kw_status parse(const char *path, const char *content, csv_table *t) {
  reader r = {.table = t, .path = path};
  struct csv_parser parser;
  csv_init(&parser, 0);
  t->separator = find_separator(content);
  csv_set_delim(&parser, (unsigned char)t->separator);
  csv_set_space_func(&parser, is_blank);
  while (*content && !r.status) {
    size_t length = strcspn(content, "\r\n");
    length += content[length] == '\r' && content[length + 1] == '\n' ? 2 : content[length] != '\0';
    r.line++;
    if (csv_parse(&parser, content, length, take_cell, take_row, &r) != length)
      r.status = FAIL_MEMORY();
    content += length;
  }
  csv_fini(&parser, take_cell, take_row, &r);
  csv_free(&parser);
  if (!r.status && t->rows < 2)
    return FAIL(KW_SYSTEM, "%s needs a header of two or more columns, and rows below it", path);
  return r.status;
}

kw_status csv_table_read(const char *path, csv_table *out) {
  *out = (csv_table){0};
  text content = {0};
  kw_status status = text_file_read(path, MOST_BYTES, &content);
  if (!status) status = parse(path, content.data, out);
  text_free(&content);
  return status;
}

void csv_table_free(csv_table *t) {
  free((void *)t->cells);
  free(t->lines);
  arena_free(&t->memory);
}

bool csv_table_number(const csv_table *t, const char *cell, double *number) {
  char digits[64], *end;
  if (snprintf(digits, sizeof digits, "%s", cell) >= (int)sizeof digits) return false;
  char *comma = t->separator == ',' ? NULL : strchr(digits, ',');
  if (comma) *comma = '.';
  *number = strtod(digits, &end);
  return end != digits && !*end;
}
