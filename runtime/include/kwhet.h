/* kwhet: runs the fastest known variant of an OpenCL kernel. Link with -lkwhet -lOpenCL.
 *
 *   kwhet_open          once per context and device
 *   kwhet_plan_create   once per kernel and shape; chooses and builds
 *   kwhet_enqueue       as often as you like
 *
 * Winners come from the kwhet command, which kwhet_tune and kwhet_tune_in_background can run for
 * you.
 *
 * Handles and plans may be shared between threads. The library never exits or aborts, never
 * itself changes the database, and prints (to standard error) only if KWHET_LOG is set. A function
 * that fails sets its `out` to NULL and leaves the reason for kwhet_error. */
#ifndef KWHET_H
#define KWHET_H

#include <stddef.h>

#if !defined(CL_TARGET_OPENCL_VERSION) && !defined(__OPENCL_CL_H)
#define CL_TARGET_OPENCL_VERSION 300
#ifndef CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif
#endif
#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kwhet_status {
  KWHET_OK = 0,
  KWHET_INVALID_ARGUMENT = 1, /* a NULL, or arguments that do not match the plan */
  KWHET_UNKNOWN_KERNEL = 2,   /* no such built-in, stored template or file */
  KWHET_BAD_SHAPE = 3,        /* an unknown or missing key, a bad value, or an overflow */
  KWHET_TEMPLATE_ERROR = 4,   /* a mistake in the template, cited by file and line */
  KWHET_UNSUPPORTED = 5,      /* the device lacks the type or the memory, or no variant fits it */
  KWHET_BUILD_ERROR = 6,      /* the OpenCL compiler refused the source */
  KWHET_OPENCL_ERROR = 7,     /* another OpenCL call failed */
  KWHET_DATABASE_ERROR = 8,   /* a kernel cannot be read from the database, or a winner stored */
  KWHET_OUT_OF_MEMORY = 9,    /* on the host */
  KWHET_SYSTEM_ERROR = 10,    /* a file or other resource of the system */
  KWHET_CANCELLED = 11        /* by the progress callback of kwhet_tune */
} kwhet_status;

typedef struct kwhet kwhet;
typedef struct kwhet_plan kwhet_plan;

/* An argument as for clSetKernelArg: the address of a scalar, a cl_mem or a cl_sampler. */
typedef struct {
  size_t size;
  const void *value;
} kwhet_arg;

#define KWHET_ARG(x) \
  { sizeof(x), &(x) }

/* Opens a handle, which retains `context`. A NULL `db_path` means $KWHET_DB, else kwhet/kwhet.db
 * in the user's data folder. A database that is missing, locked, damaged or too new is no error. If
 * $KWHET_RECORD names a file, the handle notes there each kernel and shape that it plans. If
 * $KWHET_TUNE is "background" or "background,SECONDS", it calls kwhet_tune_in_background, and
 * ignores any failure of that.
 */
kwhet_status kwhet_open(cl_context context, cl_device_id device, const char *db_path, kwhet **out);

/* Gives up the handle. Its plans stay usable. Accepts NULL. */
void kwhet_close(kwhet *k);

/* Chooses and builds the best variant of `kernel` for `shape`, such as "n=1.2M,taps=58". `kernel`
 * is a path ending in .lua, else a template tuned into the database, else a built-in;
 * "builtin:NAME" insists on the last. A handle reads each template's files once. */
kwhet_status kwhet_plan_create(kwhet *k, const char *kernel, const char *shape, kwhet_plan **out);

/* Work that the plan has enqueued may still be in flight. Accepts NULL. */
void kwhet_plan_destroy(kwhet_plan *plan);

/* Enqueues one call on `queue`, which is for the handle's device and may be out of order, and waits
 * for nothing. The call starts after the events in `wait_list`. If `done` is not NULL it receives
 * an event, which the caller releases, that completes when the whole call has.
 *
 * A buffer may be larger than its array, and that of an empty array may be NULL. An array that is
 * written must not overlap another. Calls of a plan with scratch memory may wait for one another.
 */
kwhet_status kwhet_enqueue(kwhet_plan *plan, cl_command_queue queue, size_t arg_count,
                           const kwhet_arg *args, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *done);

/* As kwhet_enqueue. offsets[i] is where array i starts in its buffer, in elements, and is 0 for a
 * scalar or an image. NULL means all 0. With leading dimensions in the plan's shape, such as
 * "lda=5000", the arrays are blocks of larger ones. What lies between their rows is never written,
 * and blocks of one buffer may be passed together if they share no element that is written.
 *
 * Every built-in takes any offset. A template without `offsets = true` takes only those at which
 * the device allows a sub-buffer, and refuses others with KWHET_UNSUPPORTED. */
