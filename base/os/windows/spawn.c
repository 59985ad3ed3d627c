#include "base/os/windows/spawn.h"

#include <stdlib.h>
#include <wchar.h>

#include "base/os/file.h"
#include "base/os/path.h"
#include "base/os/strings.h"
#include "base/os/system.h"

enum { STREAM_COUNT = 3 };

// Appends a word of a command line, quoted so that the C runtime reads it back unchanged.
// Backslashes are special only before a quote, where each must be doubled.
static void add_word(text *line, const char *word) {
  if (line->length) text_add(line, " ");
  if (*word && !strpbrk(word, " \t\n\v\"")) {
    text_add(line, word);
    return;
  }
  text_add(line, "\"");
  for (const char *at = word; *at;) {
    const size_t slashes = strspn(at, "\\");
    text_add_bytes(line, at, slashes);
    if (at[slashes] == '"' || !at[slashes]) text_add_bytes(line, at, slashes);
    at += slashes;
    if (*at == '"') text_add(line, "\\");
    if (*at) text_add_bytes(line, at++, 1);
  }
  text_add(line, "\"");
}

static bool add_if_program(const char *folder, size_t length, const char *name, text *out) {
  const char *ending = strrchr(name, '.');
  text path = {0};
  text_printf(&path, "%.*s%s%s%s", (int)length, folder, length ? "/" : "", name,
              ending && !strcasecmp(ending, ".exe") ? "" : ".exe");
  const bool is_found = file_inspect(text_string(&path)).kind == FILE_REGULAR;
  if (is_found) text_add(out, path.data);
  text_free(&path);
  return is_found;
}

bool spawn_find_program(const char *name, text *out) {
  const bool is_bare = path_name(name) == name;
  bool is_found = !is_bare && add_if_program("", 0, name, out);
  // A folder on PATH may be in quotes.
  for (const char *at = is_bare ? system_variable("PATH") : NULL; at && *at && !is_found;) {
    const size_t length = strcspn(at, ";\"");
    is_found = length && add_if_program(at, length, name, out);
    at += length + (at[length] != '\0');
  }
  if (!is_found) SetLastError(ERROR_FILE_NOT_FOUND);
  return is_found;
}

