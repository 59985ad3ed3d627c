#include "base/os/startup.h"

void startup(int *argc, char ***argv) {
  (void)argc;
  (void)argv;
}
