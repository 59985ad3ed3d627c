// kwhet run
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "base/os/output_file.h"
#include "base/os/path.h"
#include "base/suggest.h"
#include "tuner/cli/application.h"
#include "tuner/cli/call.h"
#include "tuner/cli/given_data.h"
#include "tuner/cli/table.h"
#include "tuner/formats/figures.h"
#include "tuner/formats/json.h"

enum { VALUES_SHOWN = 6, DIGITS_SHOWN = 7 };

typedef struct {
  context *context;
  gen_template template;
  inputs inputs;
  kwhet_plan *plan;
  call_argument arguments[GEN_MOST_ARGS];
  const char *paths[GEN_MOST_ARGS];
  output_file files[GEN_MOST_ARGS];
  bool takes_stdout;
  call_times times;
  double read_ms;
} running;

static kw_status add_output(running *r, const char *assignment) {
  const gen_problem *problem = &r->inputs.problem;
  const char *name, *path, *names[GEN_MOST_ARGS];
  size_t count = 0, at = SIZE_MAX;
  TRY(split_assignment("--out", assignment, &r->inputs.memory, &name, &path));
  for (size_t i = 0; i < problem->arg_count; i++) {
    if (!gen_arg_is_written(&problem->args[i])) continue;
    names[count++] = problem->args[i].name;
    if (!strcmp(problem->args[i].name, name)) at = i;
  }
  if (at == SIZE_MAX) error_set_unknown("output", name, names, count);
  if (at == SIZE_MAX) return KW_INVALID;
  if (r->paths[at]) return FAIL(KW_INVALID, "--out gives '%s' twice", name);
  TRY(data_file_check_name(path, problem->args[at].type));
  for (size_t i = 0; i < problem->arg_count; i++) {
    if (r->paths[i] && path_is_same(r->paths[i], path))
      return FAIL(KW_INVALID, "--out gives the file %s twice", path);
  }
  r->paths[at] = path;
  r->takes_stdout |= !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
  return output_check(path);
}

static kw_status prepare(running *r, const invocation *given) {
  context *c = r->context;
  const char *kernel = given->operands[0], *assignment;
  TRY(context_open_for_templates(c, given));
  TRY(context_load(c, kernel, &r->template, NULL));
  const double start = os_seconds();
  TRY(given_inputs(c, given, &r->template, true, &r->inputs));
  r->read_ms = 1e3 * (os_seconds() - start);
  const gen_problem *problem = &r->inputs.problem;
  for (size_t i = 0; (assignment = option_nth(given, "--out", i)); i++)
    TRY(add_output(r, assignment));
  if (r->takes_stdout && c->json)
    return FAIL(KW_INVALID, "--json and --out both want standard output");
  for (size_t i = 0; i < problem->arg_count; i++) {
    input *x = inputs_find(&r->inputs, problem->args[i].name);
    r->arguments[i].given = x ? &x->array : NULL;
    if (!gen_arg_is_written(&problem->args[i])) continue;
    r->arguments[i].result.type = problem->args[i].type;
    TRY(inputs_extents(&r->inputs, &r->template, i, &r->arguments[i].result));
  }
  return application_plan(c, kernel, &r->template, problem->shape, &r->plan);
}

// No file is replaced until all have been written.
static kw_status write_outputs(running *r) {
  kw_status status = KW_OK;
  for (size_t i = 0; i < GEN_MOST_ARGS && !status; i++) {
    if (!r->paths[i]) continue;
    status = output_open(&r->files[i], r->paths[i]);
    if (!status) data_file_write(r->paths[i], &r->arguments[i].result, r->files[i].stream);
    if (!status) status = output_flush(&r->files[i]);
  }
  for (size_t i = 0; i < GEN_MOST_ARGS; i++) status = output_close(&r->files[i], status);
  return status;
}

