// Writing the template that stands for a T1 file.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/path.h"
#include "base/os/strings.h"
#include "base/resources.h"
#include "runtime/catalog.h"
#include "tuner/formats/json.h"
#include "tuner/formats/t1/t1.h"

// What ends the name of the template's main file.
#define MAIN_MARK "(T1)"

static const char *const axes[] = {"X", "Y", "Z"};

// Ignores a default that is not among the parameter's values, as happens in real files.
static void add_default(const t1_problem *p, size_t index, const json_t *stated, text *out) {
  for (const value *v = p->lists[index].items; v < p->lists[index].items + p->lists[index].count;
       v++) {
    const bool is_it =
        v->kind == VALUE_TEXT
            ? json_is_string(stated) && !strcmp(v->text, json_string_value(stated))
            : json_is_number(stated) && value_number(*v) == json_number_value(stated);
    if (!is_it) continue;
    text_printf(out, "[\"%s\"] = ", p->scope.names[index]);
    value_to_lua(*v, out);
    text_add(out, ", ");
  }
}

// A template's 2.0 is the integer 2, so the macro of such a value is spelt out.
static void add_whole_floats(const t1_problem *p, size_t index, text *out) {
  const value list = p->lists[index];
  text_printf(out, "[\"%s\"] = { ", p->scope.names[index]);
  for (const value *v = list.items; v < list.items + list.count; v++) {
    if (v->kind == VALUE_REAL && v->real == floor(v->real) && fabs(v->real) < 0x1p63)
      text_printf(out, "[%.0f] = \"%.1f\", ", v->real, v->real);
  }
  text_add(out, "}, ");
}

static kw_status add_space(t1_problem *p, resource_parts *parts) {
  const json_t *part = json_object_get(p->root, "ConfigurationSpace");
  for (size_t i = 0; i < p->scope.watched; i++) {
    const json_t *entry = json_array_get(json_object_get(part, "TuningParameters"), i);
    text_printf(resource_part(parts, "PARAMS"), "param(\"%s\", ", p->scope.names[i]);
    value_to_lua(p->lists[i], resource_part(parts, "PARAMS"));
    text_add(resource_part(parts, "PARAMS"), "), ");
    add_whole_floats(p, i, resource_part(parts, "FLOATS"));
    add_default(p, i, json_object_get(entry, "Default"), resource_part(parts, "DEFAULT"));
  }
  for (size_t i = 0; i < p->condition_count; i++) {
    const json_t *entry = json_array_get(json_object_get(part, "Conditions"), i);
    text_add(resource_part(parts, "CONSTRAINTS"), "function(p) return is_true(");
    TRY(t1_add_lua(p, json_object_get(entry, "Expression"), "a condition",
                   resource_part(parts, "CONSTRAINTS")));
    text_add(resource_part(parts, "CONSTRAINTS"), ") end, ");
  }
  return KW_OK;
}

static kw_status add_stated_sizes(t1_problem *p, resource_parts *parts) {
  static const char *const names[] = {"GlobalSize", "LocalSize"};
  const char *type = json_text_at(p->kernel, "GlobalSizeType");
  text_add(resource_part(parts, "COUNTS_GROUPS"),
           *type && strcmp(type, "OpenCL") != 0 ? "true" : "false");
  if (!json_is_object(json_object_get(p->kernel, names[0])))
    return FAIL(KW_TEMPLATE, "it has neither a GlobalSize nor a ProblemSize");
  for (size_t i = 0; i < 2 * COUNT_OF(axes); i++) {
    const json_t *size = json_object_get(json_object_get(p->kernel, names[i % 2]), axes[i / 2]);
    text *out = resource_part(parts, i % 2 ? "GROUP" : "ITEMS");
    if (size) TRY(t1_add_lua(p, size, names[i % 2], out));
    text_add(out, size ? ", " : "1, ");
  }
  return KW_OK;
}

static bool has_parameter(const t1_problem *p, const char *name) {
  for (size_t i = 0; i < p->scope.watched; i++) {
    if (!strcmp(p->scope.names[i], name)) return true;
  }
  return false;
}

// Kernel Tuner's dialect. Its kernels may use these macros too.
static kw_status add_grid_axis(t1_problem *p, const json_t *size, size_t axis,
                               resource_parts *parts) {
  char block[16], side[32], key[16];
  snprintf(block, sizeof block, "block_size_%c", "xyz"[axis]);
  snprintf(side, sizeof side, has_parameter(p, block) ? "p.%s" : axis ? "1" : "256", block);
  snprintf(key, sizeof key, "GridDiv%s", axes[axis]);
  const json_t *divisors = json_object_get(p->kernel, key);
  text *items = resource_part(parts, "ITEMS");
  const size_t start = items->length;
  text_add(items, size ? "ceil_div(" : "ceil_div(1");
  if (size) TRY(t1_add_lua(p, size, "ProblemSize", items));
  text_printf(items, ", %s", json_array_size(divisors) ? "1" : side);
  for (size_t i = 0; i < json_array_size(divisors); i++) {
    text_add(items, " * ");
    TRY(t1_add_lua(p, json_array_get(divisors, i), key, items));
  }
  text_add(items, "), ");
  text_printf(resource_part(parts, "GROUP"), "%s, ", side);
  text_printf(resource_part(parts, "MACROS"), "%s = %s, grid_size_%c = %s", block, side,
              "xyz"[axis], items -> data + start);
  return KW_OK;
}

