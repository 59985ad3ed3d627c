// ISO 8601 dates, and the forms near it that databases and spreadsheets write.
#include <string.h>
#include <time.h>

#include "tuner/files/number.h"

typedef struct {
  const char *at, *end;
} scanner;

static bool take(scanner *s, const char *marks) {
  const bool found = s->at < s->end && *s->at && strchr(marks, *s->at);
  s->at += found;
  return found;
}

static bool take_field(scanner *s, int digits, int most, int *value) {
  for (*value = 0; digits > 0; digits--) {
    if (!take(s, "0123456789")) return false;
    *value = 10 * *value + (s->at[-1] - '0');
  }
  return *value <= most;
}

static bool take_day(scanner *s, long double *seconds) {
  int year, month, day;
  if (!take_field(s, 4, 9999, &year) || !take(s, "-") || !take_field(s, 2, 12, &month) ||
      !take(s, "-") || !take_field(s, 2, 31, &day))
    return false;
  struct tm parts = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
  *seconds = (long double)timegm(&parts);
  return parts.tm_mon == month - 1 && parts.tm_mday == day;
}

static bool take_time(scanner *s, long double *seconds) {
  int hour, minute, second = 0;
  if (!take_field(s, 2, 23, &hour) || !take(s, ":") || !take_field(s, 2, 59, &minute)) return false;
  const bool has_seconds = take(s, ":");
  if (has_seconds && !take_field(s, 2, 60, &second)) return false;
  *seconds += 3600 * hour + 60 * minute + second;
  if (!has_seconds || !take(s, ".,")) return true;
  long double fraction = 0, scale = 1;
  for (int digit; take_field(s, 1, 9, &digit); scale *= 10) fraction = 10 * fraction + digit;
  *seconds += fraction / scale;
  return scale > 1;
}

static bool take_zone(scanner *s, long double *seconds) {
  take(s, " ");
  const bool is_named =
      s->end - s->at == 3 && (!memcmp(s->at, "UTC", 3) || !memcmp(s->at, "GMT", 3));
  if (is_named) s->at = s->end;
  if (!take(s, "+-")) return is_named || take(s, "Zz");
  const int sign = s->at[-1] == '-' ? -1 : 1;
  int hours, minutes = 0;
  if (!take_field(s, 2, 23, &hours)) return false;
  if ((take(s, ":") || s->at < s->end) && !take_field(s, 2, 59, &minutes)) return false;
  *seconds -= sign * (3600 * hours + 60 * minutes);
  return true;
}

bool date_parse(const char *start, size_t length, long double *seconds) {
  scanner s = {start, start + length};
  if (!take_day(&s, seconds)) return false;
  if (s.at == s.end) return true;
  if (!take(&s, "Tt ") || !take_time(&s, seconds)) return false;
  return s.at == s.end || (take_zone(&s, seconds) && s.at == s.end);
}
