// Verifying a configuration on arrays that are blocks of larger ones.
#ifndef KWHET_TUNER_ENGINE_WORKER_VERIFY_BLOCKS_H
#define KWHET_TUNER_ENGINE_WORKER_VERIFY_BLOCKS_H

#include "generator/shapes.h"
#include "tuner/engine/worker/runner.h"

// Builds what a plan would hold for such gaps, and verifies it against the fixture's answer.
// Dense arrays and odd gaps go with odd offsets, and the others with aligned ones. It is no failure
// if a plan would not use the configuration there.
trial_status verify_blocks(fixture *f, const char *config, gen_gaps gaps);

#endif
