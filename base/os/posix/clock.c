#include "base/os/clock.h"

double os_seconds(void) {
  struct timespec clock;
  clock_gettime(CLOCK_MONOTONIC, &clock);
  return (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
}

void os_sleep(double seconds) {
  const time_t whole = (time_t)seconds;
  nanosleep(&(struct timespec){whole, (long)(1e9 * (seconds - (double)whole))}, NULL);
}

timestamp os_timestamp(time_t moment) {
  timestamp stamp = {""};
  struct tm parts;
  strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&moment, &parts));
  return stamp;
}

time_t os_utc_time(struct tm *parts) {
  return timegm(parts);
}
