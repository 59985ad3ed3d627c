// The process that compiles, verifies and times. If a variant crashes or hangs it, only that
// variant fails: the tuner sees the worker die or stall, and starts another.
#ifndef KWHET_TUNER_ENGINE_WORKER_MAIN_H
#define KWHET_TUNER_ENGINE_WORKER_MAIN_H

#include "generator/bundle.h"

// What `kwhet __worker` runs. Returns an exit status.
int worker_main(tree_reader *read_tree);

#endif
