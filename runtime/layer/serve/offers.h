// A winner as one program can have it on one device. Its template is loaded at the first launch
// with its geometry, and its variant is built at the first launch that meets all it assumes.
#ifndef KWHET_RUNTIME_LAYER_SERVE_OFFERS_H
#define KWHET_RUNTIME_LAYER_SERVE_OFFERS_H

#include "runtime/handle.h"
#include "runtime/layer/follow/kernels.h"
#include "runtime/layer/serve/winners.h"

typedef enum { OFFER_NEW, OFFER_LOADED, OFFER_READY, OFFER_WITHDRAWN } offer_state;

// What a state has set never changes again, so it can be read without a lock.
typedef struct {
  const db_winner *winner;
  unsigned geometry_tag;
  _Atomic offer_state state;
  atomic_bool is_verified;

  // From OFFER_LOADED on:
  kwhet *handle;
  gen_problem problem;
  gen_variant original;  // its one launch is the one that was captured
  bool takes_any_group;

  kwhet_plan *plan;  // from OFFER_READY on

  char reason[256];  // of OFFER_WITHDRAWN
} offer;

// Those for one kernel of a build, on one device.
typedef struct offer_list {
  struct offer_list *next;
  cl_context context;
  cl_device_id device;
  char kernel[CAPTURE_NAME_BYTES];
  const winner_list *_Atomic known;  // the latest that has been found to hold no more for it
  size_t named;                      // the winners of that name, on any device
  size_t count;
  offer all[];
} offer_list;

// The identity of a build's source, or 0 if it is unknown.
uint64_t offers_program_of(const layer_build *build);
// NULL if memory runs out. The list lasts as long as the kernel's build, though a later call gives
// another if the kernel has gained a winner.
offer_list *offers_for(layer_kernel *kernel, cl_kernel handle, cl_device_id device);
void offers_drop(layer_build *build);

// These take an offer to OFFER_LOADED and to OFFER_READY. False if it is withdrawn.
bool offer_load(const offer_list *list, offer *o, const layer_build *build);
bool offer_prepare(const offer_list *list, offer *o, const layer_build *build);
// The error text gives the reason.
void offer_withdraw(offer *o);

// The references that offers hold to a context or a queue, which the program is not to see.
cl_uint offers_references_to(const void *object);

#endif
