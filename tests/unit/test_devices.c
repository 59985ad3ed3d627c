// What differs between drivers, on made-up devices.
#include "generator/variant.h"
#include "runtime/catalog.h"
#include "tests/support/testing.h"

TEST(a_models_name_has_no_versions) {
  static const named_text names[] = {
      {"AMD Radeon RX 6800 (radeonsi, navi21, LLVM 15.0.6, DRM 3.49, 6.1.0-13-amd64)",
       "AMD Radeon RX 6800 (radeonsi, navi21, "},
      {"AMD Radeon RX 6800 (radeonsi, navi21, ACO, DRM 3.61, 6.12.9)",
       "AMD Radeon RX 6800 (radeonsi, navi21, "},
      {"AMD TONGA (DRM 3.27.0 / 4.19.0, LLVM 7.0.1)", "AMD TONGA ("},
      {"Intel(R) Iris(R) Xe Graphics (TGL GT2)", "Intel(R) Iris(R) Xe Graphics (TGL GT2)"},
      {"cpu-haswell-AMD EPYC", "haswell-AMD EPYC"}};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *start;
    size_t length;
    device_model_stem(names[i].name, &start, &length);
    assert_string_equal(formatted("%.*s", (int)length, start), names[i].content);
  }
}

TEST(without_f64_the_typical_shapes_and_the_advice_are_f32) {
  device_info device = paper_device();
  gen_template t = {0};
  gen_problem problem;
  device.has_f64 = false;
  assert_ok(catalog_load("argmin", NULL, &device, &t));
  assert_string_equal(t.typical[0], "rows=4096,cols=4096,type=f32");
  assert_refused(gen_problem_create(&t, "rows=1,cols=2", &problem), KW_UNSUPPORTED,
                 "try rows=1,cols=2,type=f32");
  gen_template_close(&t);
}

TEST(clangs_hints_reach_only_the_drivers_that_have_them) {
  device_info device = paper_device();
  device.is_cpu = true;
  device.is_gpu = false;
  for (int has_them = 0; has_them <= 1; has_them++) {
    gen_template t = {0};
    gen_variant v;
    device.has_clang_builtins = has_them;
    assert_ok(catalog_load("reduce", NULL, &device, &t));
    assert_ok(gen_variant_default(&t, "cols=1Mi", &v));
    assert_has(v.source, "__builtin_prefetch(a");
    assert_int_equal(strstr(v.source, "#define __builtin_prefetch") == NULL, has_them);
    gen_variant_free(&v);
    gen_template_close(&t);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_models_name_has_no_versions),
      cmocka_unit_test(without_f64_the_typical_shapes_and_the_advice_are_f32),
      cmocka_unit_test(clangs_hints_reach_only_the_drivers_that_have_them)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
