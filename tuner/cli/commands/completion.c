// Shell completion, from the tables of commands and options. The shells' scripts only ask this.
#include <stdio.h>
#include <string.h>

#include "runtime/catalog.h"
#include "tuner/cli/commands/all.h"
#include "tuner/engine/search/search.h"

static void offer(const char *word, size_t length, const char *typed) {
  if (strlen(typed) <= length && !strncmp(word, typed, strlen(typed)))
    printf("%.*s\n", (int)length, word);
}

// The first words of the commands or, after the name of a group, their second.
static void offer_commands(const char *group, const char *typed) {
  for (const command *const *c = commands; *c; c++) {
    const char *name = (*c)->name;
    const size_t length = strcspn(name, " ");
    if (!group && (c == commands || strncmp(c[-1]->name, name, length + 1) != 0))
      offer(name, length, typed);
    if (group && name[length] && strlen(group) == length && !strncmp(name, group, length))
      offer(name + length + 1, strlen(name + length + 1), typed);
  }
}

static void offer_kernels(const char *typed) {
  text path = {0};
  arena memory = {0};
  db *d = NULL;
  const char **names = NULL;
  size_t count = 0;
  if (!db_resolve_path(NULL, &path)) (void)db_open(path.data, DB_SERVE, 0, &d);
  if (catalog_names(d, &memory, &names, &count)) count = 0;
  for (size_t i = 0; i < count; i++) offer(names[i], strlen(names[i]), typed);
  db_close(d);
  arena_free(&memory);
  text_free(&path);
}

// Values that are written in lower case, as in "table|json", are the choices themselves.
static void offer_values(const option *o, const char *typed) {
  for (const strategy *const *s = strategies; *s && !strcmp(o->name, "--strategy"); s++)
    offer((*s)->name, strlen((*s)->name), typed);
  for (const char *at = o->value; *at >= 'a' && *at <= 'z'; at += *at == '|') {
    offer(at, strcspn(at, "|"), typed);
    at += strcspn(at, "|");
  }
}

void completions_print(int count, char **words) {
  if (count == 0) return;
  const char *typed = words[count - 1];
  int length;
  const command *c = command_named(count - 1, words, &length);
  if (!c) {
    if (count <= 2) offer_commands(count == 2 ? words[0] : NULL, typed);
    return;
  }
  const option *all[MOST_OPTIONS];
  const size_t option_count = command_options(c, all);
  for (size_t i = 0; i < option_count; i++) {
    if (!all[i]->value || strcmp(all[i]->name, words[count - 2]) != 0) continue;
    offer_values(all[i], typed);
    return;
  }
  for (size_t i = 0; i < option_count && *typed == '-'; i++)
    offer(all[i]->name, strlen(all[i]->name), typed);
  if (*typed != '-' && strstr(c->operands, "KERNEL")) offer_kernels(typed);
}
