// The winners that could serve one template on one device model, and what is known of each. A
// handle caches them until the database changes, so that planning a new size needs few queries.
#ifndef KWHET_RUNTIME_CANDIDATES_H
#define KWHET_RUNTIME_CANDIDATES_H

#include "db/db.h"
#include "generator/place.h"
#include "runtime/device.h"
#include "runtime/reach.h"

typedef enum {
  CANDIDATE_UNCHECKED,  // from this driver, and not yet compared with the template
  CANDIDATE_CURRENT,
  CANDIDATE_EDITED,  // from this driver, but the template now generates or verifies it differently
  CANDIDATE_OTHER_DRIVER,
  CANDIDATE_PRESET,
} candidate_kind;

typedef struct {
  const db_winner *winner;
  gen_place place;
  candidate_kind kind;

  bool has_recalled_unaligned;
  reach reach;  // it has no points until a plan needs them

  // Set by candidate_load_trials, from this driver's trials of its configuration:
  bool trials_loaded;
  const db_trial *failed_trial;  // a wrong answer or a crash, at a shape with the same choices

  // For the plan being chosen:
  double distance;
  double gain;                  // from reach_estimate
  const reach_point *evidence;  // the measurement that is nearest, or NULL
  bool passed_over;
} candidate;

typedef struct {
  bool loaded;
  candidate *all;
  size_t count;
  const char *trouble;  // what could not be read or used, or NULL
  arena memory;
} candidate_list;

// In all of these, `d` may be NULL, `here` names the kernel, device and driver, and the only
// failure is running out of memory.

// Fills the list, unless it is filled already.
kw_status candidates_load(candidate_list *list, db *d, const gen_template *t,
                          const db_problem *here, const device_info *device);
void candidates_free(candidate_list *list);

// Whether the template still generates a winner's variant, and verifies it as it did then.
kw_status winner_is_current(const db_winner *w, gen_template *t, bool *current);
// Gives the template the winner's stored source, if there is one, so that it need not generate it.
kw_status winner_recall_source(const db_winner *w, bool is_unaligned, db *d, gen_template *t);
// Settles the kind of an unchecked candidate.
kw_status candidate_check(candidate *c, db *d, gen_template *t);
// Whether a trial ran on data from `--in`. A failure there is the one that a candidate keeps.
bool is_on_given_data(const db_trial *trial);
kw_status candidate_load_trials(candidate_list *list, candidate *c, db *d, gen_template *t,
                                const db_problem *here);

#endif
