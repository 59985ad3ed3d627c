#include "runtime/layer/record/files.h"

#include <string.h>

#include "base/os/file.h"
#include "base/os/path.h"

mutex recording_lock = MUTEX_UNLOCKED;

static text root, process_path;
static capture_budget *budget;
static capture_process *process;

bool recording_open(const char *folder) {
  text path = {0};
  path_add_absolute(folder, &root);
  text_printf(&path, "%s/budget", text_string(&root));
  const bool is_open = !root.failed && !path.failed &&
                       file_inspect(path.data).size == sizeof *budget &&
                       !file_share(path.data, sizeof *budget, (void **)&budget) &&
                       budget->version == CAPTURE_VERSION;
  text_free(&path);
  if (is_open) budget->processes++;
  return is_open;
}

bool recording_refuses_binaries(void) {
  return budget->refuses_binaries;
}

bool recording_reserve(uint64_t bytes, bool is_optional) {
  const uint64_t most = budget->most_bytes / (is_optional ? 2 : 1);
  uint64_t taken = budget->bytes;
  do {
    if (bytes > most || taken > most - bytes) return false;
  } while (!atomic_compare_exchange_weak(&budget->bytes, &taken, taken + bytes));
  return true;
}

capture_process *recording_process(void) {
  if (process || process_path.length) return process;
  text_printf(&process_path, "%s/process-XXXXXX", root.data);
  void *mapped;
  if (!process_path.failed && recording_reserve(sizeof *process, false) &&
      !file_write_new(process_path.data, NULL, 0) &&
      !file_share(process_path.data, sizeof *process, &mapped))
    process = mapped;
  return process;
}

void recording_add_launch_folder(size_t kind, size_t launch, text *path) {
  text_printf(path, "%s.%zu.%zu/", process_path.data, kind, launch);
}

// `name` is empty, or a header's path, whose copy goes below `place`.
static bool save(uint64_t program, const char *place, const char *name, const char *content) {
  text path = {0};
  text_printf(&path, "%s/program-%016" PRIx64 "/%s", root.data, program, place);
  path_add_nested(name, &path);
  const bool is_saved = !path.failed && (file_inspect(path.data).kind == FILE_REGULAR ||
                                         (recording_reserve(strlen(content), false) &&
                                          !file_make_parents(path.data) &&
                                          !file_replace(path.data, content, strlen(content))));
  text_free(&path);
  return is_saved;
}

// The options lead to the copies of the headers. The source goes last, and so vouches for the rest.
void recording_save_program(layer_build *build) {
  const program_identity *id = &build->identity;
  if (build->is_saved || build->obstacle) return;
  build->is_saved = true;
  text options = {0};
  text_add(&options, id->options);
  for (size_t i = 0; id->header_count && i < id->folder_count; i++) {
    text_printf(&options, " -I \"program-%016" PRIx64 "/headers", id->hash);
    path_add_nested(id->folders[i], &options);
    text_add(&options, "\"");
  }
  bool is_saved = !options.failed && save(id->hash, "options", "", text_string(&options));
  for (size_t i = 0; is_saved && i < id->header_count; i++)
    is_saved = save(id->hash, "headers", id->headers[i].name, id->headers[i].content);
  if (is_saved) save(id->hash, "source.cl", "", id->source);
  text_free(&options);
}

void recording_save_binary(layer_build *build, uint64_t hash) {
  text path = {0};
  const hash_name program = hash_to_name(build->identity.hash);
  recording_save_program(build);
  text_printf(&path, "%s/binary-%016" PRIx64, root.data, hash);
  if (!path.failed && recording_reserve(sizeof program, false))
    (void)file_replace(path.data, program.hex, strlen(program.hex));
  text_free(&path);
}
