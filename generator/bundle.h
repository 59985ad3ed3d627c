// The files of one template, and where more of them come from: a folder, the built-ins, or nowhere.
#ifndef KWHET_GENERATOR_BUNDLE_H
#define KWHET_GENERATOR_BUNDLE_H

#include <stdint.h>

#include "base/arena.h"
#include "base/text.h"

// A template's own files, and those together with the derived ones.
enum { BUNDLE_MOST_OWN_FILES = 256, BUNDLE_MOST_FILES = 1024 };

// Files that the command derives from a plain kernel have names that start with this: its syntax
// trees, notes on how it may be rewritten, and a captured kernel's winners. They are stored with
// the template, but are no part of its edition.
#define BUNDLE_DERIVED ".kwhet/"
#define BUNDLE_NOTES BUNDLE_DERIVED "notes"
// With a winner's text under this name, which is never stored, that is the template's only variant.
#define BUNDLE_FROZEN BUNDLE_DERIVED "frozen"

// Appends the syntax tree of a source. `options` has a line for each of the compiler's arguments.
typedef kw_status tree_reader(const char *source, const char *options, text *tree);

typedef enum { BUNDLE_FOLDER, BUNDLE_BUILTIN, BUNDLE_CLOSED } bundle_kind;

typedef struct {
  bundle_kind kind;
  const char *folder;                   // empty, or ending in '/'; messages put it before a name
  named_text files[BUNDLE_MOST_FILES];  // those read so far; the first is the main file
  size_t count;
  struct {
    const char *path;  // NULL unless the file came from the disk
    uint64_t stamp;
  } origins[BUNDLE_MOST_FILES];
  tree_reader *read_tree;  // NULL in the library, which has only the trees that are stored
  bool wants_trees;        // the template has asked for one
  bool lacks_tree;         // and did not get it
  arena memory;
} bundle;

// Each starts a zeroed bundle with its main file.
kw_status bundle_open_path(bundle *b, const char *path);
kw_status bundle_open_builtin(bundle *b, const char *name);
kw_status bundle_open_files(bundle *b, const char *folder, const named_text *files, size_t count);

// Finds a file by its name within the folder. One not yet in the bundle is read only if `may_add`.
kw_status bundle_read(bundle *b, const char *name, bool may_add, const char **content);
// Finds a header by the path that a compiler would open, which if relative starts at the folder or
// else at the working folder. It joins a folder's bundle if `may_add`. `content` is appended to,
// and `is_kept` tells whether the header is in the bundle.
kw_status bundle_read_header(bundle *b, const char *path, bool may_add, text *content,
                             bool *is_kept);
bool bundle_is_derived(const named_text *file);
// The content of a file that is in the bundle, or NULL.
const char *bundle_find(const bundle *b, const char *name);
// Adds or replaces a derived file. One that finds no room is left out.
kw_status bundle_put_derived(bundle *b, const char *name, const char *content);
// Whether a file has been edited on the disk since it was read.
bool bundle_is_outdated(const bundle *b);
void bundle_close(bundle *b);

// Stores the names of at most `capacity` built-in templates, and returns how many it stored.
size_t bundle_builtin_names(arena *memory, const char **names, size_t capacity);

#endif
