// Deleting results, and the rows that nothing else refers to.
#include "db/connection.h"

static kw_status drop(db *d, const int64_t *trial_ids, size_t trial_count, const db_winner *winners,
                      size_t winner_count) {
  for (size_t i = 0; i < trial_count; i++) {
    const db_value id[] = {DB_NUMBER(trial_ids[i])};
    TRY(db_run(d, (db_query){"DELETE FROM trial WHERE id = ?1", id, 1}));
  }
  // The variant must match too, since a tuner may have stored a new winner in the meantime.
  for (const db_winner *w = winners; w < winners + winner_count; w++) {
    static const char sql[] =
        "DELETE FROM winner WHERE problem = " DB_PROBLEM_ID " AND variant = ?8";
    const db_value values[] = {DB_PROBLEM_VALUES(&w->problem), DB_TEXT(w->variant)};
    TRY(db_run(d, (db_query){sql, values, COUNT_OF(values)}));
  }
  return db_script(d,
                   "DELETE FROM program_binary WHERE problem NOT IN (SELECT problem FROM winner);"
                   "DELETE FROM winner_source WHERE problem NOT IN (SELECT problem FROM winner);"
                   "DELETE FROM problem WHERE id NOT IN (SELECT problem FROM winner)"
                   " AND NOT EXISTS (SELECT 1 FROM trial WHERE trial.problem = problem.id)");
}

kw_status db_prune(db *d, const int64_t *trial_ids, size_t trial_count, const db_winner *winners,
                   size_t winner_count) {
  TRY(db_begin(d));
  TRY(db_end(d, drop(d, trial_ids, trial_count, winners, winner_count)));
  const kw_status status = db_script(d, "VACUUM");
  return status ? FAIL(status, "the results were dropped, but not their space: %s", error_text())
                : KW_OK;
}
