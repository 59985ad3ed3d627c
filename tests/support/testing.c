#include "tests/support/testing.h"

#include <sqlite3.h>

#include "base/memory.h"
#include "base/os/file.h"
#include "runtime/catalog.h"
#include "tuner/engine/devices.h"

static temp_folder folder;
static arena paths;

static void clean_up(void) {
  temp_folder_close(&folder);
  arena_free(&paths);
}

const char *temporary_path(const char *name) {
  if (!folder.path.length) {
    assert_ok(devices_prepare_drivers(&folder));
    atexit(clean_up);
  }
  return must_keep(&paths, formatted("%s/%s", folder.path.data, name));
}

const char *write_file(const char *name, const char *content) {
  const char *path = temporary_path(name);
  FILE *file = file_open_stream(path, "w");
  if (!file || fputs(content, file) < 0 || fclose(file)) STOP("cannot write %s", path);
  return path;
}

const char *formatted(const char *format, ...) {
  static char buffers[8][8192];
  static size_t next;
  char *buffer = buffers[next++ % COUNT_OF(buffers)];
  va_list args;
  va_start(args, format);
  vsnprintf(buffer, sizeof buffers[0], format, args);
  va_end(args);
  return buffer;
}

uint64_t random_below(uint64_t limit) {
  static uint64_t counter;
  counter++;
  return hash_bytes(0, &counter, sizeof counter) % limit;
}

device_info paper_device(void) {
  return (device_info){.name = "Paper GPU",
                       .is_gpu = true,
                       .has_f64 = true,
                       .units = 10,
                       .vector_bytes = 4,
                       .max_group = 256,
                       .local_bytes = 32 << 10,
                       .local_array_bytes = 32 << 10,
                       .memory_bytes = 3ULL << 30,
                       .max_buffer_bytes = 2ULL << 30};
}

kw_status load_code(gen_template *t, const char *code) {
  const device_info device = paper_device();
  gen_template_close(t);
  *t = (gen_template){0};
  TRY(bundle_open_files(&t->files, "", &(named_text){"t.lua", code}, 1));
  return catalog_load_files(t, &device);
}

const char *template_with(const char *fields) {
  return formatted(
      "return { name = 't', shape = { dim('n') }, source = 'kernel void k(global float *y) {}',"
      " args = function(s) return { output('y', 'f32', { s.n }) } end,"
      " launch = function(_, s) return { { kernel = 'k', args = { 'y' }, items = { s.n } } } "
      "end,\n%s }",
      fields);
}

static int keep_row(void *out, int count, char **values, char **names) {
  (void)names;
  for (int i = 0; i < count; i++)
    text_printf(out, "%s%s", values[i] ? values[i] : "NULL", i + 1 < count ? "|" : ";");
  return 0;
}

const char *query(const char *path, const char *sql) {
  sqlite3 *sqlite;
  text rows = {0};
  assert_ok(sqlite3_open(path, &sqlite) || sqlite3_exec(sqlite, sql, keep_row, &rows, NULL) ||
            sqlite3_close(sqlite));
  const char *result = formatted("%s", text_string(&rows));
  text_free(&rows);
  return result;
}

uint64_t file_hash(const char *path) {
  text content = {0};
  assert_ok(file_read(path, 1 << 24, &content));
  const uint64_t hash = hash_bytes(0, text_string(&content), content.length);
  text_free(&content);
  return hash;
}
