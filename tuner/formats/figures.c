#include "tuner/formats/figures.h"

#include <stdbool.h>
#include <stdio.h>

// Three significant digits, but never an exponent.
static figure three_digits(double value, const char *unit) {
  figure f = {"-"};
  const int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : value >= 0.9995 ? 2 : 3;
  if (value > 0 && value < 1e20) snprintf(f.text, sizeof f.text, "%.*f%s", decimals, value, unit);
  return f;
}

figure format_ms(double ms) {
  return ms < 0.1 ? three_digits(1e3 * ms, " us") : three_digits(ms, " ms");
}

figure format_seconds(double seconds) {
  figure f;
  const bool minutes = seconds >= 120;
  snprintf(f.text, sizeof f.text, minutes ? "%.0f min" : "%.0f s",
           minutes ? seconds / 60 : seconds);
  return f;
}

figure format_percent(double share) {
  figure f = {"-"};
  if (share > 0) snprintf(f.text, sizeof f.text, "%.0f%%", 100 * share);
  return f;
}

figure format_bytes(double bytes) {
  if (bytes >= 0x1p30) return three_digits(bytes / 0x1p30, " GiB");
  return bytes >= 0x1p20 ? three_digits(bytes / 0x1p20, " MiB")
                         : three_digits(bytes / 0x1p10, " KiB");
}

figure format_rate(double amount, double ms) {
  return three_digits(amount / ms / 1e6, "");
}

figure format_gain(double other_ms, double ms) {
  return three_digits(other_ms / ms, "x");
}
