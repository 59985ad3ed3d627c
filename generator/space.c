#include "generator/space.h"

#include <stdlib.h>

#include "base/hash.h"
#include "generator/verdicts.h"

bool space_start_plain(space *s, size_t param_count, size_t constraint_count, space_judge *judge,
                       void *context) {
  *s = (space){.param_count = param_count, .branch_count = 1, .judge = judge, .context = context};
  s->params = arena_alloc(&s->memory, param_count, sizeof *s->params);
  s->branches = arena_alloc(&s->memory, 1, sizeof *s->branches);
  if (!s->branches) return false;
  *s->branches = (space_branch){arena_alloc(&s->memory, param_count, sizeof(space_values)),
                                arena_alloc(&s->memory, constraint_count, sizeof(space_constraint)),
                                constraint_count};
  return !s->memory.failed;
}

bool space_set_param(space *s, size_t index, space_param param) {
  uint16_t *values = arena_alloc(&s->memory, param.count, sizeof *values);
  for (size_t i = 0; values && i < param.count; i++) values[i] = (uint16_t)i;
  s->params[index] = param;
  s->branches->allowed[index] = (space_values){values, param.count};
  return values != NULL;
}

void space_free(space *s) {
  free(s->nodes);
  arena_free(&s->memory);
  *s = (space){0};
}

uint64_t point_hash(const space *s, const point *p) {
  return hash_bytes(0, p->at, s->param_count * sizeof *p->at);
}

size_t space_branch_of(const space *s, const point *p) {
  return s->branch_count > 1 ? p->at[0] : 0;
}

double space_branch_size(const space *s, size_t branch) {
  double size = 1;
  for (size_t i = 0; i < s->param_count; i++) size *= (double)s->branches[branch].allowed[i].count;
  return size;
}

static bool allows(const space_values *allowed, uint16_t value) {
  for (size_t i = 0; i < allowed->count; i++) {
    if (allowed->values[i] == value) return true;
  }
  return false;
}

kw_status space_contains(space *s, const point *p, bool *contained) {
  const size_t branch = space_branch_of(s, p);
  *contained = false;
  for (size_t i = 0; i < s->param_count; i++) {
    if (!allows(&s->branches[branch].allowed[i], p->at[i])) return KW_OK;
  }
  verdict result;
  TRY(verdict_of(s, branch, p, s->param_count, &result));
  *contained = result == VERDICT_HOLDS;
  return KW_OK;
}

void space_config(const space *s, const point *p, text *json) {
  const char *separator = "";
  text_add(json, "{");
  for (size_t i = 0; i < s->param_count; i++) {
    if (p->at[i] == SPACE_ABSENT) continue;
    text_add(json, separator);
    text_add_json(json, s->params[i].name);
    text_printf(json, ":%s", s->params[i].texts[p->at[i]]);
    separator = ",";
  }
  text_add(json, "}");
}
