// Ctrl-C, and SIGTERM or on Windows Ctrl-Break, for the command. The library leaves the
// application's signals alone.
#ifndef KWHET_BASE_OS_SIGNALS_H
#define KWHET_BASE_OS_SIGNALS_H

// From now on these are counted, and do not end the process. Call this after OpenCL has started,
// because PoCL's compiler installs handlers of its own.
void interrupts_catch(void);
int interrupt_count(void);

#endif
