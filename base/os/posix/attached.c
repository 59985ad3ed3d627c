#include "base/os/attached.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

// A shell adds this to the number of the signal that ended a program.
enum { SIGNAL_STATUS = 128 };

static bool is_replaced(const attached_program *program, const char *entry) {
  for (size_t i = 0; i < program->variable_count; i++) {
    const size_t length = strlen(program->variables[i].name);
    if (!strncmp(entry, program->variables[i].name, length) && entry[length] == '=') return true;
  }
  return false;
}

static char **environment_of(const attached_program *program) {
  char **all = NULL;
  size_t count = 0;
  for (char **entry = environ; *entry; entry++) {
    if (!is_replaced(program, *entry)) APPEND(all, count, *entry);
  }
  for (const named_text *v = program->variables; v < program->variables + program->variable_count;
       v++)
    APPEND(all, count, (char *)must_format("%s=%s", v->name, v->content));
  APPEND(all, count, NULL);
  return all;
}

static kw_status cannot_run(const attached_program *program, int error) {
  const char *name = program->words[0];
  const bool is_here = error == ENOENT && !strchr(name, '/') && access(name, X_OK) == 0;
  return FAIL(KW_SYSTEM, "cannot run %s: %s%s%s", name, strerror(error),
              is_here ? "; write ./" : "", is_here ? name : "");
}

// A handler, unlike ignoring the signal, is not passed on to the program.
static void do_nothing(int signal) {
  (void)signal;
}

kw_status attached_run(const attached_program *program, int *status) {
  char **environment = environment_of(program);
  struct sigaction before;
  pid_t id;
  int end = 0;
  sigaction(SIGINT, NULL, &before);
  if (before.sa_handler != SIG_IGN)
    sigaction(SIGINT, &(struct sigaction){.sa_handler = do_nothing}, NULL);
  const int error =
      posix_spawnp(&id, program->words[0], NULL, NULL, (char *const *)program->words, environment);
  while (!error && waitpid(id, &end, 0) < 0 && errno == EINTR) {
  }
  sigaction(SIGINT, &before, NULL);
  free((void *)environment);
  *status = WIFSIGNALED(end) ? SIGNAL_STATUS + WTERMSIG(end) : WEXITSTATUS(end);
  return error ? cannot_run(program, error) : KW_OK;
}

kw_status attached_become(const attached_program *program) {
  char **environment = environment_of(program);
  execvpe(program->words[0], (char *const *)program->words, environment);
  const int error = errno;
  free((void *)environment);
  return cannot_run(program, error);
}
