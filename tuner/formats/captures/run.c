#include "tuner/formats/captures/run.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/file.h"
#include "base/os/folder.h"

enum { MOST_FILE_BYTES = 16 << 20 };

static const char process_prefix[] = "process-", binary_prefix[] = "binary-";

kw_status captured_run_begin(const char *folder, uint64_t most_bytes, bool refuses_binaries) {
  const capture_budget budget = {
      .version = CAPTURE_VERSION, .most_bytes = most_bytes, .refuses_binaries = refuses_binaries};
  return file_replace(must_format("%s/budget", folder), &budget, sizeof budget);
}

const char *captured_program_folder(uint64_t program) {
  return must_format("program-%016" PRIx64, program);
}

// NULL if it cannot be read.
static const char *read_whole(captured_run *run, const char *folder, const char *name,
                              size_t *size) {
  text path = {0}, content = {0};
  text_printf(&path, "%s/%s", folder, name);
  const bool is_read = !file_read(text_string(&path), MOST_FILE_BYTES, &content);
  char *kept = is_read ? must_alloc_in(&run->memory, content.length + 1, 1) : NULL;
  if (kept) memcpy(kept, text_string(&content), content.length);
  if (size) *size = content.length;
  text_free(&path);
  text_free(&content);
  return kept;
}

static uint64_t origin_in_run(captured_run *run, uint64_t binary) {
  const char *hex =
      read_whole(run, run->folder, must_format("%s%016" PRIx64, binary_prefix, binary), NULL);
  return hex ? strtoull(hex, NULL, 16) : 0;
}

// A name that could lead out of the folder counts as damage.
static kw_status restore_origin(captured_run *run, db *database, uint64_t binary,
                                uint64_t *program) {
  db_origin *origins;
  named_text *files = NULL;
  size_t count, at = 0, file_count = 0;
  TRY(db_origins(database, &run->memory, &origins, &count));
  while (at < count && origins[at].binary != binary) at++;
  if (at < count)
    TRY(db_origin_files(database, origins[at].program, &run->memory, &files, &file_count));
  for (const named_text *file = files; file < files + file_count; file++) {
    if (strstr(file->name, "../")) return KW_OK;
    const char *path = must_format("%s/%s/%s", run->folder,
                                   captured_program_folder(origins[at].program), file->name);
    TRY(file_make_parents(path));
    TRY(file_replace(path, file->content, strlen(file->content)));
  }
  if (file_count) *program = origins[at].program;
  return KW_OK;
}

static kw_status identify(captured_run *run, db *database, capture_kind *kind) {
  if (kind->obstacle != CAPTURE_FROM_BINARY) return KW_OK;
  uint64_t program = origin_in_run(run, kind->program);
  if (!program && database) TRY(restore_origin(run, database, kind->program, &program));
  if (program) kind->program = program;
  if (program) kind->obstacle = CAPTURE_FINE;
  return KW_OK;
}

static captured_kind *merged_kind(captured_run *run, const capture_kind *kind) {
  for (captured_kind *k = run->kinds; k < run->kinds + run->kind_count; k++) {
    if (k->kind.hash == kind->hash && k->kind.program == kind->program &&
        !strcmp(k->kind.kernel, kind->kernel) &&
        !strcmp(k->kind.device_id.hex, kind->device_id.hex))
      return k;
  }
  captured_kind fresh = {.kind = *kind};
  fresh.kind.launches = fresh.kind.timed = fresh.kind.nanoseconds = 0;
  APPEND(run->kinds, run->kind_count, fresh);
  return &run->kinds[run->kind_count - 1];
}

// A scalar may be the same throughout each process, and differ between them.
static void compare_values(captured_run *run, captured_kind *k, const char *launch) {
  for (size_t i = 0; i < k->argument_count; i++) {
    if (k->arguments[i].kind != CAPTURED_VALUE) continue;
    const char *name = must_format("%zu", i);
    size_t first_size, size;
    const char *first = read_whole(run, k->launches[0], name, &first_size);
    const char *value = read_whole(run, launch, name, &size);
    const bool is_same = first && value && size == first_size && !memcmp(first, value, size);
    k->kind.varying |= (uint64_t)!is_same << i;
  }
}

static void add_launch(captured_run *run, captured_kind *k, const char *launch) {
  size_t size;
  if (k->launch_count) {
    compare_values(run, k, launch);
  } else {
    k->arguments = (const void *)read_whole(run, launch, "arguments", &size);
    k->argument_count = size / sizeof *k->arguments;
  }
  if (k->arguments && k->argument_count <= GEN_MOST_ARGS && k->launch_count < CAPTURE_MOST_LAUNCHES)
    k->launches[k->launch_count++] = launch;
}

