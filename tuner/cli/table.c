#include "tuner/cli/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

void table_add(table *t, const char *const *row) {
  for (size_t i = 0; t->alignment[i]; i++) {
    text clean = {0};
    text_add_printable(&clean, row[i]);
    for (size_t j = 0; j < clean.length; j++) {
      if (clean.data[j] == '\n' || clean.data[j] == '\t') clean.data[j] = ' ';
    }
    APPEND(t->cells, t->count, must_keep(&t->memory, text_string(&clean)));
    text_free(&clean);
  }
}

static int width_of(const char *cell) {
  int width = 0;
  for (; *cell; cell++) width += (*cell & 0xc0) != 0x80;
  return width;
}

void table_print(table *t, const char *indent) {
  const size_t columns = strlen(t->alignment);
  int *widths = must_alloc(columns, sizeof *widths);
  for (size_t i = 0; i < t->count; i++) {
    if (width_of(t->cells[i]) > widths[i % columns]) widths[i % columns] = width_of(t->cells[i]);
  }
  for (size_t i = 0; i < t->count; i++) {
    const size_t column = i % columns;
    const bool last = column + 1 == columns, right = t->alignment[column] == 'r';
    const int gap = widths[column] - width_of(t->cells[i]);
    const bool has_more = !last && (column + 2 < columns || *t->cells[i + 1]);
    fprintf(t->stream ? t->stream : stdout, "%s%*s%s%*s%s",
            column == 0             ? indent
            : last && !*t->cells[i] ? ""
                                    : "  ",
            right ? gap : 0, "", t->cells[i], right || !has_more ? 0 : gap, "", last ? "\n" : "");
  }
  free(widths);
  free((void *)t->cells);
  arena_free(&t->memory);
  *t = (table){.alignment = t->alignment, .stream = t->stream};
}

void print_safely(const char *string) {
  text safe = {0};
  text_add_printable(&safe, string);
  fputs(text_string(&safe), stdout);
  text_free(&safe);
}

void print_wrapped(const char *indent, const char *prose) {
  enum { WIDTH = 100 };
  text safe = {0};
  text_add_printable(&safe, prose);
  size_t column = 0;
  for (const char *word = text_string(&safe); *word; word += strspn(word, " ")) {
    const size_t length = strcspn(word, " ");
    const bool goes_on = column > 0 && column + 1 + length <= WIDTH;
    printf("%s%s%.*s",
           goes_on  ? " "
           : column ? "\n"
                    : "",
           goes_on ? "" : indent, (int)length, word);
    column = length + (goes_on ? column + 1 : strlen(indent));
    word += length;
  }
  putchar('\n');
  text_free(&safe);
}

void json_print(json_t *value) {
  json_dumpf(must_have(value), stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
  putchar('\n');
  json_decref(value);
}
