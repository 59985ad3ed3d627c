#include "tuner/formats/captures/template.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/os/file.h"
#include "base/os/folder.h"
#include "generator/elements.h"
#include "generator/template.h"
#include "tuner/formats/kernels/script.h"

enum {
  MOST_FILE_BYTES = 16 << 20,
  SAMPLE = 4096,
  OUTLIER_SHARE = 20,  // this part of a sample is left out at each end
  STRINGS_BEFORE_NAMES = 3,
};

// Numbers beyond this or its inverse, and zeros, mostly come from memory that was never set.
static const double largest_likely = 1e12;

static const char *const obstacles[CAPTURE_OBSTACLE_COUNT] = {
    [CAPTURE_FROM_BINARY] =
        "it is from a binary whose source was never seen; if that is from the program's own cache, "
        "add --from-source",
    [CAPTURE_NO_SOURCE] = "it is from IL, built in, or linked from several programs",
    [CAPTURE_UNCLEAR_HEADERS] =
        "it cannot be told which headers it includes: a macro or an option names one, two differ "
        "under one name, or there are too many",
    [CAPTURE_SVM] = "it may be given SVM pointers",
    [CAPTURE_TOO_MANY_ARGUMENTS] = "it has more than 64 arguments",
    [CAPTURE_TOO_MANY_KINDS] = "it is launched at too many sizes",
};

// The range of an array's numbers, were they of that type. An odd stride meets every lane.
static void add_range(const char *type_name, const char *bytes, size_t size, text *script) {
  const element_type *type = element_type_named(type_name);
  const size_t count = size / type->size, stride = (count / SAMPLE + 1) | 1;
  double values[SAMPLE];
  size_t kept = 0;
  for (size_t i = 0; i < count && kept < SAMPLE; i += stride) {
    values[kept] = element_load(type, bytes + i * type->size).real;
    kept += fabs(values[kept]) > 1 / largest_likely && fabs(values[kept]) < largest_likely;
  }
  qsort(values, kept, sizeof *values, doubles_ascending);
  if (!kept) return;
  text_printf(script, "%s = { %.17g, %.17g }, ", type_name, values[kept / OUTLIER_SHARE],
              values[kept - 1 - kept / OUTLIER_SHARE]);
}

static kw_status add_contents(const capture_argument *a, const char *path, text *script) {
  void *bytes;
  TRY(file_map(path, a->bytes, &bytes));
  if (a->kind == CAPTURED_VALUE) {
    text_add(script, "value = \"");
    for (size_t i = 0; i < a->bytes; i++)
      text_printf(script, "\\x%02x", ((unsigned char *)bytes)[i]);
    text_add(script, "\", ");
  } else {
    static const char *const floats[] = {"f16", "f32", "f64"};
    for (size_t i = 0; i < COUNT_OF(floats); i++) add_range(floats[i], bytes, a->bytes, script);
  }
  file_unmap(bytes, a->bytes);
  return KW_OK;
}

static void add_sizes(const char *name, const uint64_t *sizes, size_t count, text *script) {
  text_printf(script, "%s = { ", name);
  for (size_t i = 0; i < count; i++) text_printf(script, "%" PRIu64 ", ", sizes[i]);
  text_add(script, "}, ");
}

static kw_status add_argument(const captured_kind *k, size_t i, text *script) {
  static const char *const kinds[] = {"value", "nothing", "buffer", "image", "sampler"};
  const capture_argument *a = &k->arguments[i];
  if (a->kind >= COUNT_OF(kinds)) return FAIL(KW_SYSTEM, "its recording is damaged");
  text_printf(script,
              "{ kind = '%s', bytes = %" PRIu64 ", same_as = %" PRIu64 ", overlapping = 0x%" PRIx64
              ", varies = %s, ",
              kinds[a->kind], a->bytes, a->same_as + 1, a->overlapping,
              k->kind.varying >> i & 1 ? "true" : "false");
  add_sizes("format", (uint64_t[]){a->image_type, a->order, a->channel_type}, 3, script);
  add_sizes("extents", a->extents, 3, script);
  add_sizes("sampling", (uint64_t[]){a->is_normalized, a->addressing, a->filter}, 3, script);
  const char *path = must_format("%s/%zu", k->launches[k->launch_count - 1], i);
  if (file_inspect(path).kind == FILE_REGULAR) TRY(add_contents(a, path, script));
  text_add(script, "},\n");
  return KW_OK;
}

