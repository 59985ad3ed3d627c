// The live line on standard error, if that is a terminal.
#ifndef KWHET_TUNER_TUNE_PROGRESS_H
#define KWHET_TUNER_TUNE_PROGRESS_H

#include "tuner/tune/tuning.h"

// `doing` is NULL during the search itself.
void progress_show(const tuning *t, const char *doing);
void progress_clear(void);

#endif
