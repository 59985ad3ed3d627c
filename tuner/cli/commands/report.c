// kwhet report
#include "tuner/cli/report/report.h"
#include "tuner/cli/table.h"
#include "tuner/formats/json.h"

static kw_status report_as_json(report *r) {
  json_print(json_incref(r->json));
  return KW_OK;
}

static const char *const format_names[] = {"table", "json", "csv", "html", "t4", NULL};
static const struct format {
  kw_status (*print)(report *r);
  report_depth depth;
} formats[] = {{report_as_table, DEPTH_WINNERS},
               {report_as_json, DEPTH_TRIALS},
               {report_as_csv, DEPTH_WINNERS},
               {report_as_html, DEPTH_CHARTS},
               {report_as_t4, DEPTH_PROBLEMS}};

static kw_status make(report *r, const invocation *given) {
  const bool json = option_text(given, "--json") != NULL,
             has_rows = option_text(given, "--rows") != NULL;
  size_t which = json;
  TRY(option_choice(given, "--format", format_names, &which));
  TRY(option_integer(given, "--top", 0, UINT32_MAX, &r->top));
  const struct format *format = &formats[which];
  if (json && format->print != report_as_json)
    return FAIL(KW_INVALID, "--json contradicts --format %s", format_names[which]);
  if (has_rows && format->print != report_as_csv)
    return FAIL(KW_INVALID, "--rows needs --format csv");
  const bool wants_more =
      format->print == report_as_table && (given->operand_count || option_text(given, "--top"));
  r->depth = has_rows || wants_more ? DEPTH_TRIALS : format->depth;
  if (format->depth == DEPTH_CHARTS && !option_text(given, "--top")) r->top *= 2;
  TRY(report_select(r));
  TRY(report_gather(r));
  return format->print(r);
}

static kw_status run(context *c, const invocation *given) {
  report r = {.given = given, .context = c, .top = 5};
  const kw_status status = make(&r, given);
  report_close(&r);
  return status;
}

static const option options[] = {
    {"--shape", "SHAPE", "only this shape, and what an application gets there", false},
    {"--driver", "VERSION", "only the results of drivers with this in their version", false},
    {"--compare", "NAME",
     "give it twice, each time a part of a device's name or a driver's version", true},
    {"--top", "N", "how many of the fastest variants to list (default: 5, or 10 in HTML)", false},
    {"--format", "table|json|csv|html|t4", "how to print (default: table)", false},
    {"--rows", "winners|top|failures|parameters", "what CSV has a row for (default: winners)",
     false},
    {0},
};

const command report_command = {
    "report", "[KERNEL|FILE]", "Show and explain the stored results", 0, 1, options, run};
