// The manual page: the text of manual.roff, with the commands and options put in from their tables.
#include <stdio.h>
#include <string.h>

#include "base/resources.h"
#include "tuner/cli/commands/all.h"

static void add_roff(text *out, const char *plain) {
  for (; *plain; plain++) {
    const char *escape = *plain == '-'    ? "\\-"
                         : *plain == '\'' ? "\\(aq"
                         : *plain == '`'  ? ""
                                          : NULL;
    text_add_bytes(out, escape ? escape : plain, escape ? strlen(escape) : 1);
  }
}

static void add_options(text *out, const option *options) {
  for (const option *o = options; o && o->name; o++) {
    text_add(out, ".TP\n\\fB");
    add_roff(out, o->name);
    text_printf(out, "\\fR \\fI%s\\fR\n", o->value ? o->value : "");
    add_roff(out, o->help);
    text_add(out, "\n");
  }
}

void manual_print(const char *version) {
  resource_parts parts = {0};
  text *listed = resource_part(&parts, "COMMANDS"), page = {0};
  for (const command *const *c = commands; *c; c++) {
    text_printf(listed, ".SS kwhet %s %s\n%s.\n", (*c)->name, (*c)->operands, (*c)->summary);
    add_options(listed, (*c)->options);
  }
  add_options(resource_part(&parts, "OPTIONS"), common_options);
  text_add(resource_part(&parts, "VERSION"), version);
  resource_fill("cli/commands/manual.roff", &parts, &page);
  fputs(text_string(&page), stdout);
  text_free(&page);
}
