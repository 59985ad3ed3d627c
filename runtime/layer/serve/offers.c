#include "runtime/layer/serve/offers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/layer/serve/same_source.h"

// What a build's `own` points to.
typedef struct build_offers {
  struct build_offers *next;
  offer_list *lists;
  atomic_long context_references;
} build_offers;

// The first is held briefly, for the lists. The second is held while an offer changes its state.
static mutex lists_lock = MUTEX_UNLOCKED, states_lock = MUTEX_UNLOCKED;
static build_offers *builds;

uint64_t offers_program_of(const layer_build *build) {
  if (!build || build->obstacle == CAPTURE_UNCLEAR_HEADERS) return 0;
  return build->obstacle ? winners_origin_of(build->identity.hash) : build->identity.hash;
}

static void start_offer(offer *o, const db_winner *w, size_t prefix_length) {
  o->winner = w;
  o->geometry_tag = (unsigned)strtoul(w->problem.kernel + prefix_length, NULL, 16);
  if (captured_winner_gains(w->ms, w->reference_ms)) return;
  copy_truncated(o->reason, sizeof o->reason, "no variant was found that is clearly faster");
  o->state = OFFER_WITHDRAWN;
}

// The start of the names of a kernel's templates, and how many winners have such a name.
typedef struct {
  const winner_list *known;
  char prefix[2 * CAPTURE_NAME_BYTES];
  size_t count;
} named_winners;

static named_winners winners_of(const layer_kernel *kernel) {
  named_winners named = {.known = winners_get()};
  snprintf(named.prefix, sizeof named.prefix, CAPTURED_KERNEL, kernel->name,
           offers_program_of(kernel->build));
  for (size_t at = 0; winners_next(named.known, named.prefix, &at);) named.count++;
  return named;
}

static offer_list *new_list(const layer_kernel *kernel, cl_kernel handle, cl_device_id device,
                            const named_winners *named) {
  device_info info;
  size_t at = 0;
  offer_list *list = calloc(1, sizeof *list + named->count * sizeof *list->all);
  if (!list) return NULL;
  list->device = device;
  list->named = named->count;
  copy_truncated(list->kernel, sizeof list->kernel, kernel->name);
  below.clGetKernelInfo(handle, CL_KERNEL_CONTEXT, sizeof(cl_context), (void *)&list->context,
                        NULL);
  if (!named->count || device_query(device, &info)) return list;
  for (const db_winner *w; (w = winners_next(named->known, named->prefix, &at));) {
    if (!strcmp(w->problem.device_id, info.id.hex) && !strcmp(w->problem.driver, info.driver))
      start_offer(&list->all[list->count++], w, strlen(named->prefix));
  }
  return list;
}

static offer_list *find_list(const layer_kernel *kernel, cl_kernel handle, cl_device_id device) {
  build_offers *own = kernel->build->own;
  if (!own && (own = kernel->build->own = calloc(1, sizeof *own))) {
    own->next = builds;
    builds = own;
  }
  offer_list *list = own ? own->lists : NULL;
  while (list && (list->device != device || strcmp(list->kernel, kernel->name) != 0))
    list = list->next;
  const named_winners named = winners_of(kernel);
  if (own && (!list || list->named != named.count) &&
      (list = new_list(kernel, handle, device, &named))) {
    list->next = own->lists;
    own->lists = list;
  }
  if (list) list->known = named.known;
  return list;
}

offer_list *offers_for(layer_kernel *kernel, cl_kernel handle, cl_device_id device) {
  offer_list *list = kernel->own;
  if (list && list->device == device && list->known == winners_get()) return list;
  mutex_lock(&lists_lock);
  kernel->own = list = find_list(kernel, handle, device);
  mutex_unlock(&lists_lock);
  return list;
}

static void free_list(offer_list *list) {
  for (offer *o = list->all; o < list->all + list->count; o++) {
    kwhet_plan_destroy(o->plan);
    gen_variant_free(&o->original);
    gen_problem_free(&o->problem);
    kwhet_close(o->handle);
  }
  free(list);
}

void offers_drop(layer_build *build) {
  mutex_lock(&lists_lock);
  build_offers *own = build->own, **link = &builds;
  while (own && *link != own) link = &(*link)->next;
  if (own) *link = own->next;
  mutex_unlock(&lists_lock);
  while (own && own->lists) {
    offer_list *list = own->lists;
    own->lists = list->next;
    free_list(list);
  }
  free(own);
}

