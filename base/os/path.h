// Taking paths apart, and finding places. On Windows, a path may have either slash, and those that
// are made here have '/', so that other code can join them in one way.
#ifndef KWHET_BASE_OS_PATH_H
#define KWHET_BASE_OS_PATH_H

#include "base/text.h"

// The last component. What comes before it in `path` is the folder, with its separator.
const char *path_name(const char *path);
// The length of its root, which is "/", or on Windows also the likes of "C:/" and "//". It is 0 if
// the path is relative.
size_t path_root_length(const char *path);
bool path_is_absolute(const char *path);
// Turns the system's other separator, if it has one, into '/'.
void path_use_slashes(char *path);
// Whether the system reads a relative path only as names with '/' between them. On Windows, a
// backslash or a drive could lead it out of its folder.
bool path_is_plain(const char *path);
// Whether it names a device, such as a terminal, and not a file.
bool path_is_device(const char *path);
// Whether two paths lead to one place, which need not exist yet.
bool path_is_same(const char *a, const char *b);

// These append to `out`.

// The path from the root, with its links left as they are.
void path_add_absolute(const char *path, text *out);
// Likewise, and without any `.` or `..`, which are taken out as if there were no links.
void path_add_normal(const char *path, text *out);
// A result of path_add_normal, in a form that can follow another folder's path.
void path_add_nested(const char *normal, text *out);
// The path of `file` relative to `folder`. False if the file is not in or below that folder.
bool path_add_within(const char *folder, const char *file, text *out);
// The folder that holds this process's program, without a separator at its end.
void path_add_own_folder(text *out);
// Likewise for the file that holds this code, which may be a shared library.
void path_add_module_folder(text *out);
// The folder in which programs keep this user's data. False if there is none.
bool path_add_data_folder(text *out);
// The program of that name in `folder`, or on the search path if that is NULL. False if there is
// none.
bool path_add_program(const char *folder, const char *name, text *out);

// Whether a program of that name is on the search path.
bool path_has_program(const char *name);

#endif