static kw_status write_script(const captured_run *run, const captured_kind *k, text *script) {
  const capture_kind *kind = &k->kind;
  const char *program = captured_program_folder(kind->program);
  text options = {0};
  if (file_inspect(must_format("%s/%s/source.cl", run->folder, program)).kind != FILE_REGULAR)
    return FAIL(KW_SYSTEM, "its source found no room; see --record-limit");
  TRY(file_read(must_format("%s/%s/options", run->folder, program), MOST_FILE_BYTES, &options));
  text_add(script, "return require 'kwhet.rewriter.captured' { kernel = ");
  text_add_lua(script, kind->kernel);
  text_add(script, ", prefix = ");
  text_add_lua(script, must_format(CAPTURED_GEOMETRY, kind->kernel, kind->program,
                                   capture_geometry_tag(&kind->geometry)));
  text_add(script, ", options = ");
  text_add_lua(script, text_string(&options));
  text_free(&options);
  text_printf(script,
              ", path = '%s/source.cl', file = file('%s/source.cl', { plain = true }), calls = %zu,"
              " any_group = '" CAPTURED_ANY_GROUP "', ",
              program, program, k->launch_count);
  add_sizes("items", kind->geometry.items, kind->geometry.rank, script);
  add_sizes("offset", kind->geometry.offset, kind->geometry.rank, script);
  add_sizes("group", kind->geometry.group, kind->geometry.rank, script);
  text_add(script, "arguments = {\n");
  for (size_t i = 0; i < k->argument_count; i++) TRY(add_argument(k, i, script));
  text_add(script, "} }\n");
  return KW_OK;
}

static kw_status run_script(const captured_run *run, const char *script, const device_info *device,
                            gen_strings *result) {
  text json = {0};
  device_json(device, &json);
  const kw_status status =
      kernel_script_run(must_format("%s/", run->folder), &(named_text){"captured.lua", script}, 1,
                        text_string(&json), result);
  text_free(&json);
  return status;
}

kw_status captured_template_make(const captured_run *run, const captured_kind *k,
                                 const device_info *device, captured_template *out) {
  *out = (captured_template){0};
  if (k->kind.obstacle) return FAIL(KW_UNSUPPORTED, "%s", obstacles[k->kind.obstacle]);
  if (!k->launch_count)
    return FAIL(KW_UNSUPPORTED,
                "no launch was saved: none ended, or there was no room; see --record-limit");
  text script = {0};
  gen_strings result = {0};
  kw_status status = write_script(run, k, &script);
  if (!status) status = run_script(run, text_string(&script), device, &result);
  text_free(&script);
  out->memory = result.memory;
  if (status) return status;
  out->name = result.all[0];
  out->content = result.all[1];
  out->real_content = strcmp(result.all[1], result.all[2]) != 0 ? result.all[2] : NULL;
  out->data_names = result.all + STRINGS_BEFORE_NAMES;
  return KW_OK;
}

static kw_status copy_program(const char *from, const char *to) {
  arena memory = {0};
  size_t count;
  const char **names = folder_files(from, true, &memory, &count);
  kw_status status = KW_OK;
  for (size_t i = 0; !status && i < count; i++) {
    const char *path = must_format("%s/%s", to, names[i]);
    text content = {0};
    if (!strcmp(names[i], "options") || file_inspect(path).kind != FILE_ABSENT) continue;
    status = file_read(must_format("%s/%s", from, names[i]), MOST_FILE_BYTES, &content);
    if (!status) status = file_make_parents(path);
    if (!status) status = file_append(path, text_string(&content), content.length);
    text_free(&content);
  }
  arena_free(&memory);
  return status;
}

// The latest launch has the most typical data, and so becomes the first call, which is timed.
kw_status captured_template_write(const captured_run *run, const captured_kind *k,
                                  const captured_template *t, const char *folder,
                                  const char **path) {
  const char *program = captured_program_folder(k->kind.program);
  *path = must_format("%s/%s.lua", folder, t->name);
  if (file_inspect(*path).kind != FILE_ABSENT)
    return FAIL(KW_SYSTEM, "%s exists, and is left as it is", *path);
  TRY(copy_program(must_format("%s/%s", run->folder, program),
                   must_format("%s/%s", folder, program)));
  for (size_t call = 0; call < k->launch_count; call++) {
    const char *to = must_format("%s/%s/%zu/", folder, t->name, call + 1);
    TRY(file_make_parents(to));
    for (size_t i = 0; i < k->argument_count; i++) {
      if (*t->data_names[i])
        TRY(file_move(must_format("%s/%zu", k->launches[k->launch_count - 1 - call], i),
                      must_format("%s%s.bin", to, t->data_names[i])));
    }
  }
  return file_append(*path, t->content, strlen(t->content));
}
