// What a program does before all else, so that it reads and writes UTF-8 on every system.
#ifndef KWHET_BASE_OS_STARTUP_H
#define KWHET_BASE_OS_STARTUP_H

// Takes main's arguments, and leaves them in UTF-8. The standard streams then translate nothing.
void startup(int *argc, char ***argv);

#endif
