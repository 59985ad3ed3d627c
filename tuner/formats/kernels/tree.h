// A source's syntax tree, as Clang reads it, in the form that the rewriter takes and that is stored
// with a template.
//
// A tree is words and brackets with spaces between them. In a word, %XX stands for a byte. PLACE is
// the user's file and line, and ID a number for a declaration. What the tree cannot express is
// `unknown`, with the words for it, and matters only to a kernel that reaches it.
//
//   TREE        (tree 1 ITEM...)
//   ITEM        (refusal REASON) | (struct ID NAME (NAME TYPE)...) | VARIABLE
//               (function|kernel NAME PLACE TYPE (VARIABLE...) STATEMENT [(X Y Z)])
//   VARIABLE    (variable ID NAME SPACE QUALIFIER TYPE [EXPRESSION])
//   TYPE        float | int4 | bool | void | sampler | ... | (pointer SPACE QUALIFIER TYPE)
//               (array COUNT TYPE) | (struct ID) | (image NAME ACCESS) | (unknown WORDS)
//   STATEMENT   () | (KIND PLACE CHILD...), with C's children in C's order. KIND is block, declare,
//               expression, if, for, while, do, switch, case, default, break, continue, return or
//               unknown.
//   EXPRESSION  () | (integer|real TYPE NUMBER) | (name ID) | (zero|size TYPE)
//               (read|address|target|elements E) | (index|assign E E) | (member|swizzle NAME E)
//               (cast|bits|list|choose TYPE E...) | (unary|binary|update OPERATOR TYPE E...)
//               (step OPERATOR before|after E) | (call NAME TYPE E...) | (unknown WORDS)
#ifndef KWHET_TUNER_FORMATS_KERNELS_TREE_H
#define KWHET_TUNER_FORMATS_KERNELS_TREE_H

#include "base/text.h"

// A bundle's tree_reader. `options` has a line for each of Clang's further arguments. A source that
// does not compile, or is past a limit, gives a tree with a refusal. It fails if Clang cannot be
// run.
kw_status tree_read(const char *source, const char *options, text *tree);

// Appends the tree for Clang's JSON of that source. `groups` has a line for each required group
// size in the JSON, in order, that ends with its three numbers.
void tree_from_json(const char *json, size_t length, const char *source, const char *groups,
                    text *tree);
void tree_refuse(const char *reason, text *tree);

#endif
