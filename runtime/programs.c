#include "runtime/programs.h"

#include <stdlib.h>
#include <string.h>

// Appends "file:line" for line `number` of `source`, going by its #line directives.
static bool add_place(const char *source, unsigned long number, text *out) {
  const char *directive = NULL;
  unsigned long lines_after = 0;
  for (const char *line = source; line && number > 1; number--, lines_after++) {
    if (!strncmp(line, "#line ", 6)) {
      directive = line + 6;
      lines_after = 0;
    }
    line = strchr(line, '\n');
    if (line) line++;
  }
  if (!directive) return false;
  char *file;
  const unsigned long first = strtoul(directive, &file, 10);
  file += strspn(file, " \"");
  text_printf(out, "%.*s:%lu", (int)strcspn(file, "\"\n"), file, first + lines_after - 1);
  return true;
}

// NVIDIA 580 ignores #line, and cites "<kernel>:N".
static void set_located_error(const char *log, const char *source) {
  static const char mark[] = "<kernel>:";
  text located = {0};
  for (const char *at; (at = strstr(log, mark));) {
    char *end;
    text_add_bytes(&located, log, (size_t)(at - log));
    if (!add_place(source, strtoul(at + strlen(mark), &end, 10), &located)) {
      text_add_bytes(&located, at, (size_t)(end - at));
    }
    log = end;
  }
  error_set("%s%s", text_string(&located), log);
  text_free(&located);
}

// Errors come first: warnings must not push them past the end of the error text.
static kw_status build_failure(const program_cache *cache, cl_program program, const char *source,
                               cl_int code) {
  cl_device_id device = cache->device->handle;
  size_t size = 0;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = calloc(size + 1, 1);
  if (!log) return FAIL_MEMORY();
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  for (size_t end = strlen(log); end > 0 && strchr("\n ", log[end - 1]); end--) log[end - 1] = '\0';
  const char *first = strstr(log, "error");
  while (first && first > log && first[-1] != '\n') first--;
  if (first || *log) {
    set_located_error(first ? first : log, source);
  } else {
    error_set("the build failed with %s and an empty log", opencl_error_name(code));
  }
  free(log);
  return KW_BUILD;
}

// Releases the program, and sets it to NULL, if it does not build.
static kw_status finish(const program_cache *cache, const char *source, const char *options,
                        cl_program *program) {
  // Without -w, PoCL prints a count of warnings to the application's standard error.
  text quiet = {0};
  text_printf(&quiet, "-w %s%s", cache->keeps_types ? "-cl-kernel-arg-info " : "", options);
  kw_status status = quiet.failed ? FAIL_MEMORY() : KW_OK;
  const cl_int code =
      status ? CL_SUCCESS
             : clBuildProgram(*program, 1, &cache->device->handle, quiet.data, NULL, NULL);
  if (code != CL_SUCCESS) status = build_failure(cache, *program, source, code);
  text_free(&quiet);
  if (status) clReleaseProgram(*program);
  if (status) *program = NULL;
  return status;
}

kw_status program_build(const program_cache *cache, const char *source, const char *options,
                        cl_program *out) {
  cl_int code;
  *out = clCreateProgramWithSource(cache->context, 1, &source, NULL, &code);
  TRY(opencl_check(code, "creating a program"));
  return finish(cache, source, options, out);
}

// The program's position, or PROGRAMS_KEPT.
static size_t find(const program_cache *cache, uint64_t hash) {
  size_t at = 0;
  while (at < PROGRAMS_KEPT && !(cache->kept[at].program && cache->kept[at].hash == hash)) at++;
  return at;
}

// Puts an entry first, in place of any with its hash, or else of the one used least lately.
static void put_first(program_cache *cache, struct cached_program entry) {
  size_t at = find(cache, entry.hash);
  if (at == PROGRAMS_KEPT) at--;
  cl_program old = cache->kept[at].program;
  if (old && old != entry.program) clReleaseProgram(old);
  memmove(cache->kept + 1, cache->kept, at * sizeof entry);
  cache->kept[0] = entry;
}

kw_status program_cache_source(program_cache *cache, uint64_t hash, const char *source,
                               const char *options, cl_program *out) {
  const size_t at = find(cache, hash);
  struct cached_program entry = {.hash = hash};
  if (at < PROGRAMS_KEPT) entry = cache->kept[at];
  if (!entry.program) TRY(program_build(cache, source, options, &entry.program));
  put_first(cache, entry);
  *out = entry.program;
  return KW_OK;
}

kw_status program_cache_binary(program_cache *cache, const gen_variant *variant,
                               const unsigned char *bytes, size_t size) {
  cl_int code;
  cl_program program = clCreateProgramWithBinary(cache->context, 1, &cache->device->handle, &size,
                                                 &bytes, NULL, &code);
  TRY(opencl_check(code, "loading its binary"));
  const kw_status status = finish(cache, "", variant->options, &program);
  if (status) return FAIL(status, "the driver refused its binary: %s", error_text());
  put_first(cache, (struct cached_program){variant->program_hash, program, true});
  return KW_OK;
}

const char *program_cache_origin(const program_cache *cache, uint64_t hash) {
  const size_t at = find(cache, hash);
  return at == PROGRAMS_KEPT ? NULL : cache->kept[at].from_binary ? "binary" : "source";
}

kw_status program_cache_variant(program_cache *cache, const gen_variant *v, cl_program *out) {
  const kw_status status =
      program_cache_source(cache, v->program_hash, v->program_source, v->options, out);
  if (status != KW_BUILD) return status;
  // Build again with #line directives, so that the error log cites the template's lines.
  cl_program unexpected;
  if (!program_build(cache, v->located_source, v->options, &unexpected))
    clReleaseProgram(unexpected);
  return KW_BUILD;
}

void program_cache_clear(program_cache *cache) {
  for (size_t i = 0; i < PROGRAMS_KEPT; i++) {
    if (cache->kept[i].program) clReleaseProgram(cache->kept[i].program);
    cache->kept[i].program = NULL;
  }
}
