// The estimates count the builds, verifications and calls that each step makes, and price them by
// what the reference took and by the best time so far. An error costs only a little search time, or
// a small overrun.
#include "tuner/engine/stages/budget.h"

#include <math.h>

#include "tuner/engine/measure/sampling.h"

// A GPU's workers build in parallel while it times, so it can afford more finalists than a CPU.
enum { LEAST_FINALISTS = 2, MOST_CPU_FINALISTS = 6, MOST_GPU_FINALISTS = 10 };

// Shares of the problem's whole time, so that a short tuning is not all finals.
static const double timing_share = 0.04;        // for timing the finalists
static const double finalists_share = 0.06;     // for building and verifying them, on a CPU
static const double most_reserved_share = 0.1;  // cap on time reserved for extra finalists

// Bounds on the time for timing the finalists. Below the least, there are too few rounds to tell a
// few percent from noise. Going above the most rarely changes the winner.
static const double least_timing_seconds = 0.3, most_timing_seconds = 3,
                    hurried_timing_seconds = 0.1;
// Timing needs no longer than this many seconds per finalist, plus this many calls of the best.
static const double enough_seconds_each = 0.25, enough_calls = 40;

// What a finalist costs. All workers build them first; the one that times them builds each again,
// from the driver's cache. It is verified after both builds, and its buffers are set up for each.
// Its calls are two to verify, about three to warm up, and at least five rounds.
static const double cached_build = 0.2, finalist_verifications = 3, finalist_calls = 10;
// A slow one is verified once and timed once. A reference that is not slow is timed beside them.
static const double slow_finalist_calls = 2, reference_calls = 4;

// What checking the winner costs. The other shapes need about six builds of it or of the reference,
// of which two run at once. Its binary takes one more.
static const double check_builds = 6, parallel_checks = 2, binary_builds = 1;
// Blocks take a further three builds, and as long as this many verifications.
static const double block_builds = 3, block_verifications = 18;
// Three of the shapes are large, and together as much work as this many of the tuned one. At each
// the reference runs once and the winner three times. Making, filling and comparing their arrays
// takes as long as about eight verifications.
static const double large_shapes = 2.5, check_calls = 7, check_verifications = 20;
// If calls are too slow for that, one reduced shape takes their place.
static const double reduced_share = 0.05;
// The share of the time that further slow calls may take, and that finals of slow variants may
// keep.
static const double slow_calls_share = 0.1, slow_finals_share = 0.5;
// Messages, the tiny shapes and the commits.
static const double check_overhead_seconds = 0.2;

// Past the deadline, a running job gets time for this many builds, plus a worker's start.
static const double last_chance_builds = 10, last_chance_seconds = 5;

// Without a deadline, the finals are kept in proportion to the time spent so far.
static double whole_seconds(const time_budget *b, double now) {
  return (isfinite(b->deadline) ? b->deadline : now) - b->started;
}

bool budget_affords(const time_budget *b, double ms, double now) {
  return ms <= SLOW_CALL_MS || large_shapes * ms / 1e3 <= slow_calls_share * whole_seconds(b, now);
}

static double timing_seconds(const time_budget *b, double now) {
  return fmax(least_timing_seconds,
              fmin(timing_share * whole_seconds(b, now), most_timing_seconds));
}

// Short calls are timed in batches. A CPU's few finalists fit those into `least_timing_seconds`.
static double seconds_per_finalist(const time_budget *b, double best_ms) {
  const double sample_ms = b->on_cpu ? best_ms : fmax(best_ms, FINALS_BATCH_MS);
  return (1 / (double)b->workers + cached_build) * b->reference.build_seconds +
         finalist_verifications * b->reference.verify_seconds +
         (best_ms > SLOW_CALL_MS ? slow_finalist_calls : finalist_calls) * sample_ms / 1e3;
}

static double check_seconds(const time_budget *b, double best_ms, double now) {
  const double share = budget_affords(b, fmax(best_ms, b->reference.ms), now) ? 1 : reduced_share;
  const double builds = binary_builds + (check_builds + (b->takes_blocks ? block_builds : 0)) /
                                            fmin(parallel_checks, (double)b->workers);
  const double verifications = check_verifications + (b->takes_blocks ? block_verifications : 0);
  return builds * b->reference.build_seconds +
         share * (large_shapes * b->reference.ms + check_calls * best_ms) / 1e3 +
         verifications * b->reference.verify_seconds + check_overhead_seconds;
}

static double most_finalists(const time_budget *b, double best_ms, double now) {
  if (!b->on_cpu) return MOST_GPU_FINALISTS;
  const double affordable =
      finalists_share * whole_seconds(b, now) / seconds_per_finalist(b, best_ms);
  return floor(fmax(LEAST_FINALISTS, fmin(affordable, MOST_CPU_FINALISTS)));
}

// What is left before the deadline for building and verifying finalists.
static double spare_seconds(const time_budget *b, double best_ms, double now) {
  return b->deadline - now - check_seconds(b, best_ms, now) - timing_seconds(b, now);
}

double budget_finals_seconds(const time_budget *b, double best_ms, double now) {
  const double each = seconds_per_finalist(b, best_ms);
  const double reference =
      b->reference.ms > SLOW_CALL_MS ? 0 : reference_calls * b->reference.ms / 1e3;
  const double least =
      LEAST_FINALISTS * each + reference + timing_seconds(b, now) + check_seconds(b, best_ms, now);
  const double whole = b->deadline - b->started;
  const double wanted =
      least + fmin(most_finalists(b, best_ms, now) * each, most_reserved_share * whole);
  // The search may well find a variant whose finals are quick.
  return best_ms > LONG_CALL_MS
             ? fmin(wanted, slow_finals_share * fmax(0, whole - b->reference.ms / 1e3))
             : wanted;
}

// A GPU's trials are timed while the host is busy compiling, which can hide a short kernel's gain.
// So the finalists that time was reserved for are entered even if the search has run into that
// time.
static double least_finalists(const time_budget *b, double each, double now) {
  return b->on_cpu ? 1 : fmax(1, most_reserved_share * whole_seconds(b, now) / each);
}

// The default is always a finalist, so it is subtracted from the number that there is time for.
size_t budget_finalists(const time_budget *b, double best_ms, double now, bool must_hurry) {
  const double each = seconds_per_finalist(b, best_ms);
  const double places =
      fmax(spare_seconds(b, best_ms, now) / each - 1, least_finalists(b, each, now));
  return must_hurry ? 1 : (size_t)fmin(places, most_finalists(b, best_ms, now));
}

double budget_timing_ms(const time_budget *b, double best_ms, double now, bool must_hurry,
                        size_t count) {
  const bool is_late = must_hurry || spare_seconds(b, best_ms, now) < 0;
  const double enough = enough_seconds_each * (double)count + enough_calls * best_ms / 1e3;
  return 1e3 * fmin(is_late ? hurried_timing_seconds : timing_seconds(b, now), enough);
}

double budget_last_chance(const time_budget *b) {
  return b->deadline + last_chance_builds * b->reference.build_seconds + last_chance_seconds;
}
