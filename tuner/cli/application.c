#include "tuner/cli/application.h"

kw_status application_open(const context *c, kwhet **out) {
  cl_int code;
  *out = NULL;
  cl_context cl = clCreateContext(NULL, 1, &c->device.handle, NULL, NULL, &code);
  TRY(opencl_check(code, "creating a context"));
  const kw_status status = (kw_status)kwhet_open(cl, c->device.handle, c->db_path.data, out);
  clReleaseContext(cl);
  if (!status) text_free(&(*out)->record_path);
  return status;
}
