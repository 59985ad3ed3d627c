#include "tuner/cli/commands/all.h"

#include <string.h>

extern const command devices_command, list_command, new_command, check_command, tune_command,
    exec_command, capture_command, run_command, report_command, emit_command, replay_command,
    db_export_command, db_import_command, db_prune_command;

const command *const commands[] = {
    &devices_command, &list_command,      &new_command,       &check_command,    &tune_command,
    &exec_command,    &capture_command,   &run_command,       &report_command,   &emit_command,
    &replay_command,  &db_export_command, &db_import_command, &db_prune_command, NULL};

const command *command_named(int count, char **words, int *length) {
  for (const command *const *c = commands; *c && count > 0; c++) {
    const char *name = (*c)->name;
    const size_t first = strcspn(name, " ");
    *length = name[first] ? 2 : 1;
    if (strlen(words[0]) == first && !strncmp(words[0], name, first) &&
        (!name[first] || (count > 1 && !strcmp(words[1], name + first + 1))))
      return *c;
  }
  return NULL;
}
