// Ctrl-C and SIGTERM. The first asks for a wrap-up; the second, to stop at once.
#ifndef KWHET_TUNER_TUNE_INTERRUPT_H
#define KWHET_TUNER_TUNE_INTERRUPT_H

// Call this after OpenCL has started: PoCL's compiler installs handlers of its own.
void interrupts_catch(void);
int interrupt_count(void);

#endif
