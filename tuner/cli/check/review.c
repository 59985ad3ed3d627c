#include "tuner/cli/check/review.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os/path.h"
#include "generator/shapes.h"
#include "runtime/catalog.h"
#include "tuner/cli/check/check.h"
#include "tuner/formats/json.h"

// The cases are the samples of small primes and of ragged sizes, which take Oclgrind well under a
// second. A kernel that takes longer is passed over, as is one whose arrays stay large, since
// Oclgrind would be long in filling them.
enum { FIRST_SAMPLE = 1, LAST_SAMPLE = 2, MOST_SIZE = 600, MOST_BYTES = 1 << 19 };
static const double most_run_seconds = 2;

static size_t bytes_of(const gen_problem *problem) {
  size_t bytes = 0;
  for (size_t i = 0; i < problem->arg_count; i++) bytes += problem->args[i].bytes;
  return bytes;
}

static kw_status simulate(check_pass *p, const tune_problem *problem) {
  const bundle *files = &problem->template->files;
  const char *shapes[GEN_SAMPLES];
  pool_open(&p->pool,
            &(worker_settings){&p->context.device, p->context.device_index, &p->context.folder,
                               .run_limit = most_run_seconds, .build_limit = USUAL_BUILD_SECONDS});
  TRY(bundle_open_files(&p->template.files, files->folder, files->files, files->count));
  p->template.files.read_tree = files->read_tree;
  TRY(catalog_load_files(&p->template, &p->context.device));
  TRY(gen_shape_samples(&p->template, problem->at.shape, MOST_SIZE, &p->memory, shapes));
  for (size_t i = FIRST_SAMPLE; i <= LAST_SAMPLE; i++) {
    gen_problem there;
    if (gen_problem_create(&p->template, shapes[i], &there)) continue;
    if (!user_data_lacks(&p->data, &there) && bytes_of(&there) <= MOST_BYTES)
      APPEND(p->cases, p->count, (check_case){shapes[i], SIMULATE_REFERENCE});
    gen_problem_free(&there);
  }
  return check_under_oclgrind(p);
}

static void note_finding(const json_t *finding, text *notes) {
  const json_t *place = json_object_get(finding, "place");
  text_add(notes, "finding ");
  if (place)
    text_printf(notes, "%s:%d: ", path_name(json_text_at(place, "file")),
                (int)json_number_at(place, "line"));
  text_printf(notes, "%s: %s\n", json_text_at(finding, "kind"), json_text_at(finding, "message"));
}

static kw_status look_for_mistakes(const context *c, const tune_problem *problem, text *notes) {
  check_pass *p = must_alloc(1, sizeof *p);
  *p = (check_pass){.findings = json_array(), .notes = json_array(), .context = *c};
  const kw_status status = simulate(p, problem);
  if (!status && json_array_size(p->findings)) {
    fprintf(stderr,
            "kwhet: warning: %s is left as it is written, since Oclgrind finds this in it:\n",
            problem->template->name);
    findings_print(p->findings, stderr);
    note_finding(json_array_get(p->findings, 0), notes);
  }
  check_pass_close(p);
  json_decref(p->findings);
  json_decref(p->notes);
  free(p);
  return status;
}

kw_status review_kernel(const context *c, const tune_problem *problem, bool is_exact) {
  text notes = {0};
  text_add(&notes, is_exact ? "exact\n" : "");
  kw_status status = path_has_program("oclgrind") ? look_for_mistakes(c, problem, &notes) : KW_OK;
  if (!status)
    status = bundle_put_derived(&problem->template->files, BUNDLE_NOTES, text_string(&notes));
  text_free(&notes);
  return status;
}
