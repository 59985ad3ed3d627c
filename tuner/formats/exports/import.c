#include "tuner/formats/exports/import.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tuner/formats/exports/export.h"
#include "tuner/formats/exports/rows.h"

// Seconds by which a machine's clock may be ahead without a warning.
enum { CLOCKS_MAY_DIFFER = 600 };

typedef struct {
  importer *import;
  template_cache own, local;
} source_check;

static bool is_of_edition(const cached_template *t, const char *edition) {
  return t && !strcmp(t->template.edition.hex, edition);
}

static bool admits(cached_template *t, const db_problem *problem, const char *config) {
  return gen_template_admits(&t->template, problem->shape, config) == KW_OK;
}

// Fails if the template's edition that a result names does not admit its configuration, since it
// cannot have been measured. A result whose edition or template is not available is kept, and a
// plan uses it only if the current template admits it.
static kw_status check(source_check *c, const db_problem *problem, const char *config,
                       const char *edition, bool is_winner) {
  cached_template *local, *own = NULL;
  if (template_cache_find(&c->local, problem, &local)) local = NULL;
  if (!is_of_edition(local, edition) && !problem->builtin)
    TRY(template_cache_find(&c->own, problem, &own));
  if (!local && problem->builtin && is_winner) {
    return FAIL(KW_TEMPLATE,
                "the winner of %s at %s cannot be checked: this kwhet has no such built-in",
                problem->kernel, problem->shape);
  }
  c->import->unchecked += !local && !own;
  cached_template *judge = local ? local : own;
  const bool fits = !judge || admits(judge, problem, config);
  c->import->unfit += !fits;
  const bool impossible = is_of_edition(judge, edition)
                              ? !fits
                              : is_of_edition(own, edition) && !admits(own, problem, config);
  if (!impossible) return KW_OK;
  return FAIL(KW_TEMPLATE, "%s at %s cannot have the configuration %s: %s", problem->kernel,
              problem->shape, config, error_text());
}

static kw_status gather_trial(void *context, const db_trial *trial) {
  source_check *c = context;
  size_t changes = 0;
  TRY(check(c, &trial->problem, trial->config, trial->edition, false));
  c->import->trials.read++;
  c->import->from_future += strcmp(trial->tuned_at, c->import->soon.text) > 0;
  return db_merge_trial(c->import->gathered, trial, &changes);
}

static kw_status gather_winners(source_check *c, db *source) {
  importer *m = c->import;
  db_winner *winners;
  size_t count, damaged = 0;
  TRY(db_winners(source, &(db_filter){.damaged = &damaged}, &m->memory, &winners, &count));
  if (damaged) {
    return FAIL(KW_DATABASE, "%zu of its winners are damaged; `kwhet db export` saves the rest",
                damaged);
  }
  for (const db_winner *w = winners; w < winners + count; w++) {
    TRY(check(c, &w->problem, w->config, w->edition, true));
    APPEND(m->list, m->winners.read, *w);
    m->from_future += strcmp(w->tuned_at, m->soon.text) > 0;
  }
  return KW_OK;
}

static int compare_templates(const db_template *a, const db_template *b) {
  int order = strcmp(a->stored_at, b->stored_at);
  for (size_t i = 0; !order && i < a->count && i < b->count; i++) {
    order = strcmp(a->files[i].content, b->files[i].content);
    if (!order) order = strcmp(a->files[i].name, b->files[i].name);
  }
  return order ? order : (a->count > b->count) - (a->count < b->count);
}

// Of two templates of one name, the one stored later is kept. A damaged one in `to` is replaced.
static kw_status merge_templates(db *from, db *to, arena *memory, import_count *count) {
  const char **names;
  size_t name_count;
  TRY(db_template_names(from, memory, &names, &name_count));
  for (size_t i = 0; i < name_count; i++) {
    db_template offered, held;
    TRY(db_find_template(from, names[i], memory, &offered));
    count->read++;
    if (!db_find_template(to, names[i], memory, &held) && compare_templates(&offered, &held) <= 0)
      continue;
    TRY(db_put_template(to, &offered));
    count->taken++;
  }
  return KW_OK;
}

static kw_status merge_limits(db *from, db *to, arena *memory) {
  db_limits *all;
  size_t count;
  TRY(db_all_limits(from, &(db_filter){0}, memory, &all, &count));
  for (size_t i = 0; i < count; i++) TRY(db_put_limits(to, &all[i]));
  return KW_OK;
}

static kw_status check_templates(source_check *c, db *source) {
  const char **names;
  size_t count;
  cached_template *loaded;
  TRY(db_template_names(source, &c->import->memory, &names, &count));
  for (size_t i = 0; i < count; i++)
    TRY(template_cache_find(&c->own, &(db_problem){.kernel = names[i]}, &loaded));
  return KW_OK;
}

