#include "tuner/tune/progress.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tuner/cli/format.h"
#include "tuner/support/system.h"
#include "tuner/tune/interrupt.h"

static double last_shown;

static void add_time_left(const tuning *t, size_t done, size_t measured, double total, text *line) {
  double left = t->deadline - now();
  if (measured > 0 && total > 0) {
    left = fmin(left, (total - (double)done) * (now() - t->started) / (double)measured +
                          tuning_finals_seconds(t));
  }
  if (!isfinite(left)) return;
  text_printf(line, ", %s%s left", t->options->may_settle ? "at most " : "",
              format_seconds(fmax(left, 0)).text);
}

static void describe(const tuning *t, const char *doing, text *line) {
  size_t done = 0, measured = 0, failed = 0;
  for (const ledger_entry *e = t->ledger.entries; e < t->ledger.entries + t->ledger.count; e++) {
    done += e->known;
    measured += e->known && !e->stored;
    failed += e->known && trial_failed(e->status);
  }
  double total = t->search.size;
  if (t->options->trials && (total < 0 || (double)t->options->trials < total))
    total = (double)t->options->trials;
  text_printf(line, "  %zu", done);
  if (total > 0) text_printf(line, "/%.0f", total);
  text_add(line, " done");
  if (failed) text_printf(line, " (%zu failed)", failed);
  const size_t best = ledger_best(&t->ledger);
  if (best != NO_ENTRY)
    text_printf(line, ", best %s", format_ms(t->ledger.entries[best].time.ms).text);
  if (!doing) add_time_left(t, done, measured, total, line);
  if (doing) text_printf(line, ": %s", doing);
  if (interrupt_count()) text_add(line, " (Ctrl-C again quits)");
}

void progress_show(const tuning *t, const char *doing) {
  if (now() < last_shown + 0.2 || !isatty(STDERR_FILENO)) return;
  last_shown = now();
  struct winsize window = {0};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  text line = {0};
  describe(t, doing, &line);
  fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79, text_string(&line));
  text_free(&line);
}

void progress_clear(void) {
  if (last_shown > 0) fputs("\r\033[K", stderr);
  last_shown = 0;
}
