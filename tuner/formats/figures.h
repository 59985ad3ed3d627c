// Figures as they are shown to people, in strings from must_format. One that is not known is "-".
#ifndef KWHET_TUNER_FORMATS_FIGURES_H
#define KWHET_TUNER_FORMATS_FIGURES_H

const char *format_ms(double ms);
const char *format_seconds(double seconds);
const char *format_bytes(double bytes);
// Billions a second.
const char *format_rate(double amount, double ms);
const char *format_gain(double other_ms, double ms);
const char *format_percent(double share);

#endif