static void add_array(table *t, const char *name, const data_array *a, const char *where) {
  text line = {0};
  text_add(&line, a->type->name);
  for (size_t axis = 0; axis < a->rank; axis++)
    text_printf(&line, "%s%zu%s", axis ? ", " : "[", a->extents[axis],
                axis + 1 < a->rank ? "" : "]");
  text_add(&line, where ? where : " =");
  for (size_t i = 0; !where && i < a->count && i <= VALUES_SHOWN; i++) {
    text_add(&line, i == VALUES_SHOWN ? " ..." : " ");
    if (i < VALUES_SHOWN) element_show(a->type, a->bytes + i * a->type->size, DIGITS_SHOWN, &line);
  }
  TABLE_ROW(t, name, text_string(&line));
  text_free(&line);
}

static void add_arguments(const running *r, table *t) {
  for (size_t i = 0; i < r->inputs.problem.arg_count; i++) {
    const char *name = r->inputs.problem.args[i].name;
    const input *x = inputs_find(&r->inputs, name);
    const char *from = x && !x->is_scalar ? must_format(" from %s", x->given) : NULL;
    if (from && *x->file.type && strcmp(x->file.type, x->array.type->name) != 0)
      from = must_format("%s, converted from %s", from, x->file.type);
    const char *to = r->paths[i] ? must_format(" to %s", r->paths[i]) : NULL;
    if (x) add_array(t, name, &x->array, from);
    if (r->arguments[i].result.type) add_array(t, name, &r->arguments[i].result, to);
  }
}

static void print_text(const running *r, double transfer_ms) {
  const call_times *ms = &r->times;
  table t = {.alignment = "ll", .stream = r->takes_stdout ? stderr : stdout};
  fprintf(t.stream, "%s %s\n", r->template.name, r->plan->problem.shape);
  TABLE_ROW(&t, "device", r->context->device.name);
  TABLE_ROW(&t, "variant",
            must_format("%s (%s)", format_config(r->plan->chosen->variant.config),
                        r->plan->chosen->origin));
  add_arguments(r, &t);
  TABLE_ROW(&t, "kernel", format_ms(ms->kernel_ms));
  TABLE_ROW(&t, "transfers",
            must_format("%s: %s in, %s out", format_ms(transfer_ms), format_ms(ms->upload_ms),
                        format_ms(ms->download_ms)));
  table_print(&t, "  ");
  if (transfer_ms > ms->kernel_ms) {
    fprintf(t.stream,
            "Transfers dominate: they take %s as long as the kernel. In a program, keep the arrays"
            " on the device between calls.\n",
            format_gain(transfer_ms, ms->kernel_ms));
  }
}

static void print(const running *r) {
  const double transfer_ms = r->times.upload_ms + r->times.download_ms;
  if (!r->context->json) {
    print_text(r, transfer_ms);
    return;
  }
  json_t *result = application_plan_json(r->plan);
  json_object_update_new(
      result, json_pack("{ss sf sf sf sf sf sb}", "kernel", r->template.name, "read_ms", r->read_ms,
                        "kernel_ms", r->times.kernel_ms, "transfer_ms", transfer_ms, "upload_ms",
                        r->times.upload_ms, "download_ms", r->times.download_ms,
                        "transfers_dominate", transfer_ms > r->times.kernel_ms));
  json_print(result);
}

static kw_status run(context *c, const invocation *given) {
  running *r = must_alloc(1, sizeof *r);
  r->context = c;
  kw_status status = prepare(r, given);
  if (!status && r->template.files.kind != BUNDLE_BUILTIN) status = call_check_types(r->plan);
  if (!status) status = call_make(r->plan, r->arguments, &r->times);
  if (!status) status = write_outputs(r);
  if (!status) print(r);
  for (size_t i = 0; i < GEN_MOST_ARGS; i++) free(r->arguments[i].result.bytes);
  kwhet_plan_destroy(r->plan);
  inputs_free(&r->inputs);
  gen_template_close(&r->template);
  free(r);
  return status;
}

static const option options[] = {
    INPUT_OPTIONS("an input, as .npy, raw or text"),
    {"--out", "NAME=FILE", "where a result goes: .npy, .csv, .bin, or - for standard output", true},
    {"--shape", "SHAPE", "what the files cannot tell, such as op=max", false},
    {0},
};

const command run_command = {"run", "KERNEL|FILE", "Run a kernel on files of data", 1, 1, options,
                             run};
