// The types and names that differ between systems, without the systems' own large headers.
#ifndef KWHET_BASE_OS_NATIVE_H
#define KWHET_BASE_OS_NATIVE_H

#ifdef _WIN32
typedef void *os_handle;  // of an open file, or of a process
#define OS_LIST_SEPARATOR ";"
#define OS_LIST_SEPARATOR_NAME "semicolon"
#define OS_LIBRARY_ENDING ".dll"
#define OS_HOME_VARIABLE "LOCALAPPDATA"
#define OS_TEMP_VARIABLE "TMP"
#else
typedef int os_handle;
// What stands between the paths of a list, such as PATH.
#define OS_LIST_SEPARATOR ":"
#define OS_LIST_SEPARATOR_NAME "colon"
#define OS_LIBRARY_ENDING ".so"
// The variables that lead to the user's data and to temporary files.
#define OS_HOME_VARIABLE "HOME"
#define OS_TEMP_VARIABLE "TMPDIR"
#endif

// The room for a path, with the zero at its end. It is Linux's limit.
enum { OS_PATH_ROOM = 4096 };

#endif
