#include "tuner/worker/worker.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tuner/support/devices.h"
#include "tuner/support/system.h"
#include "tuner/worker/jobs.h"

void worker_enter(worker *w, worker_phase phase) {
  w->page->since = now();
  w->page->phase = phase;
}

void worker_blame(worker *w, int item) {
  worker_enter(w, PHASE_CHECKING);
  w->page->item = item;
}

void worker_take_turn(worker *w, turn_kind kind) {
  worker_enter(w, PHASE_WAITING);
  turns_take(&w->turns, kind);
  worker_enter(w, PHASE_CHECKING);
}

// After a fault, a driver's own clean-up can hang.
void worker_quit(void) {
  fprintf(stderr, "%s\n", error_text());
  _exit(1);
}

void must(kw_status status) {
  if (status) worker_quit();
}

void must_cl(cl_int code, const char *doing) {
  must(opencl_check(code, doing));
}

static void open_device(worker *w, const message *start) {
  device_list *list = must_alloc(1, sizeof *list);
  const size_t index = (size_t)message_number(start, "device");
  must(devices_find(list));
  if (index >= list->count) must(FAIL(KW_SYSTEM, "device %zu has gone", index));
  w->device = list->all[index];
  free(list);
  cl_int code;
  w->context = clCreateContext(NULL, 1, &w->device.handle, NULL, NULL, &code);
  must_cl(code, "creating a context");
  w->queue = clCreateCommandQueue(w->context, w->device.handle, 0, &code);
  must_cl(code, "creating a queue");
  w->programs = (program_cache){.context = w->context, .device = &w->device};
}

// The files come from the tuner, so that editing a template does not disturb a run.
static void load_template(worker *w, const message *start) {
  named_text files[BUNDLE_MOST_FILES];
  size_t count = 0;
  for (; count < COUNT_OF(files) && message_nth(start, "name", count); count++) {
    files[count] =
        (named_text){message_nth(start, "name", count), message_nth(start, "content", count)};
  }
  must(bundle_open_files(&w->template.files, message_text(start, "folder"), files, count));
  must(gen_template_load(&w->template, message_text(start, "facts")));
}

int worker_main(void) {
  // If the tuner died before this line, its end of the socket is closed and nothing gets run.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "kwhet");
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  // A compiler frees and allocates megabytes for each kernel. Keeping them saves page faults.
  mallopt(M_TRIM_THRESHOLD, 200 << 20);
  mallopt(M_TOP_PAD, 16 << 20);
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  static worker w;
  message m = {0};
  w.page = mmap(NULL, sizeof *w.page, PROT_READ | PROT_WRITE, MAP_SHARED, WORKER_PAGE, 0);
  if (w.page == MAP_FAILED) return 2;
  if (!message_send(WORKER_SOCKET, &m) || !message_receive(WORKER_SOCKET, &w.greeting)) return 1;
  open_device(&w, &w.greeting);
  load_template(&w, &w.greeting);
  must(turns_open(&w.turns, message_text(&w.greeting, "lock"), w.device.is_cpu));
  while (message_receive(WORKER_SOCKET, &m)) {
    message done = {0};
    message_add(&done, "reply", "done");
    job_run(&w, &m, &done);
    worker_take_turn(&w, TURN_NONE);
    worker_blame(&w, BLAME_SETUP);
    worker_enter(&w, PHASE_WAITING);
    message_send(WORKER_SOCKET, &done);
  }
  _exit(0);
}