kwhet_status kwhet_enqueue_at(kwhet_plan *plan, cl_command_queue queue, size_t arg_count,
                              const kwhet_arg *args, const size_t *offsets, cl_uint wait_count,
                              const cl_event *wait_list, cl_event *done);

/* Gives the plan a better variant, if the database has one by now. That takes some microseconds if
 * the database has not changed, and otherwise as long as making a plan. Other threads may go on
 * using the plan, and never wait for this. After a failure the plan works as before. */
kwhet_status kwhet_plan_refresh(kwhet_plan *plan);

/* A fact about the plan as it is now, valid for the plan's lifetime, or NULL for an unknown key:
 *   "origin"      "tuned", "nearest", "stale", "preset" or "default"
 *   "why"         a sentence on how the variant was chosen
 *   "config"      its parameters, as a JSON object
 *   "source"      its OpenCL source
 *   "shape"       the shape in its stored form
 *   "variant"     its hash, as in the database's views
 *   "built_from"  "binary", "source", or "nothing" if the shape needs no launch
 *   "tuning"      in the background: "off", "waiting", "running", "done", "out_of_time", or
 *                 "failed: " and the reason */
const char *kwhet_plan_info(const kwhet_plan *plan, const char *key);

/* Valid during the call that reports it. Later releases may add fields at its end. */
typedef struct {
  double fraction;      /* an estimate that rises from 0, and is 1 only at a successful end */
  size_t trials;        /* the variants tried so far, in earlier runs too */
  double best_ms;       /* the time of the fastest of them, or 0 */
  const char *activity; /* a few words, such as "timing the finalists" */
} kwhet_progress;

/* A field that is 0 takes its default, and a NULL for the whole takes all of them. */
typedef struct {
  size_t size;    /* sizeof(kwhet_tune_options) */
  double seconds; /* the budget */
  size_t trials;  /* the most variants for a shape, stored ones included */
  /* Is called on the caller's thread, about ten times a second. Any result but 0 cancels. */
  int (*progress)(void *user, const kwhet_progress *progress);
  void *user;
} kwhet_tune_options;

/* Tunes `kernel` at `shape`, and returns when the winner is stored. With neither `seconds` nor
 * `trials`, the budget is 30 s. The first verified winner is always waited for. Trials are kept
 * however it ends, and the next call resumes.
 *
 * The work is done in a process of its own by the kwhet command: $KWHET_COMMAND, else the one
 * beside this library, else the one on the path. The device should be idle. If the handle's plans
 * are called meanwhile, the times count as those of the background do. */
kwhet_status kwhet_tune(kwhet *k, const char *kernel, const char *shape,
                        const kwhet_tune_options *options);

/* From now on, the shapes of plans that the handle makes or refreshes are tuned at low priority,
 * the most used first, for `seconds` in all (by default 300). Another call sets a new budget. It
 * takes no `progress`. The tuning ends with the handle and its plans, or with the application, and
 * the next run resumes. Its times never displace a winner that was timed while the device was
 * quiet. */
kwhet_status kwhet_tune_in_background(kwhet *k, const kwhet_tune_options *options);

/* Describes a kernel's shape keys, arguments and parameters as JSON, without building anything.
 * `shape` may be partial or NULL. The caller frees `*json` with free(). */
kwhet_status kwhet_describe(kwhet *k, const char *kernel, const char *shape, char **json);

/* An array that the caller has for the argument `name`. `type` is "f32", say, or NULL if any will
 * do. Axes of size 1 may be left out. */
typedef struct {
  const char *name, *type;
  size_t rank;
  const size_t *extents;
} kwhet_array;

/* Completes `shape`, which may be partial or NULL, from some of a kernel's arrays: their extents
 * give the sizes, and their types the choices that decide those. It fails if an extent contradicts
 * the rest, but not if a type does. The caller frees `*whole` with free(). */
kwhet_status kwhet_infer_shape(kwhet *k, const char *kernel, const char *shape, size_t array_count,
                               const kwhet_array *arrays, char **whole);

/* Likewise, but takes the arrays' own types wherever the kernel has them. kwhet_infer_shape widens
 * some unless `shape` names them: it gives f32 for arrays of f16, say. */
kwhet_status kwhet_infer_shape_keeping_types(kwhet *k, const char *kernel, const char *shape,
                                             size_t array_count, const kwhet_array *arrays,
                                             char **whole);

/* This thread's last failure, or "". Valid until the thread's next call into the library. */
const char *kwhet_error(void);

#ifdef __cplusplus
}
#endif

#endif
