// Figures and stored text as the command shows them, to people and in JSON.
#ifndef KWHET_TUNER_CLI_FORMAT_H
#define KWHET_TUNER_CLI_FORMAT_H

#include <jansson.h>
#include <time.h>

#include "db/db.h"

// A figure that is not known is "-".
typedef struct {
  char text[40];
} figure;

// The shortest text that reads back as the same finite number.
figure format_exact(double number);
figure format_ms(double ms);
figure format_seconds(double seconds);
// As the database has it: ISO 8601, in UTC.
figure format_time(time_t moment);
figure format_bytes(double bytes);
// Billions a second.
figure format_rate(double amount, double ms);
figure format_gain(double other_ms, double ms);
figure format_percent(double share);

// Appends a string as it is, and any other value as JSON.
void format_value(const json_t *value, text *out);
// Appends a JSON configuration as "group=64 tile=8".
void format_config(const char *config, text *out);
void format_object(const json_t *object, text *out);

// A hash of a failure's first line without its figures, which is alike for those of one cause.
uint64_t cause_of(const char *detail);

// Each of these gives null for NULL, or for a number that stands for "not known".
json_t *json_text(const char *string);
json_t *json_parsed(const char *json);
json_t *json_positive(double number);
json_t *json_count(double count);
json_t *json_winner(const db_winner *winner);

// The object's string of that key, or "".
const char *json_text_at(const json_t *object, const char *key);
// Its number, or 0.
double json_number_at(const json_t *object, const char *key);

// Prints to standard output, and releases the value.
void json_print(json_t *value);

#endif
