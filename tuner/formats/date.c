// ISO 8601 dates, and the forms near it that databases and spreadsheets write.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/clock.h"
#include "tuner/formats/number.h"

enum { LONGEST_DATE = 80 };

// Moves past `form`, in which a 9 stands for any digit. Without this, sscanf would take 2024-1-5.
static const char *take(const char **at, const char *form) {
  const char *start = *at;
  for (size_t i = 0; form[i]; i++) {
    if (form[i] == '9' ? !isdigit((unsigned char)start[i]) : start[i] != form[i]) return NULL;
  }
  *at += strlen(form);
  return start;
}

// The seconds by which the zone is ahead of UTC. It is the end of the text.
static bool read_zone(const char *at, int *ahead) {
  int hours = 0, minutes = 0;
  take(&at, " ");
  if (!strcmp(at, "UTC") || !strcmp(at, "GMT") || !strcmp(at, "Z") || !strcmp(at, "z")) return true;
  const char *sign = at;
  if (!(take(&at, "+99") || take(&at, "-99")) || sscanf(sign + 1, "%2d", &hours) != 1) return false;
  if (take(&at, ":99") || take(&at, "99")) minutes = (int)strtol(at - 2, NULL, 10);
  *ahead = (*sign == '-' ? -1 : 1) * (3600 * hours + 60 * minutes);
  return !*at && hours < 24 && minutes < 60;
}

static bool read_time(char *start, int *seconds, double *fraction) {
  const char *at = start;
  int hour, minute, second = 0, ahead = 0;
  if (!take(&at, "99:99") || sscanf(start, "%2d:%2d", &hour, &minute) != 2) return false;
  if (take(&at, ":99")) {
    second = (int)strtol(at - 2, NULL, 10);
    if (take(&at, ".9") || take(&at, ",9")) {
      char *mark = start + strlen("99:99:99");
      *mark = '.';
      *fraction = strtod(mark, NULL);
      at += strspn(at, "0123456789");
    }
  }
  if (*at && !read_zone(at, &ahead)) return false;
  *seconds = 3600 * hour + 60 * minute + second - ahead;
  return hour < 24 && minute < 60 && second <= 60;
}

bool date_parse(const char *start, size_t length, numeric *seconds) {
  char date[LONGEST_DATE + 1] = "";
  const char *at = date;
  int year, month, day, of_day = 0;
  double fraction = 0;
  if (length > LONGEST_DATE) return false;
  memcpy(date, start, length);
  if (!take(&at, "9999-99-99") || sscanf(date, "%4d-%2d-%2d", &year, &month, &day) != 3)
    return false;
  if (*at && !(strchr("Tt ", *at) && read_time(date + (at - date) + 1, &of_day, &fraction)))
    return false;
  struct tm parts = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
  *seconds = numeric_of_real((double)(os_utc_time(&parts) + of_day) + fraction);
  seconds->is_whole = fraction == 0;
  // An invalid day, such as 30 February, has been normalised into the next month.
  return parts.tm_mon == month - 1 && parts.tm_mday == day;
}
