#include "tuner/formats/csv/cells.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

cell_reader cells_of(const char *path, const char *content, size_t length, bool is_whole) {
  return (cell_reader){path, content, content + length, ',', is_whole, .line = 1};
}

static bool is_break(char c) {
  return c == '\n' || c == '\r';
}

static const char *past_blanks(const cell_reader *r, const char *at) {
  while (*at == ' ' || (*at == '\t' && r->separator != '\t')) at++;
  return at;
}

static const char *past_break(const char *at) {
  return at + 1 + (at[0] == '\r' && at[1] == '\n');
}

static bool has_digit_after(const char *at, char mark) {
  const char *end = at + strcspn(at, "\r\n");
  const char *from = memchr(at, mark, (size_t)(end - at));
  return from && from + strcspn(from, "0123456789\r\n") < end;
}

// The length of the word after the '#' at `at`, if it has no small letter and starts with no digit.
static size_t shouted_length(const char *at) {
  const size_t length = *at == '#' ? strcspn(at + 1, " \t\r\n,;\"") : 0;
  return strcspn(at + 1, "abcdefghijklmnopqrstuvwxyz") < length || isdigit((unsigned char)at[1])
             ? 0
             : length;
}

// Nearly all end in a mark or have a slash. The rest mean "not available". LibreOffice also has
// numbered ones, such as Err:502.
bool is_spreadsheet_error(const char *at) {
  static const char *const words[] = {
      "NV", "NB", "YOK", "BRAK", "HIÁNYZIK", "NENÍ_K_DISPOZICI", "NEDOSTUPNÝ", "GETTING_DATA"};
  if (!strncmp(at, "Err:", 4)) return isdigit((unsigned char)at[4]);
  const size_t length = *at == '#' ? shouted_length(at) : 0;
  if (length < 2) return false;
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    if (length == strlen(words[i]) && !strncmp(at + 1, words[i], length)) return true;
  }
  return strspn(at, "#/!?-=*") <= length && (strchr("!?", at[length]) || memchr(at, '/', length));
}

// Any other word in capitals that fills its cell may be an error too, and so may a word that ends
// as errors do, words in a script without capitals, and the "####" of a column that is too narrow.
static bool may_be_error(const cell_reader *r, const char *at) {
  at += *at == '"';
  if (*at != '#') return false;
  const size_t word = strcspn(at + 1, " \t\r\n,;\""), length = shouted_length(at);
  if (word > 1 && at[word + 1] != ' ' && strchr("!?", at[word])) return true;
  if (length > 1 && (unsigned char)at[1] > 0x7f) return true;
  const bool is_word =
      strcspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") <= length || strspn(at, "#") > length;
  return length > 1 && is_word &&
         (at[length + 1] != ' ' ||
          (r->separator == ' ' && strchr("+-.0123456789", at[length + 2])));
}

// A spreadsheet's errors start with '#' too, and stand for values. It puts quotes around a comment
// that holds the separator.
static bool is_comment(const char *at) {
  if (at[0] == '%' || (at[0] == '/' && at[1] == '/')) return at[1] == ' ' || at[1] == at[0];
  const bool is_quoted = *at == '"';
  at += is_quoted;
  if (*at != '#' || (is_quoted && at[1] != ' ' && has_digit_after(at, '"'))) return false;
  return !is_spreadsheet_error(at);
}

static bool is_remark(const char *at) {
  return at[0] == '#' && at[1] == ' ';
}

static kw_status top_up(cell_reader *r) {
  if (r->is_whole || r->end - r->at > LONGEST_CELL) return KW_OK;
  r->ended = !r->source;
  if (r->ended) return KW_OK;
  r->source->at = r->source->end - (r->end - r->at);
  TRY(stream_refill(r->source));
  r->at = r->source->at;
  r->end = r->source->end;
  r->is_whole = r->source->ended;
  r->comment = NULL;
  return KW_OK;
}

// `at` is where a scan from `r->at` has stopped.
static kw_status check_stop(const cell_reader *r, const char *at) {
  if (at - r->at >= LONGEST_CELL) {
    return FAIL(KW_SYSTEM, "%s:%zu: column %zu is longer than %d KiB", r->path, r->line,
                r->column + 1, LONGEST_CELL >> 10);
  }
  if (*at || at == r->end) return KW_OK;
  return FAIL(KW_SYSTEM, "%s:%zu: there is a zero byte, so this is not a text file", r->path,
              r->line);
}

