// Clang's declarations and statements, as the tree's.
#include "tuner/formats/kernels/tree.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tuner/formats/json.h"
#include "tuner/formats/kernels/reader.h"

static const char tree_head[] = "( tree 1\n";

static void put_variable(reader *r, const json_t *node) {
  text_printf(r->out, "( variable %zu ", id_number(r, json_text_at(node, "id")));
  put_word(r, json_text_at(node, "name"));
  put_storage(r, spelling_of(node, "type"));
  if (*json_text_at(node, "init")) put_expression(r, child(node, 0));
  put(r, ")");
}

// Each letter of `children` says what one is: a statement, an expression, or neither. The last
// goes for all further ones.
static const struct {
  const char *kind, *head, *children;
} rules[] = {
    {"CompoundStmt", "block", "s"}, {"IfStmt", "if", "es"},
    {"ForStmt", "for", "s-ees"},    {"WhileStmt", "while", "es"},
    {"DoStmt", "do", "se"},         {"SwitchStmt", "switch", "es"},
    {"CaseStmt", "case", "es"},     {"DefaultStmt", "default", "s"},
    {"BreakStmt", "break", "-"},    {"ContinueStmt", "continue", "-"},
    {"ReturnStmt", "return", "e"},  {"DeclStmt", "declare", "d"},
    {"NullStmt", "block", "-"},     {"AttributedStmt", "block", "a"},
};

static void put_statement(reader *r, const json_t *node);

// NOLINTNEXTLINE(misc-no-recursion): as deep as READER_MOST_DEPTH
static void put_children(reader *r, const json_t *node, const char *children) {
  for (size_t i = 0; i < child_count(node); i++, children += children[1] != '\0') {
    const json_t *inner = child(node, i);
    if (*children == 's' || (*children == 'a' && i + 1 == child_count(node)))
      put_statement(r, inner);
    if (*children == 'e') put_expression(r, inner);
    if (*children == 'd' && !declare_type(r, inner) && is_kind(inner, "VarDecl"))
      put_variable(r, inner);
  }
}

static const char *words_for(const json_t *node) {
  if (is_kind(node, "GotoStmt")) return "`goto`";
  if (is_kind(node, "LabelStmt")) return "a label";
  return is_kind(node, "GCCAsmStmt") ? "`asm`" : json_text_at(node, "kind");
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as READER_MOST_DEPTH
static void put_statement(reader *r, const json_t *node) {
  const char *kind = json_text_at(node, "kind");
  size_t i = 0;
  while (i < COUNT_OF(rules) && !is_kind(node, rules[i].kind)) i++;
  const bool is_too_deep = ++r->depth > READER_MOST_DEPTH, has_rule = i < COUNT_OF(rules);
  const bool is_range = is_kind(node, "CaseStmt") && child_count(node) > 2;
  const bool is_unknown = is_too_deep || is_range || (!has_rule && !json_object_get(node, "type"));
  put(r, "(");
  if (*kind) {
    put(r, is_unknown ? "unknown" : has_rule ? rules[i].head : "expression");
    put_place(r, node);
    if (is_unknown)
      put_word(r, is_too_deep ? "statements that are nested over 400 deep" : words_for(node));
    if (!is_unknown && has_rule) put_children(r, node, rules[i].children);
    if (!is_unknown && !has_rule) put_expression(r, node);
  }
  put(r, ")\n");
  r->depth--;
}

// Takes the next line of `groups`. A size that it does not have is 0.
static void take_group(reader *r, long sides[3]) {
  const char *line = r->groups, *end = line + strcspn(line, "\n"), *at = end;
  r->groups = end + (*end != '\0');
  for (int i = 2; i >= 0; i--) {
    while (at > line && at[-1] != ' ') at--;
    sides[i] = at > line ? strtol(at--, NULL, 10) : 0;
  }
}

// A function's type is spelt as its result's, and then the parameters in brackets. The attribute of
// a vector result comes last.
static void put_result(reader *r, const json_t *node) {
  const char *spelling = spelling_of(node, "type"), *open = strchr(spelling, '(');
  const char *close = open;
  for (int depth = 0; close && *close && (depth += (*close == '(') - (*close == ')')) > 0;) close++;
  text result = {0};
  if (open) text_printf(&result, "%.*s%s", (int)(open - spelling), spelling, close);
  put_type(r, text_string(&result));
  text_free(&result);
}

static void put_function(reader *r, const json_t *node) {
  const json_t *body = NULL;
  bool is_kernel = false, has_group = false, is_overloaded = false;
  long sides[3] = {0};
  for (size_t i = 0; i < child_count(node); i++) {
    if (is_kind(child(node, i), "CompoundStmt")) body = child(node, i);
    if (is_kind(child(node, i), "ReqdWorkGroupSizeAttr")) take_group(r, sides);
    has_group |= is_kind(child(node, i), "ReqdWorkGroupSizeAttr");
    is_kernel |=
        is_kind(child(node, i), "OpenCLKernelAttr") || is_kind(child(node, i), "DeviceKernelAttr");
    is_overloaded |= is_kind(child(node, i), "OverloadableAttr");
  }
  if (!body) return;
  put(r, is_kernel ? "( kernel" : "( function");
  put_word(r, json_text_at(node, "name"));
  put_place(r, node);
  put_result(r, node);
  put(r, "(");
  for (size_t i = 0; i < child_count(node); i++) {
    if (is_kind(child(node, i), "ParmVarDecl")) put_variable(r, child(node, i));
  }
  put(r, is_overloaded ? ") ( unknown" : ")\n");
  if (is_overloaded) put_place(r, node);
  if (is_overloaded) put(r, "an%20overloaded%20function )");
  if (!is_overloaded) put_statement(r, body);
  if (has_group) text_printf(r->out, "( %ld %ld %ld ) ", sides[0], sides[1], sides[2]);
  put(r, ")\n");
}

void tree_refuse(const char *reason, text *tree) {
  reader r = {.out = tree};
  text_printf(tree, "%s( refusal ", tree_head);
  put_word(&r, reason);
  put(&r, ") )\n");
}

void tree_from_json(const char *json, size_t length, const char *source, const char *groups,
                    text *tree) {
  json_t *root = json_loadb(json, length, 0, NULL);
  if (!root) {
    tree_refuse("it is nested too deeply for Clang's tree of it to be read", tree);
    return;
  }
  text items = {0};
  reader r = {source,
              strlen(source),
              groups,
              &items,
              .typedefs = must_have(json_object()),
              .records = must_have(json_object()),
              .constants = must_have(json_object())};
  for (size_t i = 0; i < child_count(root); i++) {
    const json_t *item = child(root, i);
    if (is_kind(item, "FunctionDecl")) put_function(&r, item);
    if (!declare_type(&r, item) && is_kind(item, "VarDecl")) put_variable(&r, item);
  }
  text_printf(tree, "%s%s%s)\n", tree_head, text_string(&r.structs), text_string(&items));
  json_t *const all[] = {r.typedefs, r.records, r.constants, root};
  for (size_t i = 0; i < COUNT_OF(all); i++) json_decref(all[i]);
  text_free(&items);
  text_free(&r.structs);
  index_free(&r.ids);
}
