// Merging exports and databases. Everything is first checked and gathered in a temporary database,
// and then goes into the real one in a single transaction. Wherever two results compete, the one
// that is kept depends only on the two, so neither order nor repetition matters.
#ifndef KWHET_TUNER_FORMATS_EXPORTS_IMPORT_H
#define KWHET_TUNER_FORMATS_EXPORTS_IMPORT_H

#include "base/os/clock.h"
#include "tuner/formats/exports/template_cache.h"

typedef struct {
  size_t read, taken;
} import_count;

// Set `with_templates` in a zeroed one, and call import_close whatever the outcome.
typedef struct {
  bool with_templates;
  import_count templates, winners, trials;
  size_t unfit;    // results of another edition of their template, which today's does not admit
  timestamp soon;  // a result from after this has a wrong date
  size_t from_future;
  size_t unchecked;  // results whose template is nowhere to be had

  db *gathered;     // the trials and templates
  db_winner *list;  // the winners
  arena memory;
} importer;

// Checks and gathers a source. `local` is the database that it is to go into.
kw_status import_add(importer *m, db *source, const char *name, db *local);
kw_status import_commit(importer *m, db *target);
void import_close(importer *m);

#endif
