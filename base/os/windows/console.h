// The console's encoding, which all programs in its window share.
#ifndef KWHET_BASE_OS_WINDOWS_CONSOLE_H
#define KWHET_BASE_OS_WINDOWS_CONSOLE_H

void console_use_utf8(void);
// Puts back what console_use_utf8 found.
void console_restore(void);

#endif
