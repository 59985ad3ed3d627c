// Which winners have yet to be tried at the tuned shapes around their own. One search may have
// found what the other missed.
#ifndef KWHET_TUNER_ENGINE_SCHEDULE_NEIGHBOURS_H
#define KWHET_TUNER_ENGINE_SCHEDULE_NEIGHBOURS_H

#include "tuner/engine/request.h"

// A shape tries the winners of its nearest few shapes, and of shapes whose nearest few include it.
enum { NEIGHBOURS = 3, MOST_CHALLENGERS = 12 };

// The winners of nearby shapes that are to be tried at one shape.
typedef struct {
  const char *shape;
  const char *configs[MOST_CHALLENGERS];
  size_t count;
} challenge;

// In both, `problems` are one template's, and have just been tuned or are about to be.

// Whether a request's winners can be compared with others, at other shapes too.
bool can_compare_elsewhere(const tune_request *request, const user_data *data);
// Whether the template will then have winners at several shapes, which can be compared.
kw_status neighbours_are_likely(const tune_request *request, const tune_problem *problems,
                                size_t count, bool *likely);
// Lists the other winners to try at the shapes of `problems`, and their winners to try elsewhere.
kw_status neighbours_find(const tune_request *request, const tune_problem *problems, size_t count,
                          arena *memory, challenge **found, size_t *found_count);

#endif
