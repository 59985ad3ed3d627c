// Data that comes from the user and not from a template's generators, for one shape. It is kept in
// temporary files, from which the workers read it.
#ifndef KWHET_TUNER_ENGINE_USER_DATA_H
#define KWHET_TUNER_ENGINE_USER_DATA_H

#include "base/os/temp_folder.h"
#include "generator/problem.h"

typedef struct {
  const char *argument, *path;
  bool is_answer;  // it is what the argument must hold after a call, and not before
  size_t call;     // variants are timed on call 0, and a winner is verified on the others too
} user_array;

enum { MOST_GIVEN_CALLS = 3 };

// A zeroed one has none. Free `memory`.
typedef struct {
  const char *shape;  // in its stored form; may be NULL if that is empty
  user_array arrays[MOST_GIVEN_CALLS * GEN_MOST_ARGS];
  size_t count, last_call;
  // Hashes of the data that is only timed, and of what verifies too; 0 if there is none.
  uint64_t timed, verifying;
  bool has_answers;  // which take the place of the reference's
  arena memory;
} user_data;

// `bytes` are those of the whole argument. Give each argument at most once, and its answer once.
kw_status user_data_add(user_data *d, const temp_folder *folder, const gen_arg *arg, bool is_answer,
                        const void *bytes);
// Likewise for a file that starts with those bytes, and stays where it is.
kw_status user_data_add_file(user_data *d, const gen_arg *arg, size_t call, const char *path);
// The file that holds argument `arg`, or its answer. NULL if there is none at the problem's shape.
const char *user_data_path(const user_data *d, const gen_problem *problem, size_t arg,
                           bool is_answer);
// Its file for that call, or else for call 0.
const char *user_data_path_in(const user_data *d, const gen_problem *problem, size_t arg,
                              size_t call);
// The first argument that the template cannot generate and that has no data, or NULL.
const char *user_data_lacks(const user_data *d, const gen_problem *problem);
// Fails if there is such an argument.
kw_status user_data_check(const user_data *d, const gen_template *t, const gen_problem *problem);

#endif
