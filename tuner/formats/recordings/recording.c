#include "tuner/formats/recordings/recording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tuner/formats/number.h"
#include "tuner/formats/recordings/rows.h"
#include "tuner/formats/stream.h"

enum { MOST_BYTES = 1 << 30 };

typedef struct {
  const char *text;
  double number;  // NaN if the text is not one
  size_t row;
} cell;

// Numbers by size, then other texts by their bytes, so the order of the rows does not matter.
static int compare_cells(const void *a, const void *b) {
  const cell *x = a, *y = b;
  if (isnan(x->number) != isnan(y->number)) return isnan(x->number) ? 1 : -1;
  return isnan(x->number) ? strcmp(x->text, y->text)
                          : (x->number > y->number) - (x->number < y->number);
}

static kw_status read_param(recording *r, const recorded_rows *s, size_t index) {
  const size_t most = r->count < SPACE_ABSENT ? r->count : SPACE_ABSENT;
  cell *cells = must_alloc(r->count, sizeof *cells);
  for (size_t row = 0; row < r->count; row++) {
    const char *value = s->rows[row].values[index] ? s->rows[row].values[index] : "";
    number n;
    const bool is_number = number_parse(value, strlen(value), element_type_named("f64"), &n);
    cells[row] = (cell){value, is_number && isfinite(n.value.real) ? n.value.real : NAN, row};
  }
  qsort(cells, r->count, sizeof *cells, compare_cells);
  space_param param = {must_keep(&r->space.memory, s->names[index]), NULL,
                       must_alloc_in(&r->space.memory, most, sizeof(double)), 0};
  size_t i = 0;
  for (; i < r->count; i++) {
    const bool is_new = i == 0 || compare_cells(&cells[i - 1], &cells[i]) != 0;
    if (is_new && param.count == most) break;
    if (is_new) param.numbers[param.count++] = cells[i].number;
    r->points[cells[i].row].at[index] = (uint16_t)(param.count - 1);
  }
  free(cells);
  if (i < r->count)
    return FAIL(KW_SYSTEM, "%s: '%s' has more than %zu values", s->path, param.name, most);
  return space_set_param(&r->space, index, param) ? KW_OK : FAIL_MEMORY();
}

static kw_status add_row(recording *r, const recorded_rows *s, size_t row) {
  const uint64_t hash = point_hash(&r->space, &r->points[row]);
  const recorded_row *given = &s->rows[row];
  size_t twin;
  r->ms[row] = isfinite(given->ms) ? given->ms : 0;
  r->numbers[row] = given->number;
  if (!index_get(&r->rows, hash, &twin)) {
    index_put(&r->rows, hash, row);
    return KW_OK;
  }
  if (given->line) {
    return FAIL(KW_SYSTEM, "%s:%zu: the same configuration as on line %zu", s->path, given->line,
                s->rows[twin].line);
  }
  return FAIL(KW_SYSTEM, "%s: results %zu and %zu have the same configuration", s->path,
              s->rows[twin].number + 1, given->number + 1);
}

static kw_status has_row(void *context, size_t branch, size_t constraint, const point *p,
                         space_verdict *verdict) {
  (void)branch;
  (void)constraint;
  const recording *r = context;
  verdict->holds = index_get(&r->rows, point_hash(&r->space, p), NULL);
  verdict->read_count = r->space.param_count;
  for (size_t i = 0; i < verdict->read_count; i++) verdict->reads[i] = (uint8_t)i;
  return KW_OK;
}

static kw_status convert(recording *r, const recorded_rows *s) {
  const size_t width = s->name_count;
  r->count = s->count;
  if (!space_start_plain(&r->space, width, 1, has_row, r)) return FAIL_MEMORY();
  r->points = must_alloc_in(&r->space.memory, r->count, sizeof *r->points);
  r->ms = must_alloc_in(&r->space.memory, r->count, sizeof *r->ms);
  r->numbers = must_alloc_in(&r->space.memory, r->count, sizeof *r->numbers);
  for (size_t index = 0; index < width; index++) TRY(read_param(r, s, index));
  for (size_t row = 0; row < r->count; row++) TRY(add_row(r, s, row));
  return KW_OK;
}

kw_status recording_read(const char *path, bool by_time, recording *out) {
  text content = {0};
  recorded_rows s = {.path = path, .by_time = by_time};
  *out = (recording){0};
  kw_status status = text_file_read(path, MOST_BYTES, &content);
  const bool is_json = !status && content.data[strspn(content.data, " \t\r\n")] == '{';
  if (!status) status = is_json ? rows_from_json(&s, &content) : rows_from_csv(&s, &content);
  text_free(&content);
  if (!status) status = convert(out, &s);
  free(s.rows);
  arena_free(&s.memory);
  return status;
}

void recording_free(recording *r) {
  index_free(&r->rows);
  space_free(&r->space);
}
