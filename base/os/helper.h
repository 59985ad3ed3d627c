// Helper processes, which the library starts from inside an application. The application does not
// notice one: it is no child to wait for, and shares no stream or other open file. It is asked to
// end when the application does, however that happens, and is killed if it takes long.
#ifndef KWHET_BASE_OS_HELPER_H
#define KWHET_BASE_OS_HELPER_H

#include "base/os/channel.h"
#include "base/text.h"

// What is needed to start one later from any thread, while the application may be changing its
// environment.
typedef struct {
  text path, environment;
} helper_program;

// Fills a zeroed `p`, which is to be closed whatever the outcome.
kw_status helper_program_open(helper_program *p, const char *path);
void helper_program_close(helper_program *p);

typedef struct {
  os_handle id;
  os_handle job;  // on Windows, what holds it and all that it starts
  channel channel;
} helper;

// `word` is its one argument.
kw_status helper_start(helper *h, const helper_program *p, const char *word);
// Asks it to end, waits for that, and releases it.
void helper_stop(helper *h);

// For the helper itself. They are in a file of their own, which the library does not link.

// Finds its end of the channel. False if helper_start did not start it.
bool helper_attach(channel *to_application);
// Whether it has been asked to end. It then has this long.
bool helper_is_dismissed(void);
enum { HELPER_GRACE_SECONDS = 3 };
// One that has not even ended itself by now is paused, or is some other program.
enum { HELPER_MOST_STOP_SECONDS = HELPER_GRACE_SECONDS + 2 };

#endif
