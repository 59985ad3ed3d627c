// Writes a captured kernel's winner out as Lua, which templates/lib/rewriter/frozen.lua reads.
#ifndef KWHET_TUNER_FORMATS_CAPTURES_FROZEN_H
#define KWHET_TUNER_FORMATS_CAPTURES_FROZEN_H

#include "db/db.h"
#include "generator/problem.h"

// Adds it to the template's derived files, and stores those. `problem` is the winner's.
kw_status frozen_winner_store(gen_template *t, const gen_problem *problem, const db_winner *winner,
                              db *database);

#endif
