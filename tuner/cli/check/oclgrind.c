// Translates Oclgrind's reports to the user's own source lines. A report is a heading at the start
// of a line, and then indented lines that name the work-items and their source locations.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/memory.h"
#include "base/os/strings.h"
#include "tuner/cli/check/check.h"
#include "tuner/formats/json.h"

typedef struct {
  const char *text;  // the whole report
  const gen_template *template;
  const job_output *simulated;
  const char *kind, *advice;
  text message;
} report;

static const char *after(const char *at, const char *words) {
  const char *found = at ? strstr(at, words) : NULL;
  return found ? found + strlen(words) : NULL;
}

static const char *content_of(const gen_template *t, const char *path) {
  const size_t length = strlen(t->files.folder);
  for (size_t i = 0; i < t->files.count && !strncmp(path, t->files.folder, length); i++) {
    if (!strcmp(path + length, t->files.files[i].name)) return t->files.files[i].content;
  }
  return embedded_find("", path);
}

// The first place from `at` on, or NULL.
static json_t *place_after(const report *r, const char *at) {
  const char *number = after(at, "\tAt line "), *name = after(number, ") of ");
  if (!name) return NULL;
  char *path = must_have(strndup(name, strcspn(name, "\n")));
  if (strlen(path)) path[strlen(path) - 1] = '\0';
  const long line = strtol(number, NULL, 10);
  const char *code = content_of(r->template, path);
  for (long i = 1; code && i < line; i++) code = after(code, "\n");
  if (code) code += strspn(code, " \t");
  char *shown = must_have(strndup(code ? code : "", code ? strcspn(code, "\r\n") : 0));
  json_t *place = json_pack("{so sI so}", "file", json_text(path), "line", (json_int_t)line, "code",
                            json_text(shown));
  free(path);
  free(shown);
  return place;
}

// An address has a buffer's number in its top 16 bits, and an offset that may have wrapped below 0.
static bool add_element(report *r, bool with_length) {
  const char *digits = after(r->text, "global memory address ");
  const uint64_t address = digits ? strtoull(digits, NULL, 16) : 0;
  for (size_t i = 0; digits && i < r->simulated->simulation.count; i++) {
    const simulated_buffer *buffer = &r->simulated->simulation.buffers[i];
    const char *name = buffer->name;
    const int64_t offset = (int64_t)(address - buffer->address), bytes = (int64_t)buffer->bytes,
                  size = (int64_t)buffer->element_bytes;
    if (offset < -(INT64_C(1) << 47) || offset >= INT64_C(1) << 47 || size < 1) continue;
    text_printf(&r->message, "%s[%" PRId64 "]", name, offset / size - (offset % size < 0));
    if (with_length) {
      text_printf(&r->message, ", but %s has %" PRId64 " %s%s", name, bytes / size,
                  size == 1 ? "byte" : "element", bytes == size ? "" : "s");
    }
    return true;
  }
  return false;
}

static void add_memory(report *r, bool with_length) {
  const char *variable = after(after(r->text, "addrspace(3)* @"), ".");
  if (add_element(r, with_length)) return;
  if (variable) {
    text_printf(&r->message, "the local variable '%.*s'", (int)strcspn(variable, " ,\n"), variable);
  } else {
    text_printf(&r->message, "%s%s memory", with_length ? "an address outside its " : "",
                strstr(r->text, "local memory")     ? "local"
                : strstr(r->text, "private memory") ? "private"
                                                    : "global");
  }
}

static void add_item(report *r, const char *at) {
  const char *id = after(at, "Global(");
  size_t length = id ? strcspn(id, ")") : 0;
  while (length > 2 && !strncmp(id + length - 2, ",0", 2)) length -= 2;
  text_printf(&r->message, id ? "work-item %.*s" : "a work-group", (int)length, id);
}

static void explain_access(report *r) {
  const char *size = after(r->text, " of size ");
  r->kind = "out_of_bounds";
  add_item(r, r->text);
  text_printf(&r->message, " %s %ld bytes at ",
              strncmp(r->text, "Invalid read", 12) ? "writes" : "reads",
              size ? strtol(size, NULL, 10) : 0);
  add_memory(r, true);
  r->advice =
      "Compare the index with the array's extents in the template, above all if they are marked"
      " GUESS. The last group has idle work-items unless its size divides the problem's; if the"
      " kernel needs that, say so in a constraint.";
}

static bool is_between_groups(const report *r) {
  const char *first = after(r->text, "Group("), *second = after(first, "Group(");
  return second && strncmp(first, second, strcspn(first, ")") + 1) != 0;
}

static void explain_race(report *r) {
  r->kind = "race";
  add_item(r, r->text);
  text_add(&r->message, " and ");
  add_item(r, after(r->text, "Second entity"));
  text_add(&r->message, strncmp(r->text, "Write-write", 11) ? " read and write " : " both write ");
  add_memory(r, false);
  text_add(&r->message,
           is_between_groups(r) ? " from different work-groups" : " with no barrier between");
  r->advice =
      is_between_groups(r)
          ? "Work-groups run in any order, and a barrier holds only within one. Put what must come"
            " later in a launch of its own, or use atomics."
      : strstr(r->text, "addrspace(3)* @")
          ? "A `local` variable is one for the whole work-group. If each work-item needs its own,"
            " declare it without `local`. If they are meant to share it, let one write it, and put "
            "a"
            " barrier before the others read."
          : "Within a work-group, a write needs a barrier before another work-item reads it, and"
            " another before it is overwritten.";
}

