// No preprocessor runs here. Every name after the word `include` is looked for, whether or not a
// condition or a comment hides it, so the identity covers more than the driver reads, never less.
#include "runtime/layer/follow/identity.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/os/system.h"

enum { MOST_HEADER_BYTES = 4 << 20 };

static const char spaces[] = " \t\r\n";

static const char *keep(program_identity *id, text *t) {
  const char *kept = t->failed ? NULL : arena_string(&id->memory, text_string(t));
  text_free(t);
  return kept;
}

static bool add_folder(program_identity *id, const char *folder) {
  text whole = {0};
  if (id->folder_count == MOST_HEADER_FOLDERS) return false;
  path_add_normal(folder, &whole);
  id->folders[id->folder_count] = keep(id, &whole);
  return id->folders[id->folder_count++] != NULL;
}

// The length of the word at `at`, in which quotes hold spaces.
static size_t word_length(const char *at) {
  size_t length = 0;
  for (bool is_quoted = false; at[length] && (is_quoted || !strchr(spaces, at[length])); length++)
    is_quoted ^= at[length] == '"';
  return length;
}

static bool take_folder(program_identity *id, const char **at) {
  text folder = {0};
  *at += strspn(*at, spaces);
  for (const char *end = *at + word_length(*at); *at < end; ++*at) {
    text_add_bytes(&folder, *at, **at != '"');
    id->has_quoted_folder |= **at == '"';
  }
  const bool is_added = !folder.failed && add_folder(id, text_string(&folder));
  text_free(&folder);
  return is_added;
}

// Options such as -include and -isystem, and files of options, lead to headers in other ways.
static bool read_options(program_identity *id, const char *at) {
  text others = {0};
  bool is_clear = true;
  while (is_clear && *(at += strspn(at, spaces))) {
    const size_t length = word_length(at);
    if (!strncmp(at, "-I", 2)) {
      at += 2;
      is_clear = take_folder(id, &at);
      continue;
    }
    is_clear = strncmp(at, "-i", 2) != 0 && *at != '@';
    text_printf(&others, "%s%.*s", others.length ? " " : "", (int)length, at);
    at += length;
  }
  id->options = keep(id, &others);
  return is_clear && id->options && add_folder(id, ".");
}

// The header at that path, which is read at most once. `*out` is NULL if there is none.
static bool read_header(program_identity *id, const char *path, const named_text **out) {
  text whole = {0}, content = {0};
  path_add_normal(path, &whole);
  size_t at = 0;
  // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): only headers with names are counted
  while (at < id->header_count && strcmp(id->headers[at].name, text_string(&whole)) != 0) at++;
  const bool is_new = at == id->header_count && file_inspect(path).kind == FILE_REGULAR;
  bool is_clear = !whole.failed;
  if (is_new) {
    is_clear &= id->header_count < MOST_HEADERS && !file_read(path, MOST_HEADER_BYTES, &content);
    const named_text read = {keep(id, &whole), keep(id, &content)};
    is_clear = is_clear && read.name && read.content;
    if (is_clear) id->headers[id->header_count++] = read;
  }
  *out = at < id->header_count ? &id->headers[at] : NULL;
  text_free(&whole);
  text_free(&content);
  return is_clear;
}

static bool try_header(program_identity *id, const char *folder, size_t folder_length,
                       const char *name, size_t length, const named_text **out) {
  text path = {0};
  if (!path_is_absolute(name)) text_printf(&path, "%.*s/", (int)folder_length, folder);
  text_add_bytes(&path, name, length);
  const bool is_clear = !path.failed && read_header(id, text_string(&path), out);
  text_free(&path);
  return is_clear;
}

// `name` starts with its quote or bracket. Drivers differ in where the working folder comes in
// their search, so a header there must not differ from the one that -I leads to.
static bool follow(program_identity *id, const char *name, const char *beside) {
  const bool is_quoted = *name++ == '"';
  const size_t length = strcspn(name, is_quoted ? "\"\n" : ">\n");
  const named_text *found = NULL, *other = NULL;
  if (beside && is_quoted &&
      !try_header(id, beside, (size_t)(path_name(beside) - beside), name, length, &found))
    return false;
  const bool is_beside = found != NULL;
  for (size_t i = 0; i < id->folder_count && !is_beside; i++) {
    if (found && i + 1 < id->folder_count && !id->has_quoted_folder) continue;
    if (!try_header(id, id->folders[i], strlen(id->folders[i]), name, length, &other)) return false;
    if (found && other && strcmp(found->content, other->content) != 0) return false;
    found = found ? found : other;
  }
  id->hash = hash_string(id->hash, found ? found->content : "\n#missing");
  return true;
}

static bool is_directive(const char *content, const char *word) {
  while (word > content && (word[-1] == ' ' || word[-1] == '\t')) word--;
  if (word == content || *--word != '#') return false;
  while (word > content && (word[-1] == ' ' || word[-1] == '\t')) word--;
  // Besides a line, a comment or a byte order mark may end before it.
  return word == content || word[-1] == '\n' || word[-1] == '\r' || word[-1] == '\xbf' ||
         (word - content > 1 && !strncmp(word - 2, "*/", 2));
}

// A directive whose operand is not written out takes it from a macro, or is #include_next.
static bool scan(program_identity *id, const char *content, const char *path) {
  static const char word[] = "include";
  for (const char *at = content; (at = strstr(at, word)); at++) {
    const char *operand = at + strlen(word) + strspn(at + strlen(word), " \t(");
    const bool is_named = *operand == '"' || *operand == '<';
    if (is_named ? !follow(id, operand, path) : is_directive(content, at)) return false;
  }
  return true;
}

// With these variables, drivers add options to every build.
static uint64_t with_added_options(uint64_t hash) {
  static const char *const variables[] = {"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS",
                                          "AMD_OCL_BUILD_OPTIONS_APPEND",
                                          "CLOVER_EXTRA_BUILD_OPTIONS"};
  for (size_t i = 0; i < COUNT_OF(variables); i++) {
    const char *added = system_variable(variables[i]);
    if (added && *added) hash = hash_string(hash_string(hash, variables[i]), added);
  }
  return hash;
}

bool identity_find(const char *source, const char *options, program_identity *out) {
  out->source = arena_string(&out->memory, source);
  if (!out->source || !read_options(out, options)) return false;
  out->hash = with_added_options(hash_string(hash_string(0, source), out->options));
  bool is_clear = scan(out, source, NULL);
  for (size_t i = 0; is_clear && i < out->header_count; i++)
    is_clear = scan(out, out->headers[i].content, out->headers[i].name);
  return is_clear;
}
