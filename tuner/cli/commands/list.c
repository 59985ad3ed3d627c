// kwhet list
#include <stdio.h>

#include "base/memory.h"
#include "generator/template_space.h"
#include "generator/walk.h"
#include "runtime/catalog.h"
#include "tuner/cli/context.h"
#include "tuner/cli/table.h"
#include "tuner/formats/json.h"
#include "tuner/formats/kernels/tree.h"
#include "tuner/formats/t1/t1.h"

static const char *join(const json_t *values, const char *separator) {
  text all = {0};
  for (size_t i = 0; i < json_array_size(values); i++) {
    text_add(&all, i ? separator : "");
    format_value(json_array_get(values, i), &all);
  }
  const char *joined = must_format("%s", text_string(&all));
  text_free(&all);
  return joined;
}

static void print_paragraph(const char *prose) {
  putchar('\n');
  print_wrapped("", prose);
}

static void add_bounds(const json_t *key, text *out) {
  static const struct {
    const char *field, *words;
    json_int_t unstated;
  } bounds[] = {{"min", " from ", 0}, {"max", " up to ", 0}, {"multiple", " in steps of ", 1}};
  for (size_t i = 0; i < COUNT_OF(bounds); i++) {
    const json_t *bound = json_object_get(key, bounds[i].field);
    if (json_integer_value(bound) <= bounds[i].unstated) continue;
    text_add(out, bounds[i].words);
    format_value(bound, out);
  }
}

static void print_keys(const json_t *keys) {
  table t = {.alignment = "ll"};
  for (size_t i = 0; i < json_array_size(keys); i++) {
    const json_t *key = json_array_get(keys, i), *values = json_object_get(key, "values");
    const json_t *standard = json_object_get(key, "default");
    text about = {0};
    text_add(&about, json_array_size(values)                         ? join(values, " | ")
                     : json_is_true(json_object_get(key, "leading")) ? "a leading dimension"
                                                                     : "a size");
    add_bounds(key, &about);
    if (!json_is_null(standard)) {
      text_add(&about, " (default ");
      format_value(standard, &about);
      text_add(&about, ")");
    }
    TABLE_ROW(&t, json_text_at(key, "name"), text_string(&about));
    text_free(&about);
  }
  puts("\nShape");
  table_print(&t, "  ");
}

static void print_arguments(const json_t *args) {
  table t = {.alignment = "lll"};
  for (size_t i = 0; i < json_array_size(args); i++) {
    const json_t *arg = json_array_get(args, i), *extents = json_object_get(arg, "extents");
    const char *name = json_text_at(arg, "name");
    if (json_array_size(extents)) name = must_format("%s[%s]", name, join(extents, ", "));
    const char *role = json_text_at(arg, "role"), *leading = json_text_at(arg, "leading");
    if (json_is_object(json_object_get(arg, "image"))) role = must_format("%s image", role);
    TABLE_ROW(&t, name, json_text_at(arg, "type"),
              *leading ? must_format("%s, rows %s apart", role, leading) : role);
  }
  puts("\nArguments");
  table_print(&t, "  ");
}

static void print_algorithm(const json_t *algorithm) {
  const json_t *params = json_object_get(algorithm, "params");
  table t = {.alignment = "lll"};
  for (size_t i = 0; i < json_array_size(params); i++) {
    const json_t *param = json_array_get(params, i);
    TABLE_ROW(&t, json_text_at(param, "name"), join(json_object_get(param, "values"), " "),
              json_text_at(param, "summary"));
  }
  const char *name = json_text_at(algorithm, "name"), *summary = json_text_at(algorithm, "summary");
  print_paragraph(must_format("%s%s%s%s", *name ? "Algorithm " : "Parameters", name,
                              *summary ? ": " : "", summary));
  table_print(&t, "  ");
}

static void print_notes(const json_t *about) {
  const json_t *notes = json_object_get(about, "notes");
  for (size_t i = 0; i < json_array_size(notes); i++)
    print_paragraph(json_string_value(json_array_get(notes, i)));
  const char *scratch = json_text_at(about, "scratch");
  if (*scratch) print_paragraph(must_format("Scratch memory: %s", scratch));
}

static void print_kernel(const json_t *about, const char *device) {
  const json_t *algorithms = json_object_get(about, "algorithms"),
               *variants = json_object_get(about, "variants");
  const char *summary = json_text_at(about, "summary");
  print_safely(must_format("%s%s%s\n", json_text_at(about, "name"), *summary ? ": " : "", summary));
  print_keys(json_object_get(about, "shape"));
  print_arguments(json_object_get(about, "args"));
  print_notes(about);
  for (size_t i = 0; i < json_array_size(algorithms); i++)
    print_algorithm(json_array_get(algorithms, i));
  const char *typical = join(json_object_get(about, "typical"), "  ");
  printf("\nTypical shapes: %s\n", *typical ? typical : "none");
  if (!*json_text_at(about, "variants_at")) return;
  printf("Variants at %s on %s: ", json_text_at(about, "variants_at"), device);
  if (json_is_null(variants)) {
    printf("too many to count, of %.3g combinations\n",
           json_number_value(json_object_get(about, "combinations")));
  } else {
    printf("%.0f\n", json_number_value(variants));
  }
}

