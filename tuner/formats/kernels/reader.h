// What the files that turn Clang's JSON into a tree share. They trust nothing about the JSON.
#ifndef KWHET_TUNER_FORMATS_KERNELS_READER_H
#define KWHET_TUNER_FORMATS_KERNELS_READER_H

#include <jansson.h>

#include "base/hash_index.h"
#include "base/text.h"

enum { READER_MOST_DEPTH = 400 };

typedef struct {
  const char *source;
  size_t source_length;
  const char *groups;  // the lines that are yet to be used
  text *out;           // where words go
  text structs;        // their definitions, which come first in the tree
  json_t *typedefs;    // spellings, by name
  json_t *records;     // the numbers of structs, by their names and by Clang's ids
  json_t *constants;   // the values of enumerators, by Clang's ids
  hash_index ids;
  int depth;
} reader;

// words.c

void put(reader *r, const char *words);
// Puts any text as one word.
void put_word(reader *r, const char *string);
void put_unknown(reader *r, const char *what);
// The number for one of Clang's ids.
size_t id_number(reader *r, const char *id);
// Puts the user's file and line at which a node starts.
void put_place(reader *r, const json_t *node);
// Appends the last token of a node. False if that is not in the source as it is written.
bool add_last_token(const reader *r, const json_t *node, text *out);
bool is_kind(const json_t *node, const char *kind);
const json_t *child(const json_t *node, size_t position);
size_t child_count(const json_t *node);

// types.c

// The spelling of the type in one of a node's fields.
const char *spelling_of(const json_t *node, const char *field);
void put_type(reader *r, const char *spelling);
// Puts the address space, the qualifier and the type of a variable.
void put_storage(reader *r, const char *spelling);
// Takes note of a typedef, a struct or an enumeration. False if the node is none of those.
bool declare_type(reader *r, const json_t *node);

// expressions.c

void put_expression(reader *r, const json_t *node);

#endif