static kw_status find_row(cell_reader *r) {
  for (;;) {
    TRY(top_up(r));
    if (r->ended) return KW_OK;
    const char *at = past_blanks(r, r->at);
    if (is_comment(at)) {
      r->comment = at + strspn(at, "\"#%/");
      if (r->has_labels && *r->comment > ' ' && has_digit_after(at, r->separator)) {
        return FAIL(KW_SYSTEM,
                    "%s:%zu: column 1 is ambiguous: it could start a comment or be a row's label;"
                    " put a space after a comment's mark, or quotes around a label",
                    r->path, r->line);
      }
      if (r->is_among_rows && may_be_error(r, at)) {
        return FAIL(KW_SYSTEM,
                    "%s:%zu: column 1 is ambiguous: it could start a comment or be a spreadsheet's "
                    "error; put a space after a comment's mark",
                    r->path, r->line);
      }
      at += strcspn(at, "\r\n");
    }
    TRY(check_stop(r, at));
    r->ended = !*at;
    if (!is_break(*at)) return KW_OK;
    r->at = past_break(at);
    r->line++;
  }
}

// Where the text in quotes at `at` ends. It is NULL if the quotes do not make up the whole cell.
static const char *closing_quote(const cell_reader *r, const char *at, size_t *breaks) {
  for (at++; *at && at - r->at < LONGEST_CELL && (*at != '"' || at[1] == '"'); at++) {
    *breaks += *at == '\n' || (*at == '\r' && at[1] != '\n');
    at += *at == '"';
  }
  if (*at != '"') return NULL;
  const char *next = past_blanks(r, at + 1);
  const bool ends = !*next || is_break(*next) || *next == r->separator || is_remark(next);
  return ends || (r->separator == ' ' && next > at + 1) ? at : NULL;
}

// Between blanks, a date and its time of day are one cell.
static bool joins_time(const char *start, const char *at) {
  return at - start == 10 && start[4] == '-' && start[7] == '-' && *at == ' ' &&
         isdigit((unsigned char)at[1]) && at[2] && at[3] == ':';
}

static const char *plain_end(const cell_reader *r, const char *start) {
  const char separator = r->separator, stops[] = {separator, ' ', '\t', '\r', '\n', '\0'};
  for (const char *at = start;; at++) {
    at += strcspn(at, stops);
    const bool is_blank = *at == ' ' || *at == '\t';
    if (separator == ' ' && joins_time(start, at)) continue;
    if (!*at || is_break(*at) || *at == separator) return at;
    if (is_blank && (separator == ' ' || is_remark(at + 1))) return at;
  }
}

kw_status cell_next(cell_reader *r, cell *out) {
  TRY(r->column ? top_up(r) : find_row(r));
  if (r->ended) return KW_OK;
  size_t breaks = 0;
  const char *start = past_blanks(r, r->at);
  const char *quote = *start == '"' ? closing_quote(r, start, &breaks) : NULL;
  const char *end = quote ? quote : plain_end(r, start), *next = past_blanks(r, end + !!quote);
  if (is_remark(next)) next += strcspn(next, "\r\n");
  TRY(check_stop(r, next));
  if (quote) start += 1 + strspn(start + 1, " ");
  while (end > start && (end[-1] == ' ' || end[-1] == '\t')) end--;
  const bool ends_row = !*next || is_break(*next);
  *out = (cell){start, (size_t)(end - start), r->line, ++r->column, ends_row, quote != NULL};
  if (quote) r->line += breaks;
  if (ends_row) r->column = 0;
  r->at = next + (!ends_row && r->separator != ' ');
  return KW_OK;
}

kw_status row_next(cell_reader *r, cell_row *row) {
  row->count = row->filled = 0;
  for (cell c = {.ends_row = true}; !c.ends_row || !row->filled;) {
    if (c.ends_row) row->count = 0;
    if (c.ends_row) row->before = *r;
    TRY(cell_next(r, &c));
    if (r->ended) break;
    if (row->count == row->capacity) {
      row->capacity = 2 * row->capacity + 16;
      row->cells = must_have(realloc(row->cells, row->capacity * sizeof c));
    }
    row->cells[row->count++] = c;
    if (cell_is_filled(&c)) row->filled = row->count;
  }
  if (!row->filled) row->count = 0;
  return KW_OK;
}
