#include "tuner/formats/figures.h"

#include "base/memory.h"

// Three significant digits, but never an exponent.
static const char *three_digits(double value, const char *unit) {
  const int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : value >= 0.9995 ? 2 : 3;
  return value > 0 && value < 1e20 ? must_format("%.*f%s", decimals, value, unit) : "-";
}

const char *format_ms(double ms) {
  return ms < 0.1 ? three_digits(1e3 * ms, " us") : three_digits(ms, " ms");
}

const char *format_seconds(double seconds) {
  return seconds >= 120 ? must_format("%.0f min", seconds / 60) : must_format("%.0f s", seconds);
}

const char *format_percent(double share) {
  return share > 0 ? must_format("%.0f%%", 100 * share) : "-";
}

const char *format_bytes(double bytes) {
  if (bytes >= 0x1p30) return three_digits(bytes / 0x1p30, " GiB");
  if (bytes >= 0x1p20) return three_digits(bytes / 0x1p20, " MiB");
  return three_digits(bytes / 0x1p10, " KiB");
}

const char *format_rate(double amount, double ms) {
  return three_digits(amount / ms / 1e6, "");
}

const char *format_gain(double other_ms, double ms) {
  return three_digits(other_ms / ms, "x");
}
