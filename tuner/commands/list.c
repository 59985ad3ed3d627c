// kwhet list
#include <stdio.h>
#include <string.h>

#include "generator/template_space.h"
#include "generator/walk.h"
#include "runtime/catalog.h"
#include "tuner/cli/context.h"
#include "tuner/cli/format.h"
#include "tuner/cli/table.h"
#include "tuner/support/system.h"

static const char *text_at(const json_t *object, const char *key) {
  const char *value = json_string_value(json_object_get(object, key));
  return value ? value : "";
}

static void join(const json_t *values, const char *separator, text *out) {
  for (size_t i = 0; i < json_array_size(values); i++) {
    text_add(out, i ? separator : "");
    format_value(json_array_get(values, i), out);
  }
}

// Breaks the text into lines between words, and frees it.
static void print_paragraph(text *prose) {
  enum { WIDTH = 100 };
  text safe = {0};
  text_add_printable(&safe, text_string(prose));
  size_t column = 0;
  for (const char *word = text_string(&safe); *word; word += strspn(word, " ")) {
    const size_t length = strcspn(word, " ");
    const bool fits = column + 1 + length <= WIDTH;
    printf("%s%.*s", column == 0 ? "\n" : fits ? " " : "\n", (int)length, word);
    column = column > 0 && fits ? column + 1 + length : length;
    word += length;
  }
  putchar('\n');
  text_free(&safe);
  text_free(prose);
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
    join(values, " | ", &about);
    text_add(&about, about.length ? "" : "a size");
    add_bounds(key, &about);
    if (!json_is_null(standard)) {
      text_add(&about, " (default ");
      format_value(standard, &about);
      text_add(&about, ")");
    }
    TABLE_ROW(&t, text_at(key, "name"), text_string(&about));
    text_free(&about);
  }
  puts("\nShape");
  table_print(&t, "  ");
}

static void print_arguments(const json_t *args) {
  table t = {.alignment = "lll"};
  for (size_t i = 0; i < json_array_size(args); i++) {
    const json_t *arg = json_array_get(args, i), *extents = json_object_get(arg, "extents");
    text name = {0};
    text_printf(&name, "%s%s", text_at(arg, "name"), json_array_size(extents) ? "[" : "");
    join(extents, ", ", &name);
    text_add(&name, json_array_size(extents) ? "]" : "");
    TABLE_ROW(&t, text_string(&name), text_at(arg, "type"), text_at(arg, "role"));
    text_free(&name);
  }
  puts("\nArguments");
  table_print(&t, "  ");
}

static void print_algorithm(const json_t *algorithm) {
  const json_t *params = json_object_get(algorithm, "params");
  table t = {.alignment = "lll"};
  for (size_t i = 0; i < json_array_size(params); i++) {
    text values = {0};
    const json_t *param = json_array_get(params, i);
    join(json_object_get(param, "values"), " ", &values);
    TABLE_ROW(&t, text_at(param, "name"), text_string(&values), text_at(param, "summary"));
    text_free(&values);
  }
  const char *name = text_at(algorithm, "name"), *summary = text_at(algorithm, "summary");
  text title = {0};
  text_printf(&title, "%s%s%s%s", *name ? "Algorithm " : "Parameters", name, *summary ? ": " : "",
              summary);
  print_paragraph(&title);
  table_print(&t, "  ");
}

static void print_notes(const json_t *about) {
  const json_t *notes = json_object_get(about, "notes");
  text prose = {0};
  for (size_t i = 0; i < json_array_size(notes); i++) {
    text_add(&prose, json_string_value(json_array_get(notes, i)));
    print_paragraph(&prose);
  }
  if (!*text_at(about, "scratch")) return;
  text_printf(&prose, "Scratch memory: %s", text_at(about, "scratch"));
  print_paragraph(&prose);
}

static void print_kernel(const json_t *about, const char *device) {
  const json_t *algorithms = json_object_get(about, "algorithms"),
               *variants = json_object_get(about, "variants");
  text line = {0};
  text_printf(&line, "%s%s", text_at(about, "name"), *text_at(about, "summary") ? ": " : "");
  text_add_printable(&line, text_at(about, "summary"));
  puts(text_string(&line));
  text_free(&line);
  print_keys(json_object_get(about, "shape"));
  print_arguments(json_object_get(about, "args"));
  print_notes(about);
  for (size_t i = 0; i < json_array_size(algorithms); i++)
    print_algorithm(json_array_get(algorithms, i));
  join(json_object_get(about, "typical"), "  ", &line);
  printf("\nTypical shapes: %s\n", line.length ? line.data : "none");
  text_free(&line);
  if (!*text_at(about, "variants_at")) return;
  printf("Variants at %s on %s: ", text_at(about, "variants_at"), device);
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
  text json = {0};
  kw_status status = gen_template_describe(t, shape ? shape : "", &json);
  *about = json_parsed(text_string(&json));
  text_free(&json);
  if (status) return status;
  json_object_set_new(*about, "variants", json_null());
  if (!shape && t->typical_count == 0) return KW_OK;
  status = count_variants(t, shape ? shape : t->typical[0], *about);
  // A partial shape, or a typical one that this device cannot hold, just has no count.
  return status == KW_BAD_SHAPE || (status == KW_UNSUPPORTED && !shape) ? KW_OK : status;
}

static kw_status list_one(const context *c, const char *kernel, const char *shape) {
  gen_template t = {0};
  json_t *about = NULL;
  kw_status status = catalog_load(kernel, c->database, &c->device, &t);
  if (!status) status = describe(&t, shape, &about);
  if (!status && c->json) json_print(json_incref(about));
  if (!status && !c->json) print_kernel(about, c->device.name);
  json_decref(about);
  gen_template_close(&t);
  return status;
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

static kw_status run(const invocation *given) {
  const char *shape = option_text(given, "--shape");
  if (shape && !given->operand_count) return FAIL(KW_INVALID, "--shape needs a kernel");
  context c = {0};
  kw_status status = context_open_for_templates(&c, given);
  if (!status)
    status = given->operand_count ? list_one(&c, given->operands[0], shape) : list_all(&c);
  context_close(&c);
  return status;
}

static const option options[] = {
    {"--shape", "SHAPE", "describe the arguments and count the variants at this shape", false},
    {0},
};

const command list_command = {
    "list", "[KERNEL|FILE]", "List the kernels, or describe one", 0, 1, options, run};