// The program may have overwritten anything in its own memory, so counts and names are bounded
// here.
static kw_status add_process(captured_run *run, db *database, const char *path,
                             const capture_process *process) {
  run->unrecorded += process->unrecorded;
  run->transfer_seconds += 1e-9 * (double)process->transfer_nanoseconds;
  run->build_seconds += 1e-9 * (double)process->build_nanoseconds;
  for (size_t i = 0; i < process->kind_count && i < CAPTURE_MOST_KINDS; i++) {
    capture_kind kind = process->kinds[i];
    kind.kernel[sizeof kind.kernel - 1] = kind.device_id.hex[sizeof kind.device_id.hex - 1] = '\0';
    if (!kind.launches || kind.obstacle >= CAPTURE_OBSTACLE_COUNT || kind.geometry.rank > 3)
      continue;
    TRY(identify(run, database, &kind));
    captured_kind *k = merged_kind(run, &kind);
    k->kind.launches += kind.launches;
    k->kind.timed += kind.timed;
    k->kind.nanoseconds += kind.nanoseconds;
    k->kind.varying |= kind.varying;
    for (size_t launch = 0; launch < CAPTURE_MOST_LAUNCHES; launch++) {
      if (kind.saved >> launch & 1) add_launch(run, k, must_format("%s.%zu.%zu", path, i, launch));
    }
  }
  return KW_OK;
}

static kw_status read_process(captured_run *run, db *database, const char *name) {
  const char *path = must_format("%s/%s", run->folder, name);
  void *process;
  if (file_inspect(path).size != sizeof(capture_process)) return KW_OK;
  TRY(file_map(path, sizeof(capture_process), &process));
  const kw_status status = add_process(run, database, path, process);
  file_unmap(process, sizeof(capture_process));
  return status;
}

static int longest_first(const void *a, const void *b) {
  const double x = ((const captured_kind *)a)->seconds, y = ((const captured_kind *)b)->seconds;
  return (x < y) - (x > y);
}

kw_status captured_run_read(const char *folder, db *database, captured_run *out) {
  size_t count, size;
  *out = (captured_run){.folder = folder};
  const capture_budget *budget = (const void *)read_whole(out, folder, "budget", &size);
  if (!budget || size != sizeof *budget)
    return FAIL(KW_SYSTEM, "the recording in %s is gone", folder);
  out->processes = budget->processes;
  const char **names = folder_files(folder, false, &out->memory, &count);
  for (size_t i = 0; i < count; i++) {
    if (!strncmp(names[i], process_prefix, strlen(process_prefix)))
      TRY(read_process(out, database, names[i]));
  }
  for (captured_kind *k = out->kinds; k < out->kinds + out->kind_count; k++) {
    const capture_kind *kind = &k->kind;
    if (kind->timed)
      k->seconds = 1e-9 * (double)kind->nanoseconds * (double)kind->launches / (double)kind->timed;
    out->kernel_seconds += k->seconds;
  }
  if (out->kinds) qsort(out->kinds, out->kind_count, sizeof *out->kinds, longest_first);
  return KW_OK;
}

static kw_status store_origin(captured_run *run, db *database, const db_origin *origin) {
  const char *folder = must_format("%s/%s", run->folder, captured_program_folder(origin->program));
  size_t count;
  const char **names = folder_files(folder, true, &run->memory, &count);
  named_text *files = must_alloc_in(&run->memory, count + 1, sizeof *files);
  for (size_t i = 0; i < count; i++) {
    files[i] = (named_text){names[i], read_whole(run, folder, names[i], NULL)};
    if (!files[i].content) return KW_SYSTEM;
  }
  return db_put_origin(database, origin, files, count);
}

kw_status captured_run_store_origins(captured_run *run, db *database) {
  size_t count;
  const char **names = folder_files(run->folder, false, &run->memory, &count);
  for (size_t i = 0; i < count; i++) {
    if (strncmp(names[i], binary_prefix, strlen(binary_prefix)) != 0) continue;
    db_origin origin = {.binary = strtoull(names[i] + strlen(binary_prefix), NULL, 16)};
    origin.program = origin_in_run(run, origin.binary);
    if (origin.program) TRY(store_origin(run, database, &origin));
  }
  return KW_OK;
}

void captured_run_free(captured_run *run) {
  free(run->kinds);
  arena_free(&run->memory);
}
