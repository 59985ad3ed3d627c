// The templates that a database's results belong to, each loaded when it is first wanted.
#ifndef KWHET_TUNER_FORMATS_EXPORTS_TEMPLATE_CACHE_H
#define KWHET_TUNER_FORMATS_EXPORTS_TEMPLATE_CACHE_H

#include "db/db.h"
#include "generator/template.h"
#include "runtime/device.h"

typedef struct cached_template {
  struct cached_template *next;
  const char *name;
  bool builtin, exists;
  gen_template template;
} cached_template;

// Set `database` and, to generate variants, `device` in a zeroed one.
typedef struct {
  db *database;
  const device_info *device;
  const char *path;  // if set, this file stands in for the stored template
  cached_template *first;
  arena memory;
} template_cache;

// The built-in or stored template of a problem, or NULL if there is none.
kw_status template_cache_find(template_cache *s, const db_problem *problem, cached_template **out);
void template_cache_clear(template_cache *s);

#endif
