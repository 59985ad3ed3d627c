// What each device and driver can do at most.
#include "db/connection.h"

#define RATES "gbps, gflops, gflops_f64, launch_ms"

kw_status db_put_limits(db *d, const db_limits *l) {
  static const char sql[] = "INSERT INTO device_limits (device_id, driver, measured_at, " RATES
                            ")"
                            " VALUES (?1, ?2, coalesce(?3, " DB_NOW
                            "), ?4, ?5, ?6, ?7)"
                            " ON CONFLICT (device_id, driver) DO UPDATE"
                            " SET (measured_at, " RATES
                            ") = (excluded.measured_at, ?4, ?5, ?6, ?7)"
                            " WHERE ?3 IS NULL OR (?3, ?4, ?5, ?6, ?7) > (measured_at, " RATES ")";
  const db_value values[] = {DB_TEXT(l->device_id),  DB_TEXT(l->driver),   DB_TEXT(l->measured_at),
                             DB_NUMBER(l->gbps),     DB_NUMBER(l->gflops), DB_NUMBER(l->gflops_f64),
                             DB_NUMBER(l->launch_ms)};
  return db_run(d, (db_query){sql, values, COUNT_OF(values)});
}

static void read_limits(sqlite3_stmt *row, arena *memory, void *element) {
  *(db_limits *)element = (db_limits){db_column(row, 0, memory),     db_column(row, 1, memory),
                                      db_column(row, 2, memory),     sqlite3_column_double(row, 3),
                                      sqlite3_column_double(row, 4), sqlite3_column_double(row, 5),
                                      sqlite3_column_double(row, 6)};
}

kw_status db_all_limits(db *d, const db_filter *filter, arena *memory, db_limits **all,
                        size_t *count) {
  static const char sql[] = "SELECT device_id, driver, measured_at, " RATES
                            " FROM (SELECT *, ?1 AS kernel FROM device_limits)"
                            " WHERE" DB_FILTER " ORDER BY device_id, driver";
  const db_value values[] = {DB_FILTER_VALUES(filter)};
  return db_select(d, (db_query){sql, values, COUNT_OF(values)}, memory, sizeof **all, read_limits,
                   (void *)all, count);
}
