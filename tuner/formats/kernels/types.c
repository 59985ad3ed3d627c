// Types, which Clang's JSON gives only as C spells them, such as "const __global real *restrict".
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tuner/formats/json.h"
#include "tuner/formats/kernels/reader.h"

enum { MOST_TYPEDEFS = 32, LONGEST_SPELLING = 1000, MOST_ELEMENTS = 1 << 24 };

typedef struct {
  const char *space, *qualifier, *access;
} qualifiers;

const char *spelling_of(const json_t *node, const char *field) {
  const json_t *type = json_object_get(node, field);
  const char *plain = json_text_at(type, "desugaredQualType");
  return *plain ? plain : json_text_at(type, "qualType");
}

static bool is_name_character(char c) {
  return isalnum((unsigned char)c) || c == '_' || (unsigned char)c > 127;
}

static const char *word_among(const char *at, size_t length, const char *const *words) {
  while (*words && (strlen(*words) != length || strncmp(*words, at, length) != 0)) words++;
  return *words;
}

// Takes the qualifiers out of a piece of a spelling, and appends its other words to `name`.
static void read_words(const char *at, const char *end, qualifiers *q, text *name, long *lanes) {
  static const char *const spaces[] = {"__global", "__local", "__constant", "__private", NULL};
  static const char *const accesses[] = {"__read_only", "__write_only", "__read_write", NULL};
  static const char *const ignored[] = {"restrict", "__restrict",    "__generic",
                                        "signed",   "__attribute__", NULL};
  for (size_t length = 0; at < end; at += length ? length : 1) {
    for (length = 0; at + length < end && is_name_character(at[length]);) length++;
    const char *space = word_among(at, length, spaces), *access = word_among(at, length, accesses);
    const char *qualifier =
        word_among(at, length, (const char *const[]){"const", "volatile", NULL});
    if (space) q->space = space + 2;
    if (access) q->access = access + 2;
    if (qualifier && strcmp(q->qualifier, "volatile") != 0) q->qualifier = qualifier;
    if (word_among(at, length, (const char *const[]){"ext_vector_type", NULL})) {
      *lanes = at[length] ? strtol(at + length + 1, NULL, 10) : 0;
      length = strcspn(at, ")");
    } else if (length && !space && !access && !qualifier && !word_among(at, length, ignored)) {
      text_printf(name, "%s%.*s", name->length ? " " : "", (int)length, at);
    }
  }
}

static const char *number_named(const char *name) {
  static const char *const names[][2] = {{"char", "char"},        {"unsigned char", "uchar"},
                                         {"short", "short"},      {"unsigned short", "ushort"},
                                         {"int", "int"},          {"unsigned int", "uint"},
                                         {"long", "long"},        {"unsigned long", "ulong"},
                                         {"float", "float"},      {"double", "double"},
                                         {"half", "half"},        {"bool", "bool"},
                                         {"_Bool", "bool"},       {"void", "void"},
                                         {"sampler_t", "sampler"}};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (!strcmp(names[i][0], name)) return names[i][1];
  }
  return strncmp(name, "enum ", strlen("enum ")) ? NULL : "int";
}

// NOLINTBEGIN(misc-no-recursion): as deep as MOST_TYPEDEFS
static void put_qualified(reader *r, const char *spelling, qualifiers *q, int typedefs);

static void put_named(reader *r, const char *name, long lanes, qualifiers *q, int typedefs) {
  const char *number = number_named(name), *meaning = json_text_at(r->typedefs, name);
  const json_t *record = json_object_get(r->records, name);
  const bool is_vector = lanes == 2 || lanes == 3 || lanes == 4 || lanes == 8 || lanes == 16;
  if (number && (is_vector || !lanes)) {
    text_printf(r->out, is_vector ? "%s%ld " : "%s ", number, lanes);
  } else if (!strncmp(name, "image", strlen("image")) && q->access) {
    put(r, "( image");
    put_word(r, name);
    text_printf(r->out, "%s ) ", q->access);
  } else if (json_is_integer(record)) {
    text_printf(r->out, "( struct %lld ) ", (long long)json_integer_value(record));
  } else if (*meaning && !record && typedefs < MOST_TYPEDEFS) {
    text whole = {0};
    text_printf(&whole, lanes ? "%s ext_vector_type(%ld)" : "%s", meaning, lanes);
    put_qualified(r, text_string(&whole), q, typedefs + 1);
    text_free(&whole);
  } else {
    put_unknown(r, name);
  }
}

// What it points to is spelt by what is left without the star, as in "float (*)[8]".
static void put_pointer(reader *r, const char *spelling, const char *star, qualifiers *q,
                        int typedefs) {
  const bool is_bracketed = star > spelling && star[-1] == '(';
  const char *end = star + strcspn(star, is_bracketed ? ")" : "");
  text rest = {0}, target = {0}, unused = {0}, *out = r->out;
  qualifiers own = {"private", "none", NULL};
  read_words(star, end, q, &unused, &(long){0});
  text_printf(&rest, "%.*s%s", (int)(star - spelling) - is_bracketed, spelling,
              *end ? end + 1 : "");
  r->out = &target;
  put_qualified(r, text_string(&rest), &own, typedefs + 1);
  r->out = out;
  text_printf(out, "( pointer %s %s %s) ", own.space, own.qualifier, text_string(&target));
  text_free(&rest);
  text_free(&target);
  text_free(&unused);
}

