// A constraint is a pure function of the parameters that it reads. So its answers so far form a
// decision tree: a node is the parameter read next, followed by a slot for each of its values (and
// one for "absent"). A slot holds a leaf, the offset of another node, or UNKNOWN.
//
// A constraint on two parameters is thus asked once for each pair, however large the space, and a
// walk can cut off a whole subtree as soon as those two are settled.
#include "generator/verdicts.h"

#include <stdlib.h>
#include <string.h>

enum { UNKNOWN = 0, HOLDS = -1, BROKEN = -2, NEEDS_MORE = -3 };
enum { MOST_SLOTS = 8 << 20, EFFORT_OF_ASKING = 40, EFFORT_OF_FAILING = 2000 };

static size_t slot_of(const space *s, size_t node, const point *p) {
  const uint16_t value = p->at[s->nodes[node]];
  return node + 1 + (value == SPACE_ABSENT ? 0 : (size_t)value + 1);
}

// The offset of a new node, or UNKNOWN if there is no room, which only costs speed.
static int32_t add_node(space *s, uint8_t param) {
  const size_t node = s->node_count ? s->node_count : 1, end = node + 2 + s->params[param].count;
  if (end > s->node_capacity) {
    int32_t *nodes = end > MOST_SLOTS ? NULL : realloc(s->nodes, 2 * end * sizeof *nodes);
    if (!nodes) return UNKNOWN;
    s->nodes = nodes;
    s->node_capacity = 2 * end;
  }
  memset(s->nodes + node, 0, (end - node) * sizeof *s->nodes);
  s->nodes[node] = param;
  s->node_count = end;
  return (int32_t)node;
}

static void remember(space *s, space_constraint *c, const point *p, const space_verdict *v) {
  size_t slot = 0;  // 0 stands for the root
  for (size_t i = 0; i <= v->read_count; i++) {
    int32_t entry = slot ? s->nodes[slot] : c->root;
    if (entry == UNKNOWN) {
      entry = i < v->read_count ? add_node(s, v->reads[i]) : v->holds ? HOLDS : BROKEN;
      *(slot ? &s->nodes[slot] : &c->root) = entry;
    }
    if (entry <= 0) return;
    slot = slot_of(s, (size_t)entry, p);
  }
}

static int32_t look_up(space *s, const space_constraint *c, const point *p, size_t settled) {
  int32_t entry = c->root;
  while (entry > 0) {
    s->effort++;
    if ((size_t)s->nodes[entry] >= settled) return NEEDS_MORE;
    entry = s->nodes[slot_of(s, (size_t)entry, p)];
  }
  return entry;
}

static kw_status ask(space *s, size_t branch, size_t index, const point *p, size_t settled,
                     int32_t *entry) {
  space_verdict v = {0};
  const kw_status status = s->judge(s->context, branch, index, p, &v);
  s->effort += status ? EFFORT_OF_FAILING : EFFORT_OF_ASKING + v.effort;
  if (status) return status;
  // A parameter with one value is settled from the start.
  size_t kept = 0;
  for (size_t i = 0; i < v.read_count; i++) {
    if (s->branches[branch].allowed[v.reads[i]].count > 1) v.reads[kept++] = v.reads[i];
  }
  v.read_count = kept;
  remember(s, &s->branches[branch].constraints[index], p, &v);
  *entry = v.holds ? HOLDS : BROKEN;
  for (size_t i = 0; i < v.read_count; i++) {
    if (v.reads[i] >= settled) *entry = NEEDS_MORE;
  }
  return KW_OK;
}

kw_status verdict_of(space *s, size_t branch, const point *p, size_t settled, verdict *out) {
  *out = VERDICT_HOLDS;
  s->effort++;
  for (size_t i = 0; i < s->branches[branch].constraint_count; i++) {
    space_constraint *c = &s->branches[branch].constraints[i];
    int32_t entry = look_up(s, c, p, settled);
    const kw_status status = entry == UNKNOWN ? ask(s, branch, i, p, settled, &entry) : KW_OK;
    // A constraint may assume that earlier ones hold, so its error counts only once every parameter
    // is settled.
    if (status && settled == s->param_count) return status;
    if (status || entry == NEEDS_MORE) *out = VERDICT_OPEN;
    if (entry == BROKEN) {
      c->rejections++;
      *out = VERDICT_BROKEN;
      break;
    }
  }
  return KW_OK;
}
