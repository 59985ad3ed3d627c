#include "base/os/clock.h"

static double seconds_on(clockid_t which) {
  struct timespec clock;
  clock_gettime(which, &clock);
  return (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
}

double os_seconds(void) {
  return seconds_on(CLOCK_MONOTONIC);
}

double os_thread_seconds(void) {
  return seconds_on(CLOCK_THREAD_CPUTIME_ID);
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
