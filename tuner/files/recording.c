#include "tuner/files/recording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/files/csv_table.h"
#include "tuner/search/search.h"
#include "tuner/support/system.h"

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

static void *allocate(recording *r, size_t count, size_t size) {
  return must_have(arena_alloc(&r->space.memory, count, size));
}

static kw_status read_param(recording *r, const csv_table *t, size_t column, const char *path) {
  const size_t index = r->space.param_count++,
               most = r->count < SPACE_ABSENT ? r->count : SPACE_ABSENT;
  cell *cells = must_alloc(r->count, sizeof *cells);
  for (size_t row = 0; row < r->count; row++) {
    cells[row] = (cell){t->cells[(row + 1) * t->columns + column], 0, row};
    if (!csv_table_number(t, cells[row].text, &cells[row].number)) cells[row].number = NAN;
  }
  qsort(cells, r->count, sizeof *cells, compare_cells);
  space_param *param = &r->space.params[index];
  space_values *allowed = &r->space.branches->allowed[index];
  *param = (space_param){must_keep(&r->space.memory, t->cells[column]), NULL,
                         allocate(r, most, sizeof(double)), 0};
  allowed->values = allocate(r, most, sizeof *allowed->values);
  size_t i = 0;
  for (; i < r->count; i++) {
    const bool is_new = i == 0 || compare_cells(&cells[i - 1], &cells[i]) != 0;
    if (is_new && param->count == most) break;
    if (is_new) allowed->values[allowed->count++] = (uint16_t)param->count;
    if (is_new) param->numbers[param->count++] = cells[i].number;
    r->points[cells[i].row].at[index] = (uint16_t)(param->count - 1);
  }
  free(cells);
  return i == r->count
             ? KW_OK
             : FAIL(KW_SYSTEM, "%s: '%s' has more than %zu values", path, param->name, most);
}

static kw_status read_time(recording *r, const csv_table *t, size_t row, size_t column,
                           const char *path) {
  const char *time = t->cells[(row + 1) * t->columns + column];
  const uint64_t hash = point_hash(&r->space, &r->points[row]);
  size_t twin;
  if (*time && (!csv_table_number(t, time, &r->ms[row]) || r->ms[row] <= 0)) {
    return FAIL(KW_SYSTEM,
                "%s:%zu: '%s' must be a positive number, or empty for a failure, but is '%s'", path,
                t->lines[row + 1], t->cells[column], time);
  }
  if (!isfinite(r->ms[row])) r->ms[row] = 0;
  if (index_get(&r->rows, hash, &twin)) {
    return FAIL(KW_SYSTEM, "%s:%zu: the same configuration as on line %zu", path, t->lines[row + 1],
                t->lines[twin + 1]);
  }
  index_put(&r->rows, hash, row);
  return KW_OK;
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

static kw_status find_times(const csv_table *t, const char *path, size_t *column) {
  double number;
  *column = t->columns - 1;
  for (size_t i = 0; i < t->columns; i++) {
    if (!strcasecmp(t->cells[i], "time_ms") || !strcasecmp(t->cells[i], "time")) *column = i;
  }
  if (t->columns > SPACE_MOST_PARAMS + 1)
    return FAIL(KW_SYSTEM, "%s has more than %d parameters", path, SPACE_MOST_PARAMS);
  if (!csv_table_number(t, t->cells[*column], &number)) return KW_OK;
  return FAIL(KW_SYSTEM, "%s:%zu: expected a header with the columns' names, but found numbers",
              path, t->lines[0]);
}

static kw_status convert(recording *r, const csv_table *t, const char *path) {
  size_t times;
  TRY(find_times(t, path, &times));
  r->count = t->rows - 1;
  r->space = (space){.branch_count = 1, .judge = has_row, .context = r};
  r->points = allocate(r, r->count, sizeof *r->points);
  r->ms = allocate(r, r->count, sizeof *r->ms);
  r->space.params = allocate(r, t->columns, sizeof(space_param));
  r->space.branches = allocate(r, 1, sizeof(space_branch));
  *r->space.branches = (space_branch){allocate(r, t->columns, sizeof(space_values)),
                                      allocate(r, 1, sizeof(space_constraint)), 1};
  for (size_t column = 0; column < t->columns; column++) {
    if (column != times) TRY(read_param(r, t, column, path));
  }
  for (size_t row = 0; row < r->count; row++) TRY(read_time(r, t, row, times, path));
  return KW_OK;
}

kw_status recording_read(const char *path, recording *out) {
  csv_table table;
  *out = (recording){0};
  kw_status status = csv_table_read(path, &table);
  if (!status) status = convert(out, &table, path);
  csv_table_free(&table);
  return status;
}

void recording_free(recording *r) {
  index_free(&r->rows);
  space_free(&r->space);
}
