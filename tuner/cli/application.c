#include "tuner/cli/application.h"

#include "tuner/formats/json.h"
#include "tuner/formats/kernels/tree.h"
#include "tuner/formats/t1/t1.h"

kw_status application_open(const context *c, const char *kernel, const gen_template *t,
                           kwhet **out) {
  cl_int code;
  *out = NULL;
  cl_context cl = clCreateContext(NULL, 1, &c->device.handle, NULL, NULL, &code);
  TRY(opencl_check(code, "creating a context"));
  const kw_status status = handle_open(cl, c->device.handle, c->db_path.data, out);
  clReleaseContext(cl);
  if (status) return status;
  (*out)->read_tree = tree_read;
  // The library cannot read a T1 file, so it is given the template that the file stands for now.
  return t1_is_path(kernel) ? handle_adopt(*out, kernel, &t->files) : KW_OK;
}

kw_status application_plan(const context *c, const char *kernel, const gen_template *t,
                           const char *shape, kwhet_plan **out) {
  kwhet *k;
  kw_status status = application_open(c, kernel, t, &k);
  if (!status) status = (kw_status)kwhet_plan_create(k, kernel, shape, out);
  kwhet_close(k);
  return status;
}

json_t *application_plan_json(const kwhet_plan *plan) {
  if (!plan) return json_null();
  const selection *s = plan->chosen;
  return json_pack("{so so ss so ss ss so}", "device", json_text(plan->handle->device.name),
                   "shape", json_text(plan->problem.shape), "origin", s->origin, "config",
                   json_parsed(s->variant.config), "variant", s->variant_name.hex, "built_from",
                   s->built_from, "why", json_text(text_string(&s->why)));
}
