// kwhet exec
#include "base/memory.h"
#include "base/os/path.h"
#include "base/os/system.h"
#include "runtime/layer/follow/capture_format.h"
#include "tuner/cli/context.h"
#include "tuner/cli/program/layer.h"

// The program may change its working folder before it uses OpenCL.
static const char *whole_database_path(context *c, const invocation *given) {
  text whole = {0};
  if (db_resolve_path(option_text(given, "--db"), &c->db_path)) return "";
  path_add_absolute(c->db_path.data, &whole);
  return must_keep_text(&c->memory, &whole);
}

// An installed layer does not lie beside the command, which need not be on the path.
static const char *own_path(context *c) {
  text folder = {0}, path = {0};
  path_add_own_folder(&folder);
  path_add_program(text_string(&folder), "kwhet", &path);
  text_free(&folder);
  return must_keep_text(&c->memory, &path);
}

static kw_status run(context *c, const invocation *given) {
  layered_program p;
  if (option_text(given, "--device") || option_text(given, "--json"))
    return FAIL(KW_INVALID, "exec takes neither --device nor --json: those are the program's own");
  TRY(layered_program_open(given, &c->memory, &p));
  layered_program_set(&p, "KWHET_DB", whole_database_path(c, given));
  layered_program_set(&p, LAYER_RECORDS_TO, "");
  if (option_text(given, "--verify")) layered_program_set(&p, LAYER_VERIFIES, "1");
  if (system_variable("KWHET_TUNE") && !system_variable("KWHET_COMMAND"))
    layered_program_set(&p, "KWHET_COMMAND", own_path(c));
  return attached_become(&p.program);
}

static const option options[] = {
    {"--verify", NULL, "compare each winner with the program's own kernel before it is used",
     false},
    {0},
};

const command exec_command = {"exec",
                              "-- PROGRAM [ARG]...",
                              "Run a program with the winners of its kernels",
                              1,
                              SIZE_MAX,
                              options,
                              run};
