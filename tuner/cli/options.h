// Commands, their options, and reading them from the command line.
#ifndef KWHET_TUNER_CLI_OPTIONS_H
#define KWHET_TUNER_CLI_OPTIONS_H

#include <stdint.h>

#include "base/text.h"

typedef struct {
  const char *name;   // with its dashes
  const char *value;  // what its value is called; NULL if it takes none
  const char *help;
  bool repeats;
} option;

typedef struct {
  const char **operands;
  named_text *options;  // in the order given; the content of one without a value is ""
  size_t operand_count, option_count;
  size_t quoted_count;  // the last so many operands came after `--`
} invocation;

struct context;

typedef struct {
  const char *name, *operands, *summary;
  size_t least_operands, most_operands;
  const option *options;  // besides the common ones; the last one's name is NULL
                          // The context is zeroed, and is closed afterwards.
  kw_status (*run)(struct context *c, const invocation *given);
} command;

extern const option common_options[];

// The caller frees `out` whatever the outcome.
kw_status invocation_parse(const command *c, int argc, char **argv, invocation *out);
void invocation_free(invocation *given);
void command_print_help(const command *c);

// The command's own options, and then the common ones. Returns how many there are.
enum { MOST_OPTIONS = 32 };
size_t command_options(const command *c, const option *all[MOST_OPTIONS]);

// The value of the option's `n`th use, or NULL.
const char *option_nth(const invocation *given, const char *name, size_t n);
const char *option_text(const invocation *given, const char *name);
// These leave `out` alone if the option was not given.
kw_status option_integer(const invocation *given, const char *name, uint64_t least, uint64_t most,
                         uint64_t *out);
// The position of its value among `names`, which ends with NULL. An empty name is never taken.
kw_status option_choice(const invocation *given, const char *name, const char *const *names,
                        size_t *out);
kw_status option_duration(const invocation *given, const char *name, bool may_be_zero, double *out);
// A duration above zero.
kw_status option_seconds(const invocation *given, const char *name, double *out);

#endif
