// The command as an application's helper process; see runtime/tuning_protocol.h.
#ifndef KWHET_TUNER_CLI_IN_APP_MAIN_H
#define KWHET_TUNER_CLI_IN_APP_MAIN_H

// Returns the exit status.
int in_app_main(void);

#endif
