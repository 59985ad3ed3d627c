// The user's own data, which the tuner has left in files.
#ifndef KWHET_TUNER_WORKER_GIVEN_H
#define KWHET_TUNER_WORKER_GIVEN_H

#include "generator/problem.h"
#include "tuner/worker/worker.h"

// `kind` is "given" or "answer". NULL if the argument has no such data at this shape.
const char *given_path(const worker *w, const gen_problem *problem, size_t arg, const char *kind);
void given_load(worker *w, const char *path, size_t bytes, cl_mem into);
// Fails if the problem needs data that there is none of at its shape.
kw_status given_check(const worker *w, const gen_problem *problem);

#endif