static kw_status gather(source_check *c, db *source) {
  importer *m = c->import;
  if (m->with_templates) TRY(check_templates(c, source));
  TRY(merge_templates(source, m->gathered, &m->memory, &(import_count){0}));
  TRY(merge_limits(source, m->gathered, &m->memory));
  TRY(gather_winners(c, source));
  return db_each_trial(source, &(db_filter){0}, gather_trial, c);
}

kw_status import_add(importer *m, db *source, const char *name, db *local) {
  if (!m->gathered) TRY(db_open_temporary("that gathers the import", &m->gathered));
  m->soon = os_timestamp(time(NULL) + CLOCKS_MAY_DIFFER);
  source_check c = {m, {.database = source}, {.database = local}};
  TRY(db_begin(m->gathered));
  const kw_status status = db_end(m->gathered, gather(&c, source));
  template_cache_clear(&c.own);
  template_cache_clear(&c.local);
  return status ? FAIL(KW_DATABASE, "%s: %s", name, error_text()) : KW_OK;
}

// Prefers the winner that was verified, else the one that the built-in admits, else the one timed
// in quiet, else the later, else the faster; the rest only breaks ties. Stored templates are not
// consulted: which is stored depends on the order of imports.
static bool outranks(const db_winner *a, const db_winner *b, cached_template *t) {
  if (db_is_unverified(a->conditions) != db_is_unverified(b->conditions))
    return db_is_unverified(b->conditions);
  const int by_fit = t ? admits(t, &a->problem, a->config) - admits(t, &b->problem, b->config) : 0;
  if (by_fit) return by_fit > 0;
  if (db_is_busy(a->conditions) != db_is_busy(b->conditions)) return db_is_busy(b->conditions);
  const int by_time = strcmp(a->tuned_at, b->tuned_at);
  if (by_time) return by_time > 0;
  if (a->ms != b->ms) return a->ms < b->ms;
  db_winner same_problem = *b;
  same_problem.problem = a->problem;
  text x = {0}, y = {0};
  row_of_winner(a, &x);
  row_of_winner(&same_problem, &y);
  const bool first = strcmp(x.data, y.data) < 0;
  text_free(&x);
  text_free(&y);
  return first;
}

static kw_status merge_winners(importer *m, db *target, template_cache *templates) {
  db_winner *held;
  size_t held_count;
  TRY(db_winners(target, &(db_filter){0}, &m->memory, &held, &held_count));
  if (held_count) qsort(held, held_count, sizeof *held, winners_in_order);
  if (m->winners.read) qsort(m->list, m->winners.read, sizeof *m->list, winners_in_order);
  for (size_t first = 0, next = 0; first < m->winners.read; first = next) {
    const db_winner *old =
        held_count ? bsearch(&m->list[first], held, held_count, sizeof *held, winners_in_order)
                   : NULL;
    const db_winner *best = old;
    cached_template *t = NULL;
    if (m->list[first].problem.builtin)
      TRY(template_cache_find(templates, &m->list[first].problem, &t));
    for (; next < m->winners.read && !winners_in_order(&m->list[first], &m->list[next]); next++) {
      if (!best || outranks(&m->list[next], best, t)) best = &m->list[next];
    }
    if (best != old) TRY(db_put_winner(target, best, NULL, 0));
    m->winners.taken += best != old;
  }
  return KW_OK;
}

typedef struct {
  db *target;
  size_t *changes;
} trial_merge;

static kw_status merge_trial(void *context, const db_trial *trial) {
  const trial_merge *merge = context;
  return db_merge_trial(merge->target, trial, merge->changes);
}

static kw_status merge_all(importer *m, db *target, template_cache *templates) {
  const char **names;
  if (m->with_templates) TRY(merge_templates(m->gathered, target, &m->memory, &m->templates));
  TRY(db_template_names(m->gathered, &m->memory, &names, &m->templates.read));
  TRY(merge_limits(m->gathered, target, &m->memory));
  TRY(merge_winners(m, target, templates));
  return db_each_trial(m->gathered, &(db_filter){0}, merge_trial,
                       &(trial_merge){target, &m->trials.taken});
}

kw_status import_commit(importer *m, db *target) {
  template_cache templates = {.database = target};
  TRY(db_begin(target));
  const kw_status status = db_end(target, merge_all(m, target, &templates));
  template_cache_clear(&templates);
  return status;
}

void import_close(importer *m) {
  db_close(m->gathered);
  free(m->list);
  arena_free(&m->memory);
}
