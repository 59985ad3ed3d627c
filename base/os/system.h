// The machine, the environment and the terminal.
#ifndef KWHET_BASE_OS_SYSTEM_H
#define KWHET_BASE_OS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

// The number of cores that this process may use.
size_t system_cores(void);
double system_memory_bytes(void);

// An environment variable; but NULL in a program that has more privileges than its user.
const char *system_trusted_variable(const char *name);
void system_set_variable(const char *name, const char *value);
// Makes this process, and those that it starts, give way to others. Call it from the main thread.
void system_lower_priority(void);

// Sends what the process writes to standard output to standard error, or with `discards` nowhere,
// until the result is given to system_restore_output.
int system_divert_output(bool discards);
void system_restore_output(int diverted);

// The columns of the terminal that shows standard error, or 0 if that is not a terminal.
size_t system_terminal_columns(void);

#endif
