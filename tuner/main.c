// The kwhet command: finds the subcommand, and turns its status into an exit code.
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "tuner/cli/options.h"
#include "tuner/cli/table.h"
#include "tuner/worker/worker.h"

extern const command devices_command, list_command, tune_command, report_command, emit_command,
    replay_command;

static const command *const commands[] = {&devices_command, &list_command, &tune_command,
                                          &report_command,  &emit_command, &replay_command};

static void print_help(void) {
  table t = {.alignment = "ll"};
  puts(
      "Usage: kwhet COMMAND [OPTION]...\n\nFinds the fastest correct variant of an OpenCL "
      "kernel.\n");
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    TABLE_ROW(&t, commands[i]->name, commands[i]->summary);
  table_print(&t, "  ");
  puts("\n`kwhet COMMAND --help` lists a command's options.");
}

static kw_status run_command(const command *c, int argc, char **argv) {
  invocation given;
  kw_status status = invocation_parse(c, argc, argv, &given);
  if (!status && option_text(&given, "--help")) {
    command_print_help(c);
  } else if (!status) {
    status = c->run(&given);
  }
  invocation_free(&given);
  return status;
}

// The position of the command's name, after any common options.
static int command_position(int argc, char **argv) {
  int at = 1;
  for (; at < argc && argv[at][0] == '-'; at++) {
    for (const option *o = common_options; o->name; o++) {
      if (o->value && !strcmp(argv[at], o->name) && at + 1 < argc) at++;
    }
  }
  return at;
}

static kw_status run_without_command(int argc, char **argv) {
  if (argc == 2 && !strcmp(argv[1], "--version")) {
    puts("kwhet " KWHET_VERSION);
    return KW_OK;
  }
  const char *word = argc == 2 ? argv[1] : "";
  if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0 && strcmp(word, "help") != 0) {
    return FAIL(KW_INVALID, "a command is needed; `kwhet --help` lists them");
  }
  print_help();
  return KW_OK;
}

static kw_status run(int argc, char **argv) {
  const int at = command_position(argc, argv);
  if (at == argc || !strcmp(argv[at], "help")) return run_without_command(argc, argv);
  const char *name = argv[at], *names[COUNT_OF(commands)];
  memmove((void *)(argv + 2), (void *)(argv + 1), (size_t)(at - 1) * sizeof *argv);
  for (size_t i = 0; i < COUNT_OF(commands); i++) {
    names[i] = commands[i]->name;
    if (!strcmp(name, names[i])) return run_command(commands[i], argc - 2, argv + 2);
  }
  error_set_unknown("command", name, names, COUNT_OF(names));
  return KW_INVALID;
}

int main(int argc, char **argv) {
  if (argc == 2 && !strcmp(argv[1], WORKER_COMMAND)) return worker_main();
  kw_status status = run(argc, argv);
  if ((fflush(stdout) || ferror(stdout)) && !status) {
    status = FAIL(KW_SYSTEM, "cannot write the output: %s", strerror(errno));
  }
  if (!status) return 0;
  text message = {0};
  text_add_printable(&message, error_text());
  fprintf(stderr, "kwhet: %s\n", text_string(&message));
  text_free(&message);
  return status == KW_INVALID || status == KW_UNKNOWN_KERNEL || status == KW_BAD_SHAPE ? 2 : 1;
}
