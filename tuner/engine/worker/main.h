// The process that compiles, verifies and times. Whatever a variant does to it costs only that
// variant: the tuner sees it die or stall, and starts another.
#ifndef KWHET_TUNER_ENGINE_WORKER_MAIN_H
#define KWHET_TUNER_ENGINE_WORKER_MAIN_H

// What `kwhet __worker` runs. Returns an exit status.
int worker_main(void);

#endif
