// The templates that a database's results belong to, each loaded when it is first wanted.
#ifndef KWHET_TUNER_FLEET_SHELF_H
#define KWHET_TUNER_FLEET_SHELF_H

#include "db/db.h"
#include "generator/template.h"
#include "runtime/device.h"

typedef struct shelved {
  struct shelved *next;
  const char *name;
  bool builtin, exists;
  gen_template template;
  hash_name edition;
} shelved;

// Set `database` and, to generate variants, `device` in a zeroed one.
typedef struct {
  db *database;
  const device_info *device;
  const char *path;  // if set, this file stands in for the stored template
  shelved *first;
  arena memory;
} shelf;

// The built-in or stored template of a problem, or NULL if there is none.
kw_status shelf_find(shelf *s, const db_problem *problem, shelved **out);
void shelf_clear(shelf *s);

#endif
