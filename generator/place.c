#include "generator/place.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

// Where the value of `name` starts in `shape`, or NULL.
static const char *value_in(const char *shape, const char *name) {
  const size_t length = strlen(name);
  for (const char *at = shape; at; at = strchr(at, ',')) {
    at += *at == ',';
    if (!strncmp(at, name, length) && at[length] == '=') return at + length + 1;
  }
  return NULL;
}

gen_place gen_place_of(const gen_template *t, const char *shape, arena *memory) {
  gen_place place = {.sizes = arena_alloc(memory, t->key_count, sizeof(double))};
  size_t unread = 0;
  for (const char *at = shape; *at; at++) unread += *at == '=';
  for (const gen_key *key = t->keys; place.sizes && key < t->keys + t->key_count; key++) {
    const char *given = value_in(shape, key->name), *value = given ? given : key->standard;
    if (!value) return (gen_place){0};
    unread -= given != NULL;
    if (key->kind == GEN_KEY_CHOICE) {
      place.choices = hash_bytes(place.choices, value, strcspn(value, ","));
    } else if (key->kind == GEN_KEY_SIZE) {
      place.sizes[place.count++] = log2(fmax((double)strtoull(value, NULL, 10), 0.5));
    }
  }
  return unread ? (gen_place){0} : place;
}

double gen_distance(const gen_place *a, const gen_place *b) {
  if (!a->sizes || !b->sizes || a->choices != b->choices) return INFINITY;
  double sum = 0;
  for (size_t i = 0; i < a->count; i++) {
    const double gap = a->sizes[i] - b->sizes[i];
    sum += gap * gap;
  }
  return sqrt(sum);
}
