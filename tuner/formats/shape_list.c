#include "tuner/formats/shape_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/strings.h"
#include "runtime/record.h"
#include "tuner/formats/stream.h"

// A path may hold spaces, so it ends at ".lua" and a blank. A name ends at the first blank.
static size_t kernel_length(const char *line) {
  const size_t to_tab = strcspn(line, "\t");
  for (const char *end = line; (end = find_ignoring_case(end, ".lua")) && end < line + to_tab;
       end++) {
    if (!end[4] || end[4] == '\t' || (end[4] == ' ' && !strchr(end, '/')))
      return (size_t)(end + 4 - line);
  }
  return strcspn(line, " \t");
}

static void add_line(shape_list *list, char *line, const char *path, size_t number) {
  line += strspn(line, " \t");
  if (!*line || *line == '#') return;
  const size_t length = kernel_length(line);
  const char *shape = must_keep(&list->memory, line + length);
  line[length] = '\0';
  APPEND(list->all, list->count,
         (listed_shape){must_keep(&list->memory, line), shape, path, number});
}

kw_status shape_list_read(shape_list *list, const char *path) {
  text content = {0};
  const kw_status status = text_file_read(path, RECORD_MOST_BYTES, &content);
  size_t number = 1;
  for (char *line = content.data; !status && line && *line; number++) {
    char *end = line + strcspn(line, "\r\n");
    char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    add_line(list, line, path, number);
    line = next;
  }
  text_free(&content);
  return status;
}

void shape_list_free(shape_list *list) {
  free(list->all);
  arena_free(&list->memory);
}
