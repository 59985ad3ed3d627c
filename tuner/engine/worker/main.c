#include "tuner/engine/worker/main.h"

#include <stdlib.h>

#include "base/memory.h"
#include "tuner/engine/devices.h"
#include "tuner/engine/worker/jobs.h"

static void open_device(worker *w) {
  device_list *list = must_alloc(1, sizeof *list);
  const size_t index = w->setup.device_index;
  must(devices_find(list));
  if (index >= list->count) must(FAIL(KW_SYSTEM, "device %zu has gone", index));
  w->device = list->all[index];
  free(list);
  cl_int code;
  w->context = clCreateContext(NULL, 1, &w->device.handle, NULL, NULL, &code);
  must_cl(code, "creating a context");
  w->queue = clCreateCommandQueue(w->context, w->device.handle, 0, &code);
  must_cl(code, "creating a queue");
  w->programs = (program_cache){.context = w->context, .device = &w->device, .keeps_types = true};
}

static bool serve_job(worker *w, fixture_cache *fixtures) {
  arena memory = {0};
  worker_job job;
  worker_reply done = {.kind = REPLY_DONE};
  if (!receive_job(w->to_tuner, &memory, &job)) return false;
  job_run(&(job_context){w, fixtures, &job, &done.output, &memory});
  worker_use_device(w, USE_NONE);
  worker_blame(w, BLAME_SETUP);
  worker_enter(w, PHASE_WAITING);
  copy_truncated(done.output.warning, sizeof done.output.warning, text_string(&w->warning));
  text_free(&w->warning);
  send_reply(w->to_tuner, &done);
  arena_free(&memory);
  return true;
}

int worker_main(tree_reader *read_tree) {
  static worker w;
  static fixture_cache fixtures;
  static arena memory;
  const worker_setup *setup = &w.setup;
  void *shared;
  if (!process_attach(sizeof *w.activity, &w.to_tuner, &shared)) return 2;
  w.activity = shared;
  if (!send_reply(w.to_tuner, &(worker_reply){.kind = REPLY_STARTED}) ||
      !receive_setup(w.to_tuner, &memory, &w.setup))
    return 1;
  open_device(&w);
  must(bundle_open_files(&w.template.files, setup->folder, setup->files, setup->file_count));
  w.template.files.read_tree = read_tree;
  must(gen_template_load(&w.template, setup->device_json));
  must(device_lock_open(&w.lock, setup->lock_name, w.device.is_cpu));
  while (serve_job(&w, &fixtures)) {
  }
  process_exit(NULL);
}
