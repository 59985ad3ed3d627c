#include "tuner/cli/program/layer.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/os/system.h"
#include "runtime/layer/follow/capture_format.h"

// In a build folder and in the wheel, it lies beside the command.
static kw_status find_layer(const char **path) {
  static const char *const places[] = {".", KWHET_LIBRARY_FOLDER "/kwhet"};
  text own = {0};
  path_add_own_folder(&own);
  const char *folder = must_format("%s", text_string(&own));
  text_free(&own);
  for (size_t i = 0; i < COUNT_OF(places); i++) {
    path_add_normal(must_format("%s/%s/" LAYER_FILE, folder, places[i]), &own);
    *path = must_format("%s", text_string(&own));
    text_free(&own);
    if (file_inspect(*path).kind != FILE_REGULAR) continue;
    if (!strstr(*path, OS_LIST_SEPARATOR)) return KW_OK;
    return FAIL(KW_SYSTEM, "OPENCL_LAYERS cannot name %s, since that has a " OS_LIST_SEPARATOR_NAME,
                *path);
  }
  return FAIL(KW_SYSTEM, "the layer is missing: there is no %s", *path);
}

void layered_program_set(layered_program *p, const char *variable, const char *value) {
  p->variables[p->program.variable_count++] = (named_text){variable, value};
}

// A loader puts the first layer of the list nearest to the driver, so others still see the
// program's own calls. Another copy of kwhet's is left out.
static const char *with_other_layers(const char *layer) {
  const char *all = layer;
  for (const char *at = system_variable("OPENCL_LAYERS"); at && *at;
       at += strspn(at, OS_LIST_SEPARATOR)) {
    const char *other = must_format("%.*s", (int)strcspn(at, OS_LIST_SEPARATOR), at);
    if (*other && strcmp(path_name(other), LAYER_FILE) != 0)
      all = must_format("%s" OS_LIST_SEPARATOR "%s", all, other);
    at += strlen(other);
  }
  return all;
}

kw_status layered_program_open(const invocation *given, arena *memory, layered_program *out) {
  const size_t count = given->quoted_count;
  const char *layer;
  if (count != given->operand_count)
    return FAIL(KW_INVALID, "the program goes after `--`, but '%s' comes before",
                given->operands[0]);
  TRY(find_layer(&layer));
  const char **words = (const char **)must_alloc_in(memory, count + 1, sizeof *words);
  memcpy((void *)words, (const void *)given->operands, count * sizeof *words);
  out->program = (attached_program){words, out->variables, 0};
  layered_program_set(out, "OPENCL_LAYERS", with_other_layers(layer));
  return KW_OK;
}
