// Figures as they are shown to people.
#ifndef KWHET_TUNER_FORMATS_FIGURES_H
#define KWHET_TUNER_FORMATS_FIGURES_H

// A figure that is not known is "-".
typedef struct {
  char text[40];
} figure;

figure format_ms(double ms);
figure format_seconds(double seconds);
figure format_bytes(double bytes);
// Billions a second.
figure format_rate(double amount, double ms);
figure format_gain(double other_ms, double ms);
figure format_percent(double share);

#endif