// Without a frozen winner, as after tuning a captured template by itself, the rewriter makes it
// again.
static kw_status adopt_frozen(offer *o, const db_template *stored, bundle *files) {
  char name[128];
  TRY(bundle_open_files(files, "", stored->files, stored->count));
  snprintf(name, sizeof name, CAPTURED_WINNER_FILE, gen_edition_of(files).hex, o->winner->variant);
  const char *frozen = bundle_find(files, name);
  if (frozen) TRY(bundle_put_derived(files, BUNDLE_FROZEN, frozen));
  return handle_adopt(o->handle, stored->name, files);
}

static kw_status adopt_template(offer *o) {
  arena memory = {0};
  db_template stored = {0};
  db *database;
  bundle *files = calloc(1, sizeof *files);
  kw_status status = files ? handle_database(o->handle, &database) : FAIL_MEMORY();
  if (!status) status = db_find_template(database, o->winner->problem.kernel, &memory, &stored);
  if (!status && !stored.count) status = FAIL(KW_DATABASE, "its template is not stored");
  if (!status) status = adopt_frozen(o, &stored, files);
  if (files) bundle_close(files);
  free(files);
  arena_free(&memory);
  return status;
}

static kw_status read_template(offer *o, const layer_build *build) {
  loaded_kernel *loaded;
  TRY(adopt_template(o));
  TRY(handle_kernel(o->handle, o->winner->problem.kernel, &loaded));
  gen_template *t = &loaded->template;
  TRY(gen_problem_outline(t, o->winner->problem.shape, &o->problem));
  TRY(gen_variant_reference(t, o->problem.shape, &o->original));
  TRY(check_same_source(&t->files, o->original.options, build, offers_program_of(build),
                        o->handle->database));
  for (size_t i = 0; i < t->key_count; i++)
    o->takes_any_group |= !strcmp(t->keys[i].name, CAPTURED_ANY_GROUP);
  if (gen_variant_launches(&o->original) == 1 && !o->original.scratch_count) return KW_OK;
  return FAIL(KW_TEMPLATE, "its template's reference is not one launch");
}

static kw_status load(const offer_list *list, offer *o, const layer_build *build) {
  TRY(handle_open(list->context, list->device, NULL, &o->handle));
  mutex_lock(&o->handle->lock);
  const kw_status status = read_template(o, build);
  mutex_unlock(&o->handle->lock);
  return status;
}

// Any other variant than the winner itself has not been verified on the program's data.
static kw_status make_plan(offer *o) {
  const db_problem *tuned = &o->winner->problem;
  kw_status status = (kw_status)kwhet_plan_create(o->handle, tuned->kernel, tuned->shape, &o->plan);
  if (!status && strcmp(o->plan->chosen->origin, "tuned") != 0)
    status = FAIL(KW_TEMPLATE, "it must be tuned again: %s", text_string(&o->plan->chosen->why));
  handle_forget(o->handle);
  return status;
}

static long references_of(cl_context context) {
  cl_uint count = 0;
  below.clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL);
  return (long)count;
}

static void withdraw(offer *o) {
  copy_truncated(o->reason, sizeof o->reason, error_text());
  o->state = OFFER_WITHDRAWN;
}

// Drivers differ in which objects count as references to their context, so the change is measured.
static bool advance(const offer_list *list, offer *o, const layer_build *build, offer_state to) {
  if (o->state >= to) return o->state != OFFER_WITHDRAWN;
  mutex_lock(&states_lock);
  if (o->state < to) {
    const long before = references_of(list->context);
    if (to == OFFER_LOADED ? load(list, o, build) : make_plan(o)) {
      withdraw(o);
    } else {
      o->state = to;
    }
    ((build_offers *)build->own)->context_references += references_of(list->context) - before;
  }
  mutex_unlock(&states_lock);
  return o->state != OFFER_WITHDRAWN;
}

bool offer_load(const offer_list *list, offer *o, const layer_build *build) {
  return advance(list, o, build, OFFER_LOADED);
}

bool offer_prepare(const offer_list *list, offer *o, const layer_build *build) {
  return advance(list, o, build, OFFER_READY);
}

void offer_withdraw(offer *o) {
  mutex_lock(&states_lock);
  if (o->state != OFFER_WITHDRAWN) withdraw(o);
  mutex_unlock(&states_lock);
}

static long references_in(const build_offers *own, const void *object) {
  long count = own->lists && own->lists->context == object ? own->context_references : 0;
  for (const offer_list *list = own->lists; list; list = list->next) {
    for (const offer *o = list->all; o < list->all + list->count; o++)
      count += o->state == OFFER_READY && launcher_holds(o->plan->chosen->launcher, object);
  }
  return count;
}

cl_uint offers_references_to(const void *object) {
  long count = 0;
  mutex_lock(&lists_lock);
  for (const build_offers *own = builds; own; own = own->next) count += references_in(own, object);
  mutex_unlock(&lists_lock);
  return count > 0 ? (cl_uint)count : 0;
}
