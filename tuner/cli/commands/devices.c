// kwhet devices
#include "tuner/cli/devices.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "tuner/cli/context.h"
#include "tuner/cli/table.h"
#include "tuner/formats/figures.h"
#include "tuner/formats/json.h"

static const char *type_of(const device_info *d) {
  return d->is_gpu ? "gpu" : d->is_cpu ? "cpu" : "other";
}

static void print_json(const device_list *list, size_t chosen) {
  json_t *devices = json_array();
  for (size_t i = 0; i < list->count; i++) {
    const device_info *d = &list->all[i];
    text fields = {0};
    device_json(d, &fields);
    json_t *entry = json_pack("{sI sb ss ss}", "index", (json_int_t)i, "chosen", i == chosen,
                              "device_id", d->id.hex, "type", type_of(d));
    json_object_update_new(entry, json_parsed(text_string(&fields)));
    json_array_append_new(devices, entry);
    text_free(&fields);
  }
  json_print(json_pack("{so}", "devices", devices));
}

static void print_table(const device_list *list, size_t chosen) {
  table t = {.alignment = "lllrrlll"};
  TABLE_ROW(&t, "", "name", "type", "units", "memory", "f64", "driver", "platform");
  for (size_t i = 0; i < list->count; i++) {
    const device_info *d = &list->all[i];
    TABLE_ROW(&t, must_format("%zu%s", i, i == chosen ? "*" : ""), d->name, type_of(d),
              must_format("%u", d->units), format_bytes((double)d->memory_bytes),
              d->has_f64 ? "yes" : "no", d->driver, d->platform);
  }
  table_print(&t, "");
  if (list->count > 1) puts("* is used unless --device says otherwise.");
}

static kw_status run(context *c, const invocation *given) {
  (void)c;
  device_list *list = must_alloc(1, sizeof *list);
  size_t chosen;
  const kw_status status = devices_survey(option_text(given, "--device"), list, &chosen);
  if (!status) (option_text(given, "--json") ? print_json : print_table)(list, chosen);
  free(list);
  return status;
}

const command devices_command = {"devices", "", "List the OpenCL devices", 0, 0, NULL, run};
