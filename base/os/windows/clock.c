#include "base/os/clock.h"

#include "base/os/windows/win32.h"

// CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, which MinGW-w64 10 lacks.
enum { HIGH_RESOLUTION = 2 };
// Win32 counts time in these.
static const double ticks_per_second = 1e7;

double os_seconds(void) {
  LARGE_INTEGER count, frequency;
  QueryPerformanceCounter(&count);
  QueryPerformanceFrequency(&frequency);
  return (double)count.QuadPart / (double)frequency.QuadPart;
}

static double seconds_in(FILETIME time) {
  return (0x1p32 * time.dwHighDateTime + time.dwLowDateTime) / ticks_per_second;
}

double os_thread_seconds(void) {
  FILETIME start, end, system, user;
  GetThreadTimes(GetCurrentThread(), &start, &end, &system, &user);
  return seconds_in(system) + seconds_in(user);
}

// Sleep would round up to the scheduler's 16 ms. A negative time counts from now.
void os_sleep(double seconds) {
  HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS);
  const LARGE_INTEGER due = {.QuadPart = -(LONGLONG)(seconds * ticks_per_second)};
  if (SetWaitableTimer(timer, &due, 0, NULL, NULL, FALSE)) WaitForSingleObject(timer, INFINITE);
  win32_close(timer);
}

timestamp os_timestamp(time_t moment) {
  timestamp stamp = {""};
  struct tm parts;
  // The C runtime knows no time before 1970.
  if (!gmtime_s(&parts, &(time_t){moment < 0 ? 0 : moment}))
    strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
  return stamp;
}

// The C runtime takes only the years from 1970 to 3000, but the calendar repeats every 400.
time_t os_utc_time(struct tm *parts) {
  enum { CYCLE_YEARS = 400, CYCLE_DAYS = 146097, DAY_SECONDS = 86400, YEAR_2400 = 500 };
  const int cycles = (parts->tm_year - YEAR_2400) / CYCLE_YEARS;
  parts->tm_year -= cycles * CYCLE_YEARS;
  const time_t moment = _mkgmtime(parts);
  parts->tm_year += cycles * CYCLE_YEARS;
  return moment + (time_t)cycles * CYCLE_DAYS * DAY_SECONDS;
}
