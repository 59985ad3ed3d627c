// The machine, the environment and the terminal.
#ifndef KWHET_BASE_OS_SYSTEM_H
#define KWHET_BASE_OS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

// The number of cores that this process may use.
size_t system_cores(void);
double system_memory_bytes(void);

// As aligned_alloc, which Windows lacks. Only system_free_aligned frees the block.
void *system_alloc_aligned(size_t alignment, size_t bytes);
void system_free_aligned(void *block);

// The meaning of errno's value, or on Windows of GetLastError's. It lasts until this thread's next
// call.
const char *system_error_text(int code);

// An environment variable, or NULL. It lasts until this thread reads another.
const char *system_variable(const char *name);
// Likewise; but NULL in a program that has more privileges than its user.
const char *system_trusted_variable(const char *name);
// A NULL value removes it.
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
