// The schema, as the migrations that build it. A released step never changes: add another.
// Tables are private. The views are public, and only ever gain columns.
#include "db/connection.h"

// A built-in that is shadowed by a user's template of the same name is shown as "builtin:NAME".
#define PROBLEM_COLUMNS                                                       \
  "p.device, p.device_id, p.driver,"                                          \
  " CASE WHEN p.builtin AND p.kernel IN (SELECT template FROM template_file)" \
  " THEN 'builtin:' || p.kernel ELSE p.kernel END AS kernel, p.shape, p.shape_json, "

static const char version_1[] =
    "CREATE TABLE problem ("
    " id INTEGER PRIMARY KEY,"
    " kernel TEXT NOT NULL, builtin INTEGER NOT NULL,"
    " device_id TEXT NOT NULL, device TEXT NOT NULL, driver TEXT NOT NULL,"
    " shape TEXT NOT NULL, shape_json TEXT NOT NULL,"
    " UNIQUE (kernel, device_id, driver, builtin, shape));"

    "CREATE TABLE trial ("
    " id INTEGER PRIMARY KEY,"
    " problem INTEGER NOT NULL REFERENCES problem,"
    " variant TEXT NOT NULL, conditions TEXT NOT NULL, config TEXT NOT NULL, basis TEXT NOT NULL,"
    " status TEXT NOT NULL, ms REAL, spread REAL, run_limit REAL, build_limit REAL, detail TEXT,"
    " tuned_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),"
    " UNIQUE (problem, variant, conditions));"

    "CREATE TABLE winner ("
    " problem INTEGER PRIMARY KEY REFERENCES problem,"
    " variant TEXT NOT NULL, conditions TEXT NOT NULL, config TEXT NOT NULL,"
    " ms REAL NOT NULL, spread REAL, default_ms REAL, reference_ms REAL, flops REAL, bytes REAL,"
    " checksum TEXT NOT NULL,"
    " tuned_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')));"

    "CREATE TABLE template_file ("
    " template TEXT NOT NULL, position INTEGER NOT NULL,"
    " name TEXT NOT NULL, content TEXT NOT NULL, checksum TEXT NOT NULL,"
    " PRIMARY KEY (template, position));"

    "CREATE VIEW winners AS SELECT " PROBLEM_COLUMNS
    " w.config, w.variant, w.conditions, w.ms, w.default_ms, w.tuned_at, w.spread, w.reference_ms"
    " FROM winner w JOIN problem p ON p.id = w.problem;"

    "CREATE VIEW trials AS SELECT " PROBLEM_COLUMNS
    " t.config, t.variant, t.conditions, t.status, t.ms, t.detail, t.tuned_at, t.spread"
    " FROM trial t JOIN problem p ON p.id = t.problem;";

static const char version_2[] =
    "ALTER TABLE trial ADD COLUMN edition TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE winner ADD COLUMN edition TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE template_file ADD COLUMN stored_at TEXT NOT NULL DEFAULT '';"
    "CREATE INDEX trial_by_config ON trial (config);"

    "CREATE TABLE winner_source ("
    " problem INTEGER PRIMARY KEY REFERENCES problem, recipe TEXT NOT NULL,"
    " source TEXT NOT NULL, options TEXT NOT NULL, reads TEXT NOT NULL, checksum TEXT NOT NULL);"

    "CREATE TABLE program_binary ("
    " problem INTEGER PRIMARY KEY REFERENCES problem,"
    " target TEXT NOT NULL, program TEXT NOT NULL, checksum TEXT NOT NULL, content BLOB NOT NULL);"
    "CREATE INDEX binary_by_program ON program_binary (program, target);";

static const char version_3[] =
    "CREATE TABLE device_limits ("
    " device_id TEXT NOT NULL, driver TEXT NOT NULL, measured_at TEXT NOT NULL,"
    " gbps REAL NOT NULL, gflops REAL NOT NULL, gflops_f64 REAL NOT NULL, launch_ms REAL NOT NULL,"
    " PRIMARY KEY (device_id, driver));";

static const char version_4[] =
    "ALTER TABLE winner ADD COLUMN basis TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE winner ADD COLUMN reach TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE trial ADD COLUMN build_ms REAL;"

    "DROP VIEW winners;"
    "CREATE VIEW winners AS SELECT " PROBLEM_COLUMNS
    " w.config, w.variant, w.conditions, w.ms, w.default_ms, w.tuned_at, w.spread, w.reference_ms,"
    " nullif(w.reach, '') AS reach"
    " FROM winner w JOIN problem p ON p.id = w.problem;"

    // A winner may have a second source and binary, for unaligned calls.
    "ALTER TABLE winner_source RENAME TO old_source;"
    "CREATE TABLE winner_source ("
    " problem INTEGER NOT NULL REFERENCES problem, recipe TEXT NOT NULL,"
    " source TEXT NOT NULL, options TEXT NOT NULL, reads TEXT NOT NULL, checksum TEXT NOT NULL,"
    " unaligned INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (problem, unaligned));"
    "INSERT INTO winner_source SELECT *, 0 FROM old_source;"
    "DROP TABLE old_source;"

    "ALTER TABLE program_binary RENAME TO old_binary;"
    "CREATE TABLE program_binary ("
    " problem INTEGER NOT NULL REFERENCES problem, unaligned INTEGER NOT NULL DEFAULT 0,"
    " target TEXT NOT NULL, program TEXT NOT NULL, checksum TEXT NOT NULL, content BLOB NOT NULL,"
    " PRIMARY KEY (problem, unaligned));"
    "INSERT INTO program_binary SELECT problem, 0, target, program, checksum, content FROM "
    "old_binary;"
    "DROP TABLE old_binary;"
    "CREATE INDEX binary_by_program ON program_binary (program, target);";

static const char version_5[] =
    "CREATE TABLE binary_origin ("
    " hash TEXT PRIMARY KEY, program TEXT NOT NULL, checksum TEXT NOT NULL);"
    "CREATE TABLE origin_file ("
    " program TEXT NOT NULL, name TEXT NOT NULL, content TEXT NOT NULL, checksum TEXT NOT NULL,"
    " PRIMARY KEY (program, name));";

static const char *const steps[] = {version_1, version_2, version_3, version_4, version_5};

const db_schema db_current_schema = {steps, (int)COUNT_OF(steps)};