static kw_status add_sizes(t1_problem *p, resource_parts *parts) {
  const json_t *sizes = json_object_get(p->kernel, "ProblemSize");
  if (!sizes || json_is_null(sizes)) return add_stated_sizes(p, parts);
  text_add(resource_part(parts, "COUNTS_GROUPS"), "true");
  text_add(resource_part(parts, "MACROS"), "kernel_tuner = 1, ");
  for (size_t axis = 0; axis < COUNT_OF(axes); axis++) {
    const json_t *size = json_is_array(sizes) ? json_array_get(sizes, axis) : axis ? NULL : sizes;
    TRY(add_grid_axis(p, size, axis, parts));
  }
  return KW_OK;
}

static kw_status add_kernel(t1_problem *p, const char *file, resource_parts *parts) {
  const char *language = json_text_at(p->kernel, "Language"),
             *name = json_text_at(p->kernel, "KernelName");
  if (strcasecmp(language, "OpenCL") != 0) {
    return FAIL(KW_UNSUPPORTED,
                "its Language is '%s', and kwhet tunes only OpenCL; `kwhet list` counts any space",
                language);
  }
  if (!*name || !*file) return FAIL(KW_TEMPLATE, "it needs a KernelName and a KernelFile");
  text_add_lua(resource_part(parts, "KERNEL"), name);
  text_add_lua(resource_part(parts, "FILE"), file);
  text options = {0};
  json_t *option;
  size_t i;
  json_array_foreach(json_object_get(p->kernel, "CompilerOptions"), i, option) {
    if (json_string_length(option))
      text_printf(&options, "%s%s", options.length ? " " : "", json_string_value(option));
  }
  text_add_lua(resource_part(parts, "OPTIONS"), text_string(&options));
  text_free(&options);
  return KW_OK;
}

static kw_status write_template(t1_problem *p, const char *file, bool is_apart, text *out) {
  resource_parts all = {0}, *parts = &all;
  text_add_lua(resource_part(parts, "NAME"),
               is_apart ? p->apart_name : json_text_at(p->kernel, "KernelName"));
  kw_status status = add_kernel(p, file, parts);
  if (!status) status = add_space(p, parts);
  if (!status) status = add_sizes(p, parts);
  if (!status)
    status = t1_add_arguments(p, resource_part(parts, "ARGS"), resource_part(parts, "BINDINGS"));
  resource_fill("formats/t1/template.lua.in", parts, out);
  return status;
}

// The kernel's file comes right after those that every T1 template has. In a database of format 3,
// the main file's name does not tell the T1 file's.
bool t1_is_same_problem(const bundle *loaded, const named_text *stored, size_t count) {
  const named_text *own = loaded->files, *kernel = &own[1 + PYTHON_FILES];
  bool has_kernel_name = false, has_kernel = false;
  for (const named_text *file = stored; file < stored + count; file++) {
    has_kernel_name |= !strcmp(file->name, kernel->name);
    has_kernel |= file->content && !strcmp(file->content, kernel->content);
  }
  if (!strcmp(stored->name, MAIN_MARK)) return has_kernel_name;
  return !strcmp(stored->name, own->name) ||
         (has_kernel && stored->content && !strcmp(stored->content, own->content));
}

// The template's folder is that of the kernel, wherever that is.
kw_status t1_load_template(t1_problem *p, const device_info *device, bool is_apart,
                           gen_template *t) {
  text path = {0}, code = {0};
  t1_add_path(p, json_text_at(p->kernel, "KernelFile"), &path);
  char *file = path.data + (path_name(must_have(path.data)) - path.data);
  kw_status status = write_template(p, file, is_apart, &code);
  *file = '\0';
  named_text files[1 + PYTHON_FILES] = {
      {must_format("%s " MAIN_MARK, path_name(p->path)), code.data}};
  python_files(files + 1);
  if (!status) status = bundle_open_files(&t->files, path.data, files, COUNT_OF(files));
  t->files.kind = BUNDLE_FOLDER;
  if (!status) status = catalog_load_files(t, device);
  text_free(&path);
  text_free(&code);
  return status ? FAIL(status, "%s: %s", p->path, error_text()) : KW_OK;
}
