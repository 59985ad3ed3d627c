#include <string.h>

#include "base/memory.h"
#include "tuner/cli/check/check.h"
#include "tuner/cli/table.h"
#include "tuner/formats/json.h"

enum { MOST_FINDINGS = 50 };

void findings_add(json_t *findings, json_t *finding, uint64_t cause, const check_case *c) {
  const hash_name id = hash_to_name(cause);
  bool is_new = json_array_size(findings) < MOST_FINDINGS;
  for (size_t i = 0; i < json_array_size(findings); i++)
    is_new &= strcmp(json_text_at(json_array_get(findings, i), "id"), id.hex) != 0;
  if (is_new) {
    json_object_set_new(finding, "id", json_string(id.hex));
    json_object_set_new(finding, "shape", json_text(c ? c->shape : NULL));
    json_object_set_new(finding, "config", json_parsed(c ? c->config : NULL));
    json_array_append(findings, finding);
  }
  json_decref(finding);
}

static void print_to(FILE *to, const char *words) {
  text safe = {0};
  text_add_printable(&safe, words);
  fputs(text_string(&safe), to);
  text_free(&safe);
}

static void print_at(FILE *to, const json_t *place, const char *words) {
  const char *code = json_text_at(place, "code");
  const int line = (int)json_number_at(place, "line");
  if (place) print_to(to, must_format("%s:%d: ", json_text_at(place, "file"), line));
  print_to(to, must_format("%s\n", words));
  if (*code) print_to(to, must_format("%6d | %s\n", line, code));
}

void findings_print(const json_t *findings, FILE *to) {
  json_t *finding;
  size_t i;
  json_array_foreach(findings, i, finding) {
    const json_t *other = json_object_get(finding, "other"),
                 *config = json_object_get(finding, "config");
    const char *shape = json_text_at(finding, "shape");
    print_at(
        to, json_object_get(finding, "place"),
        must_format("%s: %s", json_text_at(finding, "kind"), json_text_at(finding, "message")));
    if (other) print_at(to, other, "the other access is here");
    if (to == stdout && json_object_get(finding, "advice"))
      print_wrapped("  ", json_text_at(finding, "advice"));
    const char *seen =
        json_is_object(config) ? must_format("with %s", format_object(config)) : "in the reference";
    print_to(to, must_format("  Seen %s%s%s.\n\n", seen, *shape ? " at " : "", shape));
  }
}
