// Every command. The name of one in a group is two words, as in "db export".
#ifndef KWHET_TUNER_CLI_COMMANDS_ALL_H
#define KWHET_TUNER_CLI_COMMANDS_ALL_H

#include "tuner/cli/options.h"

// The last is NULL.
extern const command *const commands[];

// The command that the first `length` words name, or NULL.
const command *command_named(int count, char **words, int *length);

// Prints the manual page, in roff.
void manual_print(const char *version);
// Prints what could stand in place of the last word of a command line, one to a line. If it prints
// nothing, a shell should offer files.
void completions_print(int count, char **words);

#endif
