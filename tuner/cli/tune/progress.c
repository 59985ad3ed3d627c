#include "tuner/cli/tune/progress.h"

#include <math.h>
#include <stdio.h>

#include "base/os/signals.h"
#include "base/os/system.h"
#include "tuner/cli/tune/summary.h"
#include "tuner/formats/figures.h"

const char *progress_activity(tune_activity activity) {
  static const char *const activities[] = {
      [DOING_REFERENCE] = "running the reference",
      [DOING_TRIALS] = "trying variants",
      [DOING_FINALIST_BUILDS] = "building the finalists",
      [DOING_FINALS] = "timing the finalists",
      [DOING_WINNER_CHECKS] = "checking the winner at other sizes",
      [DOING_BINARY] = "fetching the winner's binary"};
  return activities[activity];
}

static void describe(const tune_status *s, text *line) {
  text_printf(line, "  %zu", s->tried);
  if (s->total > 0) text_printf(line, "/%.0f", s->total);
  text_add(line, " done");
  if (s->failed) text_printf(line, " (%zu failed)", s->failed);
  if (s->best_ms > 0) text_printf(line, ", best %s", format_ms(s->best_ms));
  if (s->activity != DOING_TRIALS) {
    text_printf(line, ": %s", progress_activity(s->activity));
  } else if (isfinite(s->seconds_left)) {
    text_printf(line, ", %s%s left", s->may_end_sooner ? "at most " : "",
                format_seconds(s->seconds_left));
  }
  if (interrupt_count()) text_add(line, " (Ctrl-C again quits)");
}

static void show_status(progress_display *d, const tune_status *status) {
  const size_t columns = system_terminal_columns();
  if (columns == 0) return;
  text line = {0};
  describe(status, &line);
  fprintf(stderr, "\r%.*s\033[K", (int)columns - 1, text_string(&line));
  text_free(&line);
  d->has_live_line = true;
}

void progress_clear(progress_display *display) {
  if (display->has_live_line) fputs("\r\033[K", stderr);
  display->has_live_line = false;
}

static void announce_search(const tune_request *request, const tune_event *e) {
  fprintf(stderr, "[%zu/%zu] %s %s %s", (size_t)(e->problem - request->problems) + 1,
          request->problem_count, e->kind == EVENT_SEARCH_BEGINS ? "Tuning" : "Searching on at",
          e->problem->template->name, e->problem->at.shape);
  if (request->sharing == SHARE_BY_GAIN)
    fprintf(stderr, " (at most %s left)", format_seconds(e->seconds_left));
  fputc('\n', stderr);
}

static void announce_new_winner(FILE *stream, const db_winner *winner) {
  fprintf(stream, "%s %s: a neighbour's winner is faster, at %s: %s\n", winner->problem.kernel,
          winner->problem.shape, format_ms(winner->ms), format_config(winner->config));
}

static void report(void *context, const tune_event *e) {
  progress_display *d = context;
  if (e->kind != EVENT_STATUS) progress_clear(d);
  switch (e->kind) {
    case EVENT_NO_REFERENCE:
      fprintf(stderr, "%s has no reference, so its default variant serves as one.\n",
              e->problem->template->name);
      break;
    case EVENT_SEARCH_BEGINS:
    case EVENT_SEARCH_RESUMES:
      if (!d->is_of_program) announce_search(d->request, e);
      break;
    case EVENT_SEARCH_ENDS:
      if (d->prints_each) summary_print(e->result);
      if (!d->is_of_program)
        (d->request->sharing == SHARE_BY_GAIN ? summary_print_line : summary_warn)(e->result);
      break;
    case EVENT_NEIGHBOURS_BEGIN:
      fprintf(stderr, "Trying %zu neighbouring winner%s at %s %s\n", e->count,
              e->count > 1 ? "s" : "", e->problem->template->name, e->problem->at.shape);
      break;
    case EVENT_NEIGHBOUR_WINS:
      announce_new_winner(d->prints_each ? stdout : stderr, &e->result->winner);
      break;
    case EVENT_REACH_BEGINS:
      fprintf(stderr, "Measuring how far the winner at %s %s reaches\n",
              e->result->winner.problem.kernel, e->result->winner.problem.shape);
      break;
    case EVENT_COVER_BEGINS:
      fprintf(stderr, "Comparing the winners at %zu shapes of %s %s\n", e->problem->range->count,
              e->problem->template->name, e->problem->range->text);
      break;
    case EVENT_COVER_ENDS:
      if (d->prints_each) summary_print_cover(e->problem, e->result, e->count);
      break;
    case EVENT_STATUS:
      show_status(d, &e->status);
      break;
    case EVENT_WARNING:
      fprintf(stderr, "kwhet: warning: %s\n", e->warning);
      break;
  }
}

static stop_request wants_stop(void *context) {
  (void)context;
  return interrupt_count() == 0 ? STOP_NEVER : interrupt_count() == 1 ? STOP_SOON : STOP_NOW;
}

tune_observer progress_observer(progress_display *display) {
  return (tune_observer){report, wants_stop, display};
}