HANDLE spawn_open_scratch(void) {
  wchar_t folder[MAX_PATH + 1], path[MAX_PATH];
  if (!GetTempPathW(COUNT_OF(folder), folder) || !GetTempFileNameW(folder, L"kwh", 0, path))
    return NULL;
  HANDLE file = CreateFileW(path, GENERIC_READ | GENERIC_WRITE, 0, NULL, CREATE_ALWAYS,
                            FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
  return file == INVALID_HANDLE_VALUE ? NULL : file;
}

size_t spawn_read_scratch(HANDLE file, char *into, DWORD room) {
  DWORD count;
  return ReadFile(file, into, room, &count, &(OVERLAPPED){0}) ? count : 0;
}

static bool is_replaced(const spawn_request *request, const char *entry) {
  for (size_t i = 0; i < request->variable_count; i++) {
    const char *name = request->variables[i].name;
    if (!strncasecmp(entry, name, strlen(name)) && entry[strlen(name)] == '=') return true;
  }
  return false;
}

// Each entry ends with a zero, and so does the whole block.
static wchar_t *environment_of(const spawn_request *request) {
  text all = {0};
  wchar_t *own = GetEnvironmentStringsW();
  for (const wchar_t *at = own; at && *at; at += wcslen(at) + 1) {
    text entry = {0};
    text_add_wide(&entry, at);
    all.failed |= entry.failed;
    if (!is_replaced(request, text_string(&entry)))
      text_add_bytes(&all, text_string(&entry), entry.length + 1);
    text_free(&entry);
  }
  if (own) FreeEnvironmentStringsW(own);
  for (size_t i = 0; i < request->variable_count; i++)
    text_printf(&all, "%s=%s%c", request->variables[i].name, request->variables[i].content, '\0');
  // UTF-16 never has more units than UTF-8 has bytes.
  wchar_t *block = all.failed ? NULL : calloc(all.length + 2, sizeof *block);
  if (block) MultiByteToWideChar(CP_UTF8, 0, all.data, (int)all.length, block, (int)all.length);
  if (!block) SetLastError(ERROR_NOT_ENOUGH_MEMORY);
  text_free(&all);
  return block;
}

static wchar_t *command_line_of(const char *const *words) {
  text line = {0};
  for (; *words; words++) add_word(&line, *words);
  wchar_t *wide = line.failed ? NULL : wide_copy(text_string(&line));
  if (line.failed) SetLastError(ERROR_NOT_ENOUGH_MEMORY);
  text_free(&line);
  return wide;
}

static bool create(const spawn_request *request, STARTUPINFOEXW *startup, HANDLE *process) {
  wide_path program;
  PROCESS_INFORMATION made = {0};
  wchar_t *line = command_line_of(request->words);
  wchar_t *environment = line ? environment_of(request) : NULL;
  const DWORD flags = request->flags | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  const bool is_made = environment &&
                       (!request->program || wide_path_of(request->program, &program)) &&
                       CreateProcessW(request->program ? program.text : NULL, line, NULL, NULL,
                                      TRUE, flags, environment, NULL, &startup->StartupInfo, &made);
  const DWORD error = GetLastError();
  win32_close(made.hThread);
  free(line);
  free(environment);
  *process = made.hProcess;
  SetLastError(error);
  return is_made;
}

// `handles` start with the streams.
static bool create_in_job(const spawn_request *request, HANDLE *handles, size_t count,
                          spawned *out) {
  enum { ATTRIBUTE_COUNT = 2 };
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(NULL, ATTRIBUTE_COUNT, 0, &size);
  LPPROC_THREAD_ATTRIBUTE_LIST list = malloc(size);
  if (!list || !InitializeProcThreadAttributeList(list, ATTRIBUTE_COUNT, 0, &size)) {
    free(list);
    return false;
  }
  STARTUPINFOEXW startup = {{.cb = sizeof startup,
                             .dwFlags = STARTF_USESTDHANDLES,
                             .hStdInput = handles[0],
                             .hStdOutput = handles[1],
                             .hStdError = handles[2]},
                            list};
  const bool is_made = UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                                 handles, count * sizeof *handles, NULL, NULL) &&
                       UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, &out->job,
                                                 sizeof out->job, NULL, NULL) &&
                       create(request, &startup, &out->process);
  const DWORD error = GetLastError();
  DeleteProcThreadAttributeList(list);
  free(list);
  SetLastError(error);
  return is_made;
}

// The list of what is inherited may not name a handle twice, so each stream gets a copy.
static bool copy_stream(HANDLE stream, HANDLE *copy) {
  HANDLE self = GetCurrentProcess();
  HANDLE nowhere =
      stream ? NULL : win32_open("NUL", GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, 0);
  const bool is_copied =
      DuplicateHandle(self, stream ? stream : nowhere, self, copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
  win32_close(nowhere);
  return is_copied;
}

bool spawn(const spawn_request *request, spawned *out) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
  limits.BasicLimitInformation.LimitFlags =
      (request->ends_itself ? 0 : JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE) | request->more_limits;
  HANDLE extra = request->extra, handles[STREAM_COUNT + 1] = {[STREAM_COUNT] = extra};
  *out = (spawned){.job = CreateJobObjectW(NULL, NULL)};
  bool is_well = out->job &&
                 SetInformationJobObject(out->job, JobObjectExtendedLimitInformation, &limits,
                                         sizeof limits) &&
                 (!extra || SetHandleInformation(extra, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT));
  for (size_t i = 0; is_well && i < STREAM_COUNT; i++)
    is_well = copy_stream(request->streams[i], &handles[i]);
  is_well =
      is_well && create_in_job(request, handles, extra ? STREAM_COUNT + 1 : STREAM_COUNT, out);
  for (size_t i = 0; i < STREAM_COUNT; i++) win32_close(handles[i]);
  if (is_well) return true;
  win32_close(out->job);
  *out = (spawned){0};
  return false;
}
