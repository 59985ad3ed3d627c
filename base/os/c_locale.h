// Running code in the "C" locale, whatever the application has chosen. Other threads keep theirs.
#ifndef KWHET_BASE_OS_C_LOCALE_H
#define KWHET_BASE_OS_C_LOCALE_H

typedef struct c_locale c_locale;

// NULL if memory ran out.
c_locale *c_locale_open(void);
// Takes NULL too.
void c_locale_close(c_locale *l);

// One thread calls these in turn.
void c_locale_enter(c_locale *l);
void c_locale_leave(c_locale *l);

#endif
