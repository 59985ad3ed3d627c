#include "runtime/record.h"

#include <string.h>

#include "base/hash.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "runtime/catalog.h"

// A last line that lacks its line feed is noted too, but is read again next time.
static kw_status note_lines(record_file *f, const text *added) {
  // Appending to a database, say, would damage it.
  if (strlen(text_string(added)) != added->length)
    return FAIL(KW_SYSTEM, "%s is not a text file, and is left as it is", f->path.data);
  for (const char *line = text_string(added); *line;) {
    const size_t length = strcspn(line, "\n"), step = length + (line[length] == '\n');
    if (!index_try_put(&f->lines, hash_bytes(0, line, length), 0)) return FAIL_MEMORY();
    if (step > length) f->read_bytes += step;
    line += step;
  }
  return KW_OK;
}

static kw_status catch_up(record_file *f, bool *has_open_line) {
  const file_facts facts = file_inspect(f->path.data);
  if (facts.identity != f->identity || (size_t)facts.size < f->read_bytes) {
    index_free(&f->lines);
    f->read_bytes = 0;
    f->identity = facts.identity;
  }
  if (facts.kind != FILE_REGULAR || (size_t)facts.size == f->read_bytes) return KW_OK;
  text added = {0};
  kw_status status = file_read_from(f->path.data, f->read_bytes, RECORD_MOST_BYTES, &added);
  if (!status) status = note_lines(f, &added);
  *has_open_line = added.length && added.data[added.length - 1] != '\n';
  text_free(&added);
  return status;
}

// `line` starts with a line feed, which is written only if the file's last line lacks one.
static kw_status append_if_new(record_file *f, const text *line) {
  bool has_open_line = false;
  TRY(catch_up(f, &has_open_line));
  if (index_get(&f->lines, hash_bytes(0, line->data + 1, line->length - 2), NULL)) return KW_OK;
  const size_t skip = !has_open_line;
  return file_append(f->path.data, line->data + skip, line->length - skip);
}

kw_status record_add(record_file *f, const char *kernel, const char *shape) {
  text line = {0};
  text_add(&line, "\n");
  if (catalog_is_path(kernel)) {
    path_add_absolute(kernel, &line);
  } else {
    text_add(&line, kernel);
  }
  text_printf(&line, "\t%s\n", shape);
  const kw_status status = line.failed ? FAIL_MEMORY() : append_if_new(f, &line);
  text_free(&line);
  return status;
}

void record_close(record_file *f) {
  text_free(&f->path);
  index_free(&f->lines);
}
