// The files of the recording that this process takes part in. They are mapped into memory, so what
// they hold survives however the process ends.
#ifndef KWHET_RUNTIME_LAYER_RECORD_FILES_H
#define KWHET_RUNTIME_LAYER_RECORD_FILES_H

#include "base/os/mutex.h"
#include "runtime/layer/follow/programs.h"

// Guards the process's record, and is held for all of the functions below but the first. Nothing
// that waits for the device is called with it.
extern mutex recording_lock;

bool recording_open(const char *folder);
bool recording_refuses_binaries(void);
// Made at the first call. NULL if there is no room for it.
capture_process *recording_process(void);

// Takes bytes from the budget that all processes share. What is `optional` may use only its first
// half, so that a kernel that comes late still finds room.
bool recording_reserve(uint64_t bytes, bool is_optional);
// Appends the folder of one of this process's saved launches, with a slash.
void recording_add_launch_folder(size_t kind, size_t launch, text *path);
void recording_save_program(layer_build *build);
void recording_save_binary(layer_build *build, uint64_t hash);

#endif
