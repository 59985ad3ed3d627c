#include "tuner/cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/suggest.h"
#include "tuner/cli/table.h"

const option common_options[] = {
    {"--db", "PATH", "the database (default: $KWHET_DB, else kwhet/kwhet.db in your data folder)",
     false},
    {"--device", "INDEX|NAME", "a number from `kwhet devices`, a part of a name, gpu or cpu",
     false},
    {"--json", NULL, "print JSON", false},
    {"--help", NULL, "print this help", false},
    {0},
};

size_t command_options(const command *c, const option *all[MOST_OPTIONS]) {
  size_t count = 0;
  for (const option *o = c->options; o && o->name; o++) all[count++] = o;
  for (const option *o = common_options; o->name; o++) all[count++] = o;
  return count;
}

// A compiler's option, such as -D, may have its value right after it.
static bool is_short(const char *word) {
  return word[1] >= 'A' && word[1] <= 'Z';
}

static kw_status find_option(const command *c, const char *word, const option **out) {
  const option *all[MOST_OPTIONS];
  const char *names[MOST_OPTIONS];
  const size_t count = command_options(c, all);
  char name[64];
  if (!strcmp(word, "-h")) word = "--help";
  snprintf(name, sizeof name, "%.*s", is_short(word) ? 2 : (int)strcspn(word, "="), word);
  for (size_t i = 0; i < count; i++) {
    names[i] = all[i]->name;
    *out = all[i];
    if (!strcmp(names[i], name)) return KW_OK;
  }
  error_set_unknown("option", name, names, count);
  return KW_INVALID;
}

// Reads the option at argv[*at], and moves past its value if that is the next word.
static kw_status parse_option(const command *c, int argc, char **argv, int *at, invocation *out) {
  const option *o;
  TRY(find_option(c, argv[*at], &o));
  const char *word = argv[*at];
  const char *equals = !is_short(word) ? strchr(word, '=')
                       : word[2]       ? word + 1
                                       : NULL,
             *value = equals ? equals + 1 : "";
  if (!o->value && equals) return FAIL(KW_INVALID, "%s takes no value", o->name);
  if (o->value && !equals) {
    if (*at + 1 == argc || !strncmp(argv[*at + 1], "--", 2)) {
      return FAIL(KW_INVALID, "%s needs a value: %s %s", o->name, o->name, o->value);
    }
    value = argv[++*at];
  }
  if (o->value && !o->repeats && option_text(out, o->name))
    return FAIL(KW_INVALID, "%s is given twice", o->name);
  APPEND(out->options, out->option_count, (named_text){o->name, value});
  return KW_OK;
}

kw_status invocation_parse(const command *c, int argc, char **argv, invocation *out) {
  *out = (invocation){0};
  bool only_operands = false;
  for (int at = 0; at < argc; at++) {
    if (only_operands || argv[at][0] != '-') {
      APPEND(out->operands, out->operand_count, argv[at]);
      out->quoted_count += only_operands;
    } else if (!strcmp(argv[at], "--")) {
      only_operands = true;
    } else {
      TRY(parse_option(c, argc, argv, &at, out));
    }
  }
  if (option_text(out, "--help")) return KW_OK;
  if (out->operand_count < c->least_operands)
    return FAIL(KW_INVALID, "%s needs %s", c->name, c->operands);
  if (out->operand_count > c->most_operands) {
    return FAIL(KW_INVALID, "unexpected '%s'; the usage is: kwhet %s %s",
                out->operands[c->most_operands], c->name, c->operands);
  }
  return KW_OK;
}

void invocation_free(invocation *given) {
  free((void *)given->operands);
  free(given->options);
}

void command_print_help(const command *c) {
  const option *all[MOST_OPTIONS];
  const size_t count = command_options(c, all);
  table t = {.alignment = "ll"};
  printf("Usage: kwhet %s %s%s[OPTION]...\n\n%s.\n\n", c->name, c->operands,
         *c->operands ? " " : "", c->summary);
  for (size_t i = 0; i < count; i++) {
    TABLE_ROW(&t, must_format("%s %s", all[i]->name, all[i]->value ? all[i]->value : ""),
              all[i]->help);
  }
  table_print(&t, "  ");
}

const char *option_nth(const invocation *given, const char *name, size_t n) {
  for (size_t i = 0; i < given->option_count; i++) {
    if (!strcmp(given->options[i].name, name) && n-- == 0) return given->options[i].content;
  }
  return NULL;
}

const char *option_text(const invocation *given, const char *name) {
  return option_nth(given, name, 0);
}

kw_status option_integer(const invocation *given, const char *name, uint64_t least, uint64_t most,
                         uint64_t *out) {
  const char *value = option_text(given, name);
  if (!value) return KW_OK;
  char *end;
  errno = 0;
  *out = strtoull(value, &end, 10);
  if (isdigit((unsigned char)*value) && !*end && !errno && *out >= least && *out <= most)
    return KW_OK;
  return FAIL(KW_INVALID, "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", but is '%s'",
              name, least, most, value);
}

kw_status option_choice(const invocation *given, const char *name, const char *const *names,
                        size_t *out) {
  const char *value = option_text(given, name);
  if (!value) return KW_OK;
  const size_t first = !*names[0];
  for (*out = first; names[*out]; ++*out) {
    if (!strcmp(names[*out], value)) return KW_OK;
  }
  error_set_unknown(name + strlen("--"), value, names + first, *out - first);
  return KW_INVALID;
}

kw_status option_duration(const invocation *given, const char *name, bool may_be_zero,
                          double *out) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  const char *value = option_text(given, name);
  if (!value) return KW_OK;
  char *end;
  const double number = strtod(value, &end);
  for (size_t i = 0; i < COUNT_OF(units); i++) {
    *out = number * units[i].seconds;
    const bool in_range = isfinite(*out) && (*out > 0 || (may_be_zero && *out == 0));
    if (end != value && !strcmp(end, units[i].name) && in_range) return KW_OK;
  }
  return FAIL(KW_INVALID,
              "%s must be a positive time such as 90s, 500ms, 5m, 1h or 7d, but is '%s'", name,
              value);
}

kw_status option_seconds(const invocation *given, const char *name, double *out) {
  return option_duration(given, name, false, out);
}
