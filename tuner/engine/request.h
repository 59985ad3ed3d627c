// What the engine is asked to do.
#ifndef KWHET_TUNER_ENGINE_REQUEST_H
#define KWHET_TUNER_ENGINE_REQUEST_H

#include "base/os/temp_folder.h"
#include "db/db.h"
#include "tuner/engine/problem.h"
#include "tuner/engine/progress.h"
#include "tuner/engine/search/search.h"

enum { MOST_WORKERS = 64, USUAL_RUN_SECONDS = 10, USUAL_BUILD_SECONDS = 60 };

// Where and how variants are run.
typedef struct {
  const device_info *device;
  size_t device_index;            // in the list that devices_find gives
  const temp_folder *folder;      // from devices_prepare_drivers
  uint64_t seed;                  // of the data and the search
  bool cold;                      // flush the caches before each timed call
  bool unverified;                // time variants without comparing their answers
  double run_limit, build_limit;  // seconds
  const char *const *wrapper;     // NULL, or the words of a program that each worker runs under

  // Tests replace these. NULL gives the system's clock, and worker processes.
  double (*clock)(void);
  const struct worker_interface *interface;
} worker_settings;

typedef enum {
  SHARE_EQUALLY,  // every problem gets the same time
  SHARE_BY_GAIN,  // half is shared equally, and the rest goes where a gain is likely
} time_sharing;

typedef struct {
  db *database;
  const tune_problem *problems;  // those of one template are together
  size_t problem_count;
  worker_settings settings;
  size_t workers;  // 0 to suit the machine

  // With no limit on either, each search ends once more of it is unlikely to pay.
  double seconds;  // for the whole request; may be infinite
  size_t trials;   // the most variants for each problem, stored ones included; 0 for no limit
  time_sharing sharing;

  const strategy *strategy;
  bool fresh;            // measure again what earlier requests have stored
  size_t shard, shards;  // search only part `shard`, counted from 0, of so many; 0 for all
  // Leave a problem with a current winner alone, unless a variant within `trials` is untried or was
  // tried since the finals. A winner that was stored from `stands_since` on, if that is set, stands
  // in any case.
  bool spares_finished;
  const char *stands_since;
  // NULL, or a configuration that is in use. Where no winner is stored, it takes that one's part in
  // the finals, and so loses only to a clearly faster variant.
  const char *incumbent;
  // An application may be using the device. The times are then marked, and are used neither against
  // a winner that was timed in quiet, nor for any other shape, nor for the device's limits.
  bool is_busy;
  tune_observer observer;
} tune_request;

#endif
