// Clocks and the calendar.
#ifndef KWHET_BASE_OS_CLOCK_H
#define KWHET_BASE_OS_CLOCK_H

#include <time.h>

// Seconds on a clock that only moves forwards, and that all processes share.
double os_seconds(void);
// The processor time that the calling thread has used.
double os_thread_seconds(void);
void os_sleep(double seconds);

typedef struct {
  char text[32];
} timestamp;

// As the database stores a time: ISO 8601, in UTC.
timestamp os_timestamp(time_t moment);
// Like mktime, but in UTC.
time_t os_utc_time(struct tm *parts);

#endif
