// What can be told of a plain OpenCL kernel from its text, for `kwhet new` to write a template by.
// Only the signature is certain. The rest are guesses, which the tuner's checks put to the test.
#ifndef KWHET_TUNER_FORMATS_KERNELS_OUTLINE_H
#define KWHET_TUNER_FORMATS_KERNELS_OUTLINE_H

#include "base/arena.h"
#include "generator/problem.h"

enum { MOST_MACROS = 512, MOST_FACTORS = 6, MOST_COMPARED = 8, AXES = 3 };

typedef enum {
  MACRO_FIXED,   // left as the source has it
  MACRO_SIZE,    // a key of the shape
  MACRO_NUMBER,  // a parameter
  MACRO_CHOICE,  // a parameter that #if tests
  MACRO_SWITCH,  // a parameter that #ifdef tests
} macro_role;

typedef struct {
  const char *name, *alias;  // the second is its text, if that is one word
  long value;                // 0 if it has none
  bool is_defined, is_number, is_guarded, is_switch, is_tested, is_used;
  long compared[MOST_COMPARED];
  size_t compared_count;
  bool is_relevant;  // it is used outside the file's other kernels
  macro_role role;
} macro;

typedef struct {
  const char *name, *type;
  long width;  // of a vector type
  bool is_pointer, is_local, is_const, is_size;
  gen_role role;
  const char *factors[MOST_FACTORS];  // of its length, as Lua
  size_t factor_count;
} parameter;

typedef struct {
  const char *size;       // the name of the size that it spans
  const macro *per_item;  // elements for each work-item, if there is such a macro
  bool is_guarded;        // idle work-items do nothing
} axis;

typedef struct {
  macro *macro;
  size_t at;  // the word after it
} mention;

typedef struct {
  const char *path, *kernel;
  const char **words;  // the tokens outside directives, and "" after the last
  size_t word_count, body, body_end;
  macro macros[MOST_MACROS];
  parameter parameters[GEN_MOST_ARGS];
  mention *mentions;  // of macros, in directives that use them
  size_t macro_count, parameter_count, mention_count;

  const char *sizes[GEN_MOST_ARGS];  // the shape's keys
  size_t size_count, rank;
  axis axes[AXES];
  bool has_dollars;          // which a template must be told are not Lua
  bool uses_groups;          // local memory, barriers or local ids
  const macro *group_macro;  // sets the group's side
  long fixed_group[AXES];    // or else these do, if the first is not 0
  arena memory;
} outline;

// Fills a zeroed outline, which is to be freed whatever the outcome. If `wanted` is NULL, the
// kernel is the one called `name`, or else the only one.
kw_status outline_read(outline *o, const char *path, const char *wanted, const char *name);
void outline_free(outline *o);
// Appends the template. `file` is how it is to name the kernel's file.
void outline_write(outline *o, const char *name, const char *file, text *out);

// For this folder's own files.

kw_status outline_scan(outline *o, const char *path);
void outline_classify_macros(outline *o);
void outline_guess_launch(outline *o);
void outline_guess_arrays(outline *o);
// "" outside the text.
const char *word_at(const outline *o, size_t at);
bool word_is(const outline *o, size_t at, const char *words);
// Whether `word` is one of `words`, which have spaces between.
bool is_one_of(const char *word, const char *words);
bool is_name(const char *word);
bool looks_like_size(const char *name);
// The bracket that closes the one at `at`, or the end.
size_t closing_of(const outline *o, size_t at);
// Where the expression that starts at `at` ends.
size_t end_of_expression(const outline *o, size_t at);
// These give NULL if there is none.
macro *macro_named(const outline *o, const char *name);
parameter *parameter_named(const outline *o, const char *name);
// The start of what is first assigned to a variable in the kernel, or 0.
size_t definition_of(const outline *o, const char *name);
// The axis whose global id the word follows, or -1.
int axis_of(const outline *o, const char *word);
// The size, macro or number that the comparison at `at` keeps a variable below, or NULL.
const char *limit_at(const outline *o, size_t at, const char **variable);
// Lua for a field, as in s.n.
const char *field_of(outline *o, const char *table, const char *name);

#endif
