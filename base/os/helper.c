#include "base/os/helper.h"

void helper_program_close(helper_program *p) {
  text_free(&p->path);
  text_free(&p->environment);
}