static kw_status count_variants(gen_template *t, const char *shape, json_t *about) {
  gen_problem problem;
  TRY(gen_problem_create(t, shape, &problem));
  space s;
  double count = -1, combinations = 0;
  kw_status status = template_space_create(t, problem.shape, &s);
  if (!status) status = space_count(&s, 5 * SPACE_EFFORT, &count);
  for (size_t i = 0; !status && i < s.branch_count; i++) combinations += space_branch_size(&s, i);
  json_object_update_new(about,
                         json_pack("{so so ss}", "variants", json_count(count), "combinations",
                                   json_count(combinations), "variants_at", problem.shape));
  space_free(&s);
  gen_problem_free(&problem);
  return status;
}

static kw_status describe(gen_template *t, const char *shape, json_t **about) {
  TRY(json_describe(t, shape ? shape : "", about));
  json_object_set_new(*about, "variants", json_null());
  if (!shape && t->typical_count == 0) return KW_OK;
  const kw_status status = count_variants(t, shape ? shape : t->typical[0], *about);
  // A partial shape, or a typical one that this device cannot hold, just has no count.
  return status == KW_BAD_SHAPE || (status == KW_UNSUPPORTED && !shape) ? KW_OK : status;
}

static kw_status list_one(const context *c, const char *kernel, const char *shape) {
  gen_template t = {.files.read_tree = tree_read};
  json_t *about = NULL;
  kw_status status = catalog_load(kernel, c->database, &c->device, &t);
  if (!status) status = describe(&t, shape, &about);
  if (!status && c->json) json_print(json_incref(about));
  if (!status && !c->json) print_kernel(about, c->device.name);
  json_decref(about);
  gen_template_close(&t);
  return status;
}

static json_t *value_json(value v) {
  return v.kind == VALUE_TEXT   ? json_text(v.text)
         : v.kind == VALUE_REAL ? json_real(v.real)
                                : json_integer(v.whole);
}

// It needs no device, and the kernel may be in any language.
static kw_status list_t1(t1_problem *p, bool json) {
  double count;
  TRY(space_count(&p->space, 5 * SPACE_EFFORT, &count));
  json_t *params = json_array();
  for (size_t i = 0; i < p->space.param_count; i++) {
    json_t *values = json_array();
    for (size_t j = 0; j < p->lists[i].count; j++)
      json_array_append_new(values, value_json(p->lists[i].items[j]));
    json_array_append_new(params,
                          json_pack("{ss so}", "name", p->scope.names[i], "values", values));
  }
  const double combinations = space_branch_size(&p->space, 0);
  json_t *algorithm = json_pack("{sn so}", "name", "params", params);
  json_t *about =
      json_pack("{ss ss s[o] so so}", "name", json_text_at(p->kernel, "KernelName"), "language",
                json_text_at(p->kernel, "Language"), "algorithms", algorithm, "variants",
                json_count(count), "combinations", json_count(combinations));
  if (json) {
    json_print(about);
    return KW_OK;
  }
  table title = {.alignment = "ll"};
  TABLE_ROW(&title, json_text_at(about, "name"), json_text_at(about, "language"));
  table_print(&title, "");
  print_algorithm(algorithm);
  printf(count < 0 ? "\nVariants: too many to count" : "\nVariants: %.0f", count);
  printf(", of %.0f combinations\n", combinations);
  json_decref(about);
  return KW_OK;
}

static kw_status list_all(const context *c) {
  arena memory = {0};
  const char **names = NULL;
  size_t count = 0;
  const kw_status status = catalog_names(c->database, &memory, &names, &count);
  json_t *kernels = json_array();
  table rows = {.alignment = "lll"};
  for (size_t i = 0; !status && i < count; i++) {
    gen_template t = {0};
    const char *summary =
        catalog_load(names[i], c->database, &c->device, &t) ? error_text() : t.summary;
    const bool builtin = t.files.kind == BUNDLE_BUILTIN;
    json_array_append_new(kernels, json_pack("{so sb so}", "name", json_text(names[i]), "builtin",
                                             builtin, "summary", json_text(summary)));
    if (!c->json) TABLE_ROW(&rows, names[i], builtin ? "built-in" : "stored", summary);
    gen_template_close(&t);
  }
  if (!status && c->json) json_print(json_pack("{sO}", "kernels", kernels));
  table_print(&rows, "");
  json_decref(kernels);
  arena_free(&memory);
  return status;
}

static kw_status run(context *c, const invocation *given) {
  const char *shape = option_text(given, "--shape");
  if (shape && !given->operand_count) return FAIL(KW_INVALID, "--shape needs a kernel");
  if (given->operand_count && t1_is_path(given->operands[0])) {
    t1_problem *problem;
    kw_status status = t1_open(given->operands[0], &problem);
    if (!status) status = list_t1(problem, option_text(given, "--json") != NULL);
    t1_close(problem);
    return status;
  }
  TRY(context_open_for_templates(c, given));
  return given->operand_count ? list_one(c, given->operands[0], shape) : list_all(c);
}

static const option options[] = {
    {"--shape", "SHAPE", "describe the arguments and count the variants at this shape", false},
    {0},
};

const command list_command = {
    "list", "[KERNEL|FILE]", "List the kernels, or describe one", 0, 1, options, run};