static void explain_uninitialised(report *r) {
  r->kind = "uninitialised";
  add_item(r, r->text);
  if (strstr(r->text, "value written")) {
    text_add(&r->message, " stores a value that was never set in ");
    add_memory(r, false);
  } else {
    text_printf(&r->message, " %s a value that was never set",
                strncmp(r->text, "Controlflow", 11) ? "takes an address from" : "branches on");
  }
  r->advice =
      "Some path sets no value for a variable or element that this line uses. A usual one is an"
      " index that is set only when a later element wins. Local memory, scratch and outputs start"
      " unset too.";
}

static void explain(report *r) {
  const char *heading = r->text;
  const char *count = after(heading, "Only ");
  if (!strncmp(heading, "Invalid read of", 15) || !strncmp(heading, "Invalid write of", 16)) {
    explain_access(r);
  } else if (strstr(heading, " data race at ")) {
    explain_race(r);
  } else if (find_ignoring_case(heading, "uninitialized ")) {
    explain_uninitialised(r);
  } else if (strstr(heading, "divergence detected")) {
    r->kind = "divergent_barrier";
    text_printf(&r->message,
                count ? "only %.*s" : "the work-items of a group reach different barriers",
                count ? (int)strcspn(count, "\n") : 0, count);
    r->advice =
        "Every work-item of a group must reach the same barrier, as often as the others. Let idle"
        " ones skip the work, and not return early or skip the barrier.";
  } else {
    r->kind = strncmp(heading, "Index (", 7) ? "oclgrind" : "out_of_bounds";
    text_add_bytes(&r->message, heading, strcspn(heading, "\n"));
  }
}

static uint64_t hash_place(const json_t *place) {
  const double line = json_number_at(place, "line");
  return place ? hash_bytes(hash_string(0, json_text_at(place, "file")), &line, sizeof line) : 0;
}

// Why a report of an unset value may be mistaken, or NULL. Oclgrind 21.10 wrongly reports parts of
// a 16-vector's upper half, such as `v.hi.lo`, as unset.
static const char *reason_to_distrust(const report *r) {
  if (r->simulated->simulation.has_images) {
    return "Oclgrind reported unset values in a kernel with images. It takes even an image's "
           "height for unset, so these reports do not count.";
  }
  if (r->simulated->simulation.has_vectors_of_16) {
    return "Oclgrind reported unset values in variants with vectors of 16. It misjudges those, so "
           "its"
           " reports count only in narrower variants.";
  }
  if (!r->simulated->simulation.has_padding || !strstr(r->text, "value written")) return NULL;
  return "Oclgrind reported that unset values are stored. It cannot tell those from padding, which"
         " the arguments have, so these reports do not count.";
}

static void add_note_once(json_t *notes, const char *words) {
  json_t *note = json_string(words);
  for (size_t i = 0; i < json_array_size(notes); i++) {
    if (json_equal(note, json_array_get(notes, i))) json_array_remove(notes, i);
  }
  json_array_append_new(notes, note);
}

// An access out of bounds makes Oclgrind report unset values too, so those are dropped after one. A
// race on a local variable is one finding, however many pairs of lines it is reported at.
static void add_finding(report *r, const check_case *c, check_pass *p, bool *has_strayed) {
  explain(r);
  json_t *place = place_after(r, r->text), *other = place_after(r, after(r->text, "Second entity"));
  const bool is_unset = !strcmp(r->kind, "uninitialised");
  const bool is_unreliable = is_unset && reason_to_distrust(r);
  const bool counts = !is_unreliable && !(is_unset && *has_strayed);
  if (is_unreliable && !*has_strayed) add_note_once(p->notes, reason_to_distrust(r));
  *has_strayed |= !strcmp(r->kind, "out_of_bounds") || !strcmp(r->kind, "divergent_barrier");
  const char *variable =
      strcmp(r->kind, "race") ? NULL : strstr(r->message.data, "the local variable");
  const uint64_t where =
      variable ? hash_string(0, variable) : hash_place(place) + hash_place(other);
  json_t *finding =
      json_pack("{ss so so* so* ss*}", "kind", r->kind, "message", json_text(r->message.data),
                "place", place, "other", other, "advice", r->advice);
  if (json_equal(place, other)) json_object_del(finding, "other");
  if (!counts) json_decref(finding);
  if (counts) findings_add(p->findings, finding, hash_string(where, r->kind), c);
  text_free(&r->message);
}

// Oclgrind 21.10 gives the second at a built-in that writes through a pointer, such as `sincos`.
static bool is_own_trouble(const char *words) {
  return !strncmp(words, "OCLGRIND", 8) || strstr(words, "needed to access private memory");
}

void oclgrind_explain(check_pass *p, const char *log, const job_output *simulated,
                      const check_case *c) {
  bool has_strayed = false;
  for (const char *start = log + strspn(log, "\n"), *end; *start; start = end + strspn(end, "\n")) {
    for (end = start; *end && (end[0] != '\n' || end[1] == '\t');) end++;
    char *whole = must_have(strndup(start, (size_t)(end - start)));
    report r = {.text = whole, .template = &p->template, .simulated = simulated};
    if (strstr(whole, "\tKernel:") && !is_own_trouble(whole)) add_finding(&r, c, p, &has_strayed);
    free(whole);
  }
}
