// Getting the user's own data onto the device.
#ifndef KWHET_TUNER_ENGINE_WORKER_USER_DATA_H
#define KWHET_TUNER_ENGINE_WORKER_USER_DATA_H

#include "tuner/engine/worker/context.h"

// `path` is from user_data_path.
void user_data_upload(worker *w, const char *path, size_t bytes, cl_mem into);
// Fails if the problem needs data that there is none of at its shape.
kw_status user_data_require(const worker *w, const gen_problem *problem);

#endif
