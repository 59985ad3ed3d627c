// Threads of kwhet's own. They take no signals, so those still go to the application's threads.
#ifndef KWHET_BASE_OS_THREAD_H
#define KWHET_BASE_OS_THREAD_H

#include "base/error.h"

typedef struct thread thread;

kw_status thread_start(void (*run)(void *context), void *context, thread **out);
// Waits for its end, and frees it. Accepts NULL.
void thread_join(thread *t);

#endif
