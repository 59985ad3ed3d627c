// kwhet check
#include "tuner/cli/check/check.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/os/path.h"
#include "base/os/signals.h"
#include "tuner/cli/given_data.h"
#include "tuner/cli/table.h"
#include "tuner/engine/devices.h"
#include "tuner/formats/json.h"

// Oclgrind is about a thousand times slower than a device.
enum { MOST_SIMULATED = 5000, MOST_ON_DEVICE = 5000000 };

static void print(const check_pass *simulated, const check_pass *real) {
  const size_t count = json_array_size(real->findings);
  if (real->context.json) {
    json_print(json_pack("{ss so sI sI sO sO}", "kernel", real->template.name, "device",
                         json_text(real->context.device.name), "simulated",
                         (json_int_t)simulated->completed, "compared", (json_int_t)real->completed,
                         "findings", real->findings, "notes", real->notes));
    return;
  }
  findings_print(real->findings, stdout);
  for (size_t i = 0; i < json_array_size(real->notes); i++)
    print_wrapped("", json_string_value(json_array_get(real->notes, i)));
  printf("%s: %zu finding%s, in %zu run%s under Oclgrind and %zu against the reference on %s.\n",
         real->template.name, count, count == 1 ? "" : "s", simulated->completed,
         simulated->completed == 1 ? "" : "s", real->completed, real->context.device.name);
}

// Oclgrind cannot run NVIDIA's own instructions, so its variants are those without them.
static kw_status check(check_pass *simulated, check_pass *real) {
  TRY(check_pass_open(real, false));
  if (real->count == 0 && json_array_size(real->findings) == 0)
    return FAIL(KW_UNSUPPORTED, "no variant applies at any small shape; give one with --shape");
  interrupts_catch();
  simulated->context.device.compute_capability = 0;
  if (!path_has_program("oclgrind")) {
    json_array_append_new(real->notes,
                          json_string("Install Oclgrind to look for races, divergent barriers, and"
                                      " accesses that are out of bounds or uninitialised."));
  } else if (check_pass_open(simulated, true)) {
    error_set("Oclgrind was not used: %s", error_text());
    json_array_append_new(real->notes, json_text(error_text()));
  } else {
    fprintf(stderr, "Running %zu cases under Oclgrind\n", simulated->count);
    TRY(check_under_oclgrind(simulated));
  }
  fprintf(stderr, "Comparing %zu cases with the reference\n", real->count);
  TRY(check_on_device(real));
  print(simulated, real);
  return json_array_size(real->findings)
             ? FAIL(KW_TEMPLATE, "%s has mistakes", real->given->operands[0])
             : KW_OK;
}

static kw_status run(context *c, const invocation *given) {
  check_pass *passes = must_alloc(2, sizeof *passes);
  json_t *findings = json_array(), *notes = json_array();
  kw_status status = devices_prepare_drivers(&c->folder);
  if (!status) status = context_open_for_templates(c, given);
  for (size_t i = 0; i < 2; i++)
    passes[i] =
        (check_pass){given, findings, notes, i ? MOST_ON_DEVICE : MOST_SIMULATED, .context = *c};
  if (!status) status = check(&passes[0], &passes[1]);
  for (size_t i = 0; i < 2; i++) check_pass_close(&passes[i]);
  free(passes);
  json_decref(findings);
  json_decref(notes);
  return status;
}

static const option options[] = {
    {"--shape", "SHAPE", "what the small shapes are made from (default: the first typical one)",
     false},
    {"--variants", "N", "how many to sample (default: 6)", false},
    {"--config", "JSON", "check only this variant", false},
    {"--seed", "N", "for the sample and the data (default: 0)", false},
    {"--timeout", "TIME", "the limit for one run (default: 10s)", false},
    INPUT_OPTIONS("data that the template cannot generate"),
    {0},
};

const command check_command = {
    "check", "KERNEL|FILE", "Look for mistakes in a template's kernels", 1, 1, options, run};
