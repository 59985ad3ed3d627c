// The kwhet command: finds the subcommand, and turns its status into an exit code.
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/os/startup.h"
#include "base/suggest.h"
#include "runtime/tuning_protocol.h"
#include "tuner/cli/commands/all.h"
#include "tuner/cli/context.h"
#include "tuner/cli/in_app/main.h"
#include "tuner/cli/table.h"
#include "tuner/engine/worker/main.h"
#include "tuner/engine/worker/protocol.h"
#include "tuner/formats/kernels/tree.h"

enum { MOST_COMMANDS = 32 };

// Whether the command is in the group, or there is no group.
static bool is_in(const command *c, const char *group) {
  return !group || (!strncmp(c->name, group, strlen(group)) && c->name[strlen(group)] == ' ');
}

static void print_help(const char *group) {
  table t = {.alignment = "ll"};
  puts(
      "Usage: kwhet COMMAND [OPTION]...\n\nFinds the fastest correct variant of an OpenCL "
      "kernel.\n");
  for (const command *const *c = commands; *c; c++) {
    if (is_in(*c, group)) TABLE_ROW(&t, (*c)->name, (*c)->summary);
  }
  table_print(&t, "  ");
  puts("\n`kwhet COMMAND --help` lists a command's options.");
}

static kw_status perform(const command *c, int argc, char **argv) {
  invocation given;
  kw_status status = invocation_parse(c, argc, argv, &given);
  if (!status && option_text(&given, "--help")) {
    command_print_help(c);
  } else if (!status) {
    context opened = {0};
    status = c->run(&opened, &given);
    context_close(&opened);
  }
  invocation_free(&given);
  return status;
}

// Moves the first word that is not a common option, or its value, to the front, if there is one.
static void bring_forward(int count, char **words) {
  int at = 0;
  for (; at < count && words[at][0] == '-'; at++) {
    for (const option *o = common_options; o->name; o++) {
      if (o->value && !strcmp(words[at], o->name) && at + 1 < count) at++;
    }
  }
  if (at >= count) return;
  char *word = words[at];
  memmove((void *)(words + 1), (void *)words, (size_t)at * sizeof *words);
  words[0] = word;
}

static bool is_group(const char *word) {
  for (const command *const *c = commands; *c; c++) {
    if (is_in(*c, word)) return true;
  }
  return false;
}

// `group` is NULL at the top level. The words name no command in it.
static kw_status explain(const char *group, int count, char **words) {
  const char *word = count ? words[0] : "-", *names[MOST_COMMANDS];
  if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) {
    print_help(group);
    return KW_OK;
  }
  if (*word == '-') {
    return FAIL(KW_INVALID, "a command is needed; `kwhet %s%s--help` lists them",
                group ? group : "", group ? " " : "");
  }
  size_t known = 0;
  for (const command *const *c = commands; *c; c++) {
    if (is_in(*c, group)) names[known++] = (*c)->name + (group ? strlen(group) + 1 : 0);
  }
  error_set_unknown("command", word, names, known);
  return KW_INVALID;
}

static kw_status run(int count, char **words) {
  bring_forward(count, words);
  const int in_group = count && is_group(words[0]);
  if (in_group) bring_forward(count - 1, words + 1);
  int length;
  const command *c = command_named(count, words, &length);
  if (c) return perform(c, count - length, words + length);
  return explain(in_group ? words[0] : NULL, count - in_group, words + in_group);
}

int main(int argc, char **argv) {
  startup(&argc, &argv);
  const char *first = argc > 1 ? argv[1] : "";
  if (argc == 2 && !strcmp(first, WORKER_COMMAND)) return worker_main(tree_read);
  if (argc == 2 && !strcmp(first, TUNING_COMMAND)) return in_app_main();
  kw_status status = KW_OK;
  if (argc == 2 && !strcmp(first, "--version")) {
    puts("kwhet " KWHET_VERSION);
  } else if (!strcmp(first, "__manual")) {
    manual_print(KWHET_VERSION);
  } else if (!strcmp(first, "__complete")) {
    completions_print(argc - 2, argv + 2);
  } else {
    status = run(argc - 1, argv + 1);
  }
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
