#include "base/os/c_locale.h"

#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

// A locale's name may list five categories, each with a language, a country and a code page.
enum { NAME_ROOM = 1024 };

struct c_locale {
  int scope_before;
  wchar_t before[NAME_ROOM];  // empty if it was "C" already
};

c_locale *c_locale_open(void) {
  return calloc(1, sizeof(c_locale));
}

void c_locale_close(c_locale *l) {
  free(l);
}

void c_locale_enter(c_locale *l) {
  l->scope_before = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
  const wchar_t *name = _wsetlocale(LC_ALL, NULL);
  wcsncpy_s(l->before, NAME_ROOM, name && wcscmp(name, L"C") != 0 ? name : L"", _TRUNCATE);
  if (*l->before) _wsetlocale(LC_ALL, L"C");
}

void c_locale_leave(c_locale *l) {
  if (*l->before) _wsetlocale(LC_ALL, l->before);
  _configthreadlocale(l->scope_before);
}
