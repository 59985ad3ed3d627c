#include <stdio.h>
#include <string.h>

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

static void add_place(const json_t *place, const char *words, text *out) {
  const char *code = json_text_at(place, "code");
  const int line = (int)json_number_at(place, "line");
  if (place) text_printf(out, "%s:%d: ", json_text_at(place, "file"), line);
  text_printf(out, "%s\n", words);
  if (*code) text_printf(out, "%6d | %s\n", line, code);
}

void findings_print(const json_t *findings) {
  json_t *finding;
  size_t i;
  json_array_foreach(findings, i, finding) {
    const json_t *other = json_object_get(finding, "other"),
                 *config = json_object_get(finding, "config");
    text words = {0}, lines = {0};
    text_printf(&words, "%s: %s", json_text_at(finding, "kind"), json_text_at(finding, "message"));
    add_place(json_object_get(finding, "place"), text_string(&words), &lines);
    if (other) add_place(other, "the other access is here", &lines);
    print_safely(text_string(&lines));
    if (json_object_get(finding, "advice")) print_wrapped("  ", json_text_at(finding, "advice"));
    text_free(&words);
    text_add(&words, json_is_object(config) ? "  Seen with " : "  Seen in the reference");
    if (json_is_object(config)) format_object(config, &words);
    text_printf(&words, "%s%s.\n\n", *json_text_at(finding, "shape") ? " at " : "",
                json_text_at(finding, "shape"));
    print_safely(text_string(&words));
    text_free(&words);
    text_free(&lines);
  }
}
