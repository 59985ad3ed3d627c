#include "runtime/command.h"

#include <stdlib.h>
#include <string.h>

#include "base/os/clock.h"
#include "base/os/path.h"
#include "base/os/system.h"
#include "runtime/catalog.h"
#include "runtime/log.h"

static const double watch_seconds = 0.1;

// 0 unless it is "background" or "background,SECONDS".
static double seconds_in(const char *given) {
  static const char word[] = "background";
  if (strncmp(given, word, strlen(word)) != 0) return 0;
  const char *rest = given + strlen(word);
  if (!*rest) return USUAL_BACKGROUND_SECONDS;
  const bool is_number = *rest++ == ',' && strspn(rest, "0123456789") == strlen(rest);
  return is_number ? (double)strtoull(rest, NULL, 10) : 0;
}

bool command_is_wanted(double *seconds) {
  const bool logs = log_is_on();
  const char *given = system_trusted_variable("KWHET_TUNE");
  *seconds = given ? seconds_in(given) : 0;
  if (logs && given && *given && *seconds == 0)
    log_print("KWHET_TUNE must be background or background,SECONDS, but is '%s'", given);
  return *seconds > 0;
}

// A bare name is looked for on the search path.
static void add_chosen(const char *chosen, text *path) {
  text name = {0};
  text_add(&name, chosen);
  chosen = text_string(&name);
  if (path_name(chosen) != chosen || !path_add_program(NULL, chosen, path)) text_add(path, chosen);
  path->failed |= name.failed;
  text_free(&name);
}

static kw_status add_command_path(text *path) {
  const char *chosen = system_trusted_variable("KWHET_COMMAND");
  if (chosen && *chosen) {
    add_chosen(chosen, path);
    return KW_OK;
  }
  text folder = {0};
  path_add_module_folder(&folder);
  const bool is_found = (folder.length && path_add_program(folder.data, "kwhet", path)) ||
                        path_add_program(NULL, "kwhet", path);
  if (!is_found) {
    error_set("the kwhet command is neither in %s nor on the path; set KWHET_COMMAND",
              text_string(&folder));
  }
  text_free(&folder);
  return is_found ? KW_OK : KW_SYSTEM;
}

kw_status command_find(helper_program *out) {
  text path = {0};
  kw_status status = add_command_path(&path);
  if (!status) status = path.failed ? FAIL_MEMORY() : helper_program_open(out, path.data);
  text_free(&path);
  return status;
}

static kw_status set_text(char *field, const char *value, bool is_path) {
  text whole = {0};
  if (is_path) path_add_absolute(value, &whole);
  if (!is_path) text_add(&whole, value);
  copy_truncated(field, TUNING_TEXT_BYTES, text_string(&whole));
  const bool has_failed = whole.failed, fits = whole.length < TUNING_TEXT_BYTES;
  text_free(&whole);
  if (has_failed) return FAIL_MEMORY();
  return fits ? KW_OK : FAIL(KW_INVALID, "'%.40s...' has over %d bytes", value, TUNING_TEXT_BYTES);
}

kw_status request_set_place(tuning_request *r, const char *db_path, const device_info *device) {
  if (!*db_path) return FAIL(KW_DATABASE, "there is no place for the database: set KWHET_DB");
  if (device) r->target = device->target;
  if (device) r->card = device_card(device, 0);
  return set_text(r->database, db_path, true);
}

kw_status request_set_problem(tuning_request *r, const char *kernel, const char *shape) {
  TRY(set_text(r->kernel, kernel, catalog_is_path(kernel)));
  return set_text(r->shape, shape, false);
}

// If the command has gone already, the first reply shows that.
kw_status command_start(const helper_program *program, const tuning_request *request, helper *out) {
  TRY(helper_start(out, program, TUNING_COMMAND));
  (void)channel_send(out->channel, request, sizeof *request);
  return KW_OK;
}

kw_status command_receive(const helper *h, tuning_reply *reply) {
  const bool is_received = channel_receive(h->channel, reply, sizeof *reply);
  if (!is_received) *reply = (tuning_reply){.news = TUNING_GOES_ON};
  reply->text[sizeof reply->text - 1] = '\0';
  if (is_received) return KW_OK;
  return FAIL(KW_SYSTEM,
              "the kwhet command ended without an answer: it was killed, or is of another release");
}

static kw_status follow(const helper *h, command_watcher *watch, void *context,
                        tuning_reply *latest) {
  bool has_seen_use = false;
  for (double due = 0;;) {
    if (os_seconds() >= due) {
      const watcher_verdict verdict = watch(context, latest);
      if (verdict == WATCHER_CANCELS) return FAIL(KW_CANCELLED, "the tuning was cancelled");
      if (verdict == WATCHER_SEES_USE && !has_seen_use)
        has_seen_use = channel_send(h->channel, &(char){TUNING_DEVICE_IN_USE}, 1);
      due = os_seconds() + watch_seconds;
    }
    if (!channel_wait(h->channel, watch_seconds)) continue;
    TRY(command_receive(h, latest));
    if (latest->news == TUNING_ENDED)
      return latest->status ? FAIL(latest->status, "%s", latest->text) : KW_OK;
    (void)channel_send(h->channel, &(char){TUNING_HEARD}, 1);
  }
}

kw_status command_run(const helper_program *program, const tuning_request *request,
                      command_watcher *watch, void *context, tuning_reply *last) {
  helper h;
  *last = (tuning_reply){.news = TUNING_GOES_ON, .text = "starting"};
  TRY(command_start(program, request, &h));
  const kw_status status = follow(&h, watch, context, last);
  helper_stop(&h);
  return status;
}
