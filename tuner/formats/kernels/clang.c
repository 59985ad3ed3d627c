// Finding and running Clang.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/path.h"
#include "base/os/program.h"
#include "base/os/system.h"
#include "tuner/formats/kernels/tree.h"

enum {
  OLDEST_CLANG = 14,
  NEWEST_CLANG = 30,
  MOST_SOURCE_BYTES = 1 << 20,
  MOST_DUMP_BYTES = 64 << 20
};
static const double most_seconds = 20;

// Those that this was written against come first.
static kw_status find_clang(arena *memory, const char **name) {
  const char *chosen = system_variable("KWHET_CLANG");
  *name = must_keep(memory, chosen ? chosen : "");
  if (**name) return KW_OK;
  for (int version = OLDEST_CLANG; version <= NEWEST_CLANG + 1; version++) {
    text candidate = {0};
    text_printf(&candidate, version <= NEWEST_CLANG ? "clang-%d" : "clang", version);
    *name = must_keep_text(memory, &candidate);
    if (path_has_program(*name)) return KW_OK;
  }
  return FAIL(
      KW_SYSTEM,
      "reading a kernel needs Clang %d or later; install it, as with `apt install clang`, or "
      "name it in KWHET_CLANG",
      OLDEST_CLANG);
}

typedef struct {
  text output, log;
  program_outcome outcome;
} dump;

static kw_status run(const char *source, const char *options, const char *form, arena *memory,
                     dump *out) {
  const char *const first[] = {"-x",
                               "cl",
                               "-cl-std=CL1.2",
                               "-target",
                               "spir64",
                               "-fsyntax-only",
                               "-w",
                               "-fno-color-diagnostics",
                               "-fno-crash-diagnostics",
                               "-ferror-limit=3",
                               "-Xclang",
                               form,
                               "-"};
  const char **words = must_alloc_in(memory, COUNT_OF(first) + strlen(options) + 2, sizeof *words);
  size_t count = 1;
  TRY(find_clang(memory, words));
  for (size_t i = 0; i < COUNT_OF(first); i++) words[count++] = first[i];
  char *rest = NULL, *lines = must_have(arena_string(memory, options));
  for (char *word = strtok_r(lines, "\n", &rest); word; word = strtok_r(NULL, "\n", &rest))
    words[count++] = word;
  return program_run(&(program_call){words, source, MOST_DUMP_BYTES, most_seconds}, &out->output,
                     &out->log, &out->outcome);
}

// The JSON leaves out a required group's size, which the plain dump has.
static kw_status find_groups(const char *source, const char *options, arena *memory, text *groups) {
  dump plain = {0};
  const kw_status status = run(source, options, "-ast-dump", memory, &plain);
  for (const char *at = text_string(&plain.output); (at = strstr(at, "ReqdWorkGroupSizeAttr"));) {
    const size_t length = strcspn(at, "\n");
    text_printf(groups, "%.*s\n", (int)length, at);
    at += length;
  }
  text_free(&plain.output);
  text_free(&plain.log);
  return status;
}

static void refuse(const dump *d, text *tree) {
  text reason = {0};
  const char *log = text_string(&d->log), *count = strstr(log, " generated.");
  while (count && count > log && count[-1] != '\n') count--;
  if (d->outcome == PROGRAM_WROTE_TOO_MUCH) {
    text_printf(&reason, "it is too long or too deeply nested: Clang's tree of it is over %d MiB",
                MOST_DUMP_BYTES >> 20);
  } else if (d->outcome == PROGRAM_FAILED && count && count > log) {
    text_printf(&reason, "it does not compile:\n%.*s", (int)(count - log - 1), log);
  } else if (d->outcome == PROGRAM_FAILED && strstr(log, "error") && !strstr(log, "Stack dump")) {
    text_printf(&reason, "it does not compile:\n%s", log);
  } else {
    text_add(&reason, "Clang crashed on it, as it does on a source that is nested too deeply");
  }
  tree_refuse(text_string(&reason), tree);
  text_free(&reason);
}

static kw_status read_with_clang(const char *source, const char *options, arena *memory, dump *d,
                                 text *tree) {
  TRY(run(source, options, "-ast-dump=json", memory, d));
  if (d->outcome == PROGRAM_TOO_SLOW)
    return FAIL(KW_SYSTEM, "Clang was still reading it after %.0f s", most_seconds);
  if (d->outcome != PROGRAM_SUCCEEDED) {
    refuse(d, tree);
    return KW_OK;
  }
  text groups = {0};
  const char *json = text_string(&d->output);
  const kw_status status =
      strstr(json, "ReqdWorkGroupSizeAttr") ? find_groups(source, options, memory, &groups) : KW_OK;
  if (!status) tree_from_json(json, d->output.length, source, text_string(&groups), tree);
  text_free(&groups);
  return status;
}

kw_status tree_read(const char *source, const char *options, text *tree) {
  if (strlen(source) > MOST_SOURCE_BYTES) {
    tree_refuse("it is over 1 MiB, with its headers", tree);
    return KW_OK;
  }
  arena memory = {0};
  dump d = {0};
  const kw_status status = read_with_clang(source, options, &memory, &d, tree);
  text_free(&d.output);
  text_free(&d.log);
  arena_free(&memory);
  return status;
}
