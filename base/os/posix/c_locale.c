#include "base/os/c_locale.h"

#include <locale.h>
#include <stdlib.h>

struct c_locale {
  locale_t own, before;
};

c_locale *c_locale_open(void) {
  c_locale *l = calloc(1, sizeof *l);
  if (l && (l->own = newlocale(LC_ALL_MASK, "C", (locale_t)0))) return l;
  free(l);
  return NULL;
}

void c_locale_close(c_locale *l) {
  if (l) freelocale(l->own);
  free(l);
}

void c_locale_enter(c_locale *l) {
  l->before = uselocale(l->own);
}

void c_locale_leave(c_locale *l) {
  uselocale(l->before);
}