static void put_array(reader *r, const char *spelling, const char *open, qualifiers *q,
                      int typedefs) {
  char *close;
  const long count = strtol(open + 1, &close, 10);
  text rest = {0};
  if (*close == ']' && count > 0 && count <= MOST_ELEMENTS) {
    text_printf(&rest, "%.*s%s", (int)(open - spelling), spelling, close + 1);
    text_printf(r->out, "( array %ld ", count);
    put_qualified(r, text_string(&rest), q, typedefs + 1);
    put(r, ")");
  } else {
    put_unknown(r, spelling);
  }
  text_free(&rest);
}

static void put_qualified(reader *r, const char *spelling, qualifiers *q, int typedefs) {
  const char *star = strrchr(spelling, '*'), *open = strchr(spelling, '[');
  text name = {0};
  long lanes = 0;
  if (strlen(spelling) > LONGEST_SPELLING || typedefs > MOST_TYPEDEFS || strstr(spelling, " at ")) {
    put_unknown(r, strstr(spelling, "union") ? "union" : "struct without a name");
  } else if (star && (!open || (star > spelling && star[-1] == '('))) {
    put_pointer(r, spelling, star, q, typedefs);
  } else if (open) {
    put_array(r, spelling, open, q, typedefs);
  } else {
    read_words(spelling, spelling + strlen(spelling), q, &name, &lanes);
    put_named(r, text_string(&name), lanes, q, typedefs);
  }
  text_free(&name);
}
// NOLINTEND(misc-no-recursion)

void put_type(reader *r, const char *spelling) {
  put_qualified(r, spelling, &(qualifiers){"private", "none", NULL}, 0);
}

void put_storage(reader *r, const char *spelling) {
  text type = {0}, *out = r->out;
  qualifiers q = {"private", "none", NULL};
  r->out = &type;
  put_qualified(r, spelling, &q, 0);
  r->out = out;
  text_printf(out, "%s %s %s", q.space, q.qualifier, text_string(&type));
  text_free(&type);
}

// Attributes and bit fields change a layout in ways that the tree does not follow.
static bool is_plain_struct(const json_t *record) {
  bool is_plain = !strcmp(json_text_at(record, "tagUsed"), "struct") && child_count(record) > 0;
  for (size_t i = 0; i < child_count(record); i++) {
    const json_t *member = child(record, i);
    is_plain &= !strstr(json_text_at(member, "kind"), "Attr");
    for (size_t k = 0; is_kind(member, "FieldDecl") && k < child_count(member); k++)
      is_plain &= is_kind(child(member, k), "FullComment");
  }
  return is_plain;
}

static void define_struct(reader *r, const json_t *record, const char *name, const char *key) {
  text *out = r->out;
  const size_t number = id_number(r, key) + r->structs.length;
  const bool is_plain = is_plain_struct(record);
  r->out = &r->structs;
  if (is_plain) text_printf(r->out, "( struct %zu ", number);
  if (is_plain) put_word(r, name);
  for (size_t i = 0; is_plain && i < child_count(record); i++) {
    if (!is_kind(child(record, i), "FieldDecl")) continue;
    put(r, "(");
    put_word(r, json_text_at(child(record, i), "name"));
    put_type(r, spelling_of(child(record, i), "type"));
    put(r, ")");
  }
  if (is_plain) put(r, ")\n");
  r->out = out;
  json_object_set_new(r->records, key, is_plain ? json_integer((json_int_t)number) : json_false());
}

// One without a name is kept for the typedef that names it.
static void declare_record(reader *r, const json_t *node) {
  const char *name = json_text_at(node, "name");
  text key = {0};
  if (!json_is_true(json_object_get(node, "completeDefinition"))) return;
  for (size_t i = 0; i < child_count(node) && r->depth < READER_MOST_DEPTH; i++) {
    r->depth++;
    declare_type(r, child(node, i));
    r->depth--;
  }
  text_printf(&key, "%s %s", json_text_at(node, "tagUsed"), name);
  if (*name) define_struct(r, node, name, text_string(&key));
  if (!*name) json_object_set(r->records, json_text_at(node, "id"), (json_t *)node);
  text_free(&key);
}

static void declare_typedef(reader *r, const json_t *node) {
  const char *name = json_text_at(node, "name");
  const json_t *owned = json_object_get(child(node, 0), "ownedTagDecl");
  const json_t *record = json_object_get(r->records, json_text_at(owned, "id"));
  bool has_attribute = false;
  for (size_t i = 0; i < child_count(node); i++)
    has_attribute |= is_kind(child(node, i), "AlignedAttr");
  if (has_attribute) {
    json_object_set_new(r->records, name, json_false());
  } else if (json_is_object(record)) {
    define_struct(r, record, name, name);
  } else {
    json_object_del(r->records, name);
    json_object_set_new(r->typedefs, name,
                        json_text(is_kind(owned, "EnumDecl") ? "int" : spelling_of(node, "type")));
  }
}

static void declare_enumerators(reader *r, const json_t *node) {
  unsigned long long value = 0;
  for (size_t i = 0; i < child_count(node); i++, value++) {
    const json_t *given = child(child(node, i), 0);
    if (is_kind(given, "ImplicitCastExpr")) given = child(given, 0);
    if (*json_text_at(given, "value")) value = strtoull(json_text_at(given, "value"), NULL, 10);
    json_object_set_new(r->constants, json_text_at(child(node, i), "id"),
                        json_integer((json_int_t)value));
  }
}

bool declare_type(reader *r, const json_t *node) {
  void (*const declare)(reader *, const json_t *) = is_kind(node, "TypedefDecl")  ? declare_typedef
                                                    : is_kind(node, "RecordDecl") ? declare_record
                                                    : is_kind(node, "EnumDecl")
                                                        ? declare_enumerators
                                                        : NULL;
  if (declare) declare(r, node);
  return declare != NULL;
}
