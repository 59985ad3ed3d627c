// The report as one page. It holds the JSON, and its scripts put users' text only into text nodes.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/path.h"
#include "base/resources.h"
#include "tuner/cli/report/report.h"
#include "tuner/formats/json.h"

enum { SOURCE_BUDGET = 3 << 19 };

static void trim_sources(json_t *winners) {
  size_t spent = 0, i;
  json_t *winner;
  json_array_foreach(winners, i, winner) {
    const size_t length = json_string_length(json_object_get(winner, "source"));
    if (spent + length > SOURCE_BUDGET) json_object_set_new(winner, "source", json_null());
    if (spent + length <= SOURCE_BUDGET) spent += length;
    json_object_del(winner, "shape_json");
  }
}

kw_status report_as_html(report *r) {
  trim_sources(json_object_get(r->json, "winners"));
  // A page gets passed around, so it names the database without its folder, which may be private.
  json_object_set_new(r->json, "database", json_text(path_name(json_text_at(r->json, "database"))));
  json_object_del(r->json, "plan");
  char *dumped = must_have(json_dumps(r->json, JSON_COMPACT | JSON_REAL_PRECISION(7)));
  resource_parts parts = {0};
  text *data = resource_part(&parts, "DATA"), page = {0};
  // Escape every '<', so that nothing in the JSON can close its <script> element.
  for (const char *at = dumped; *at;) {
    const size_t length = strcspn(at, "<");
    text_add_bytes(data, at, length);
    if (at[length]) text_add(data, "\\u003c");
    at += length + (at[length] != '\0');
  }
  text_add(resource_part(&parts, "STYLE"), resource("cli/report/page/style.css"));
  text_add(resource_part(&parts, "ELEMENTS"), resource("cli/report/page/elements.js"));
  text_add(resource_part(&parts, "CHARTS"), resource("cli/report/page/charts.js"));
  text_add(resource_part(&parts, "PAGE"), resource("cli/report/page/page.js"));
  resource_fill("cli/report/page/page.html.in", &parts, &page);
  fputs(page.data, stdout);
  text_free(&page);
  free(dumped);
  return KW_OK;
}
