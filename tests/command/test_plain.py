"""Tuning plain kernels, and serving their winners where there is no Clang."""

import unittest

from harness import BUILD, CommandTest, edited

ROWS = """kernel void rows(global const float *a, global float *y, int m, int n) {
  int i = get_global_id(0);
  if (i >= m) return;
  float sum = 0;
  for (int j = 0; j < n; j++) sum += a[i * n + j] * SCALE;
  y[i] = sum;
}
"""

PROGRAM = r"""#include <kwhet.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  enum { M = 70, N = 130 };
  static float a[M * N], y[M];
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  for (int i = 0; i < M * N; i++) a[i] = i / N;
  cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof a, a, NULL);
  cl_mem out = clCreateBuffer(context, 0, sizeof y, NULL, NULL);
  kwhet *k;
  kwhet_plan *plan;
  kwhet_arg args[] = {KWHET_ARG(in), KWHET_ARG(out)};
  if (argc < 2 || kwhet_open(context, device, NULL, &k) || kwhet_plan_create(k, argv[1], "m=70,n=130", &plan) ||
      kwhet_enqueue(plan, queue, 2, args, 0, NULL, NULL))
    return puts(kwhet_error());
  clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL);
  printf("%g %s\n", y[M - 1], kwhet_plan_info(plan, "config"));
  return 0;
}
"""


class Plain(CommandTest):
    def new(self, source=ROWS, *changes):
        self.kwhet("new", "rows", "--from", self.write("rows.cl", source), "-DSCALE=2")
        return self.write("rows.lua", edited((self.folder / "rows.lua").read_text(), *changes))

    def serve(self, kernel):
        if not (self.folder / "main").exists():
            include = f"-I{BUILD.parent / 'runtime/include'}"
            words = self.write("main.c", PROGRAM), include, f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lkwhet", "-lOpenCL"
            self.kwhet("-w", "-o", "main", *words, program="cc")
        return self.kwhet(kernel, program=self.folder / "main").stdout

    def test_a_tuned_database_serves_rewritten_code_at_other_sizes_and_an_edit_is_followed(self):
        template = self.new()
        self.assertRegex(self.serve(template), '^17940 .*"written"')
        result = self.tune(template, "--shape", "m=64,n=128", "--trials", 1)
        self.assertEqual((result["failed"], result["explanation"]["reorders"]), (0, True))
        self.assertIn("The winner: `n` built in; loops in vectors of", self.kwhet("report", "rows").stdout)
        for kernel in ("rows", template):
            self.assertRegex(self.serve(kernel), '^17940 .*"split"')
        self.kwhet("db", "export", "--out", "all.json")
        self.db.unlink()
        self.env["KWHET_CLANG"] = "absent"
        self.kwhet("db", "import", "all.json", "--templates")
        self.assertRegex(self.serve("rows"), '^17940 .*"split"')
        self.write("rows.cl", ROWS.replace("y[i] = sum", "y[i] = sum + 1"))
        self.assertRegex(self.serve(template), '^17941 .*"written"')

    def test_a_split_sum_is_judged_against_double_precision_unless_it_is_to_be_exact(self):
        template = self.new(ROWS, ("{ s.m, s.n })", "{ s.m, s.n }, { fill = uniform(0.9, 1.1) })"))
        shape = ("--shape", "m=16,n=2Mi", "--trials", 1)
        result = self.tune(template, *shape)
        self.assertEqual((result["failed"], result["explanation"]["reorders"]), (0, True))
        result = self.tune(template, "--shape", "m=64,n=128", "--trials", 1, "--exact")
        self.assertFalse(result["explanation"]["reorders"])
        self.assertNotIn("split", self.serve("rows"))
        self.refused(2, "--exact is for plain kernels", "tune", "fir", "--exact")

    def test_a_kernel_with_a_race_is_left_as_written_and_the_race_is_shown(self):
        racy = ROWS.replace("y[i] = sum;", "y[i] = sum;\n  if (i == 2) y[1] = sum;")
        done = self.kwhet("tune", self.new(racy), "--shape", "m=8,n=64", "--trials", 1, "--unverified")
        self.assertRegex(done.stderr, r"left as it is written[^$]*rows.cl:[67]: race")
        self.assertRegex(done.stdout, r"algorithm=written[^$]*not rewritten: rows.cl:[67]: race")

    def test_the_users_parameters_combine_with_the_derived_ones(self):
        own = 'params = { param("SCALE", { "2", "2.0f" }) }, defines = true,'
        template = self.new(ROWS, ("defines = { SCALE = 2 },", own))
        config = '{"algorithm": "tiled", "SCALE": "2.0f", "vector": 8}'
        self.assertIn("float8", self.kwhet("emit", template, "--config", config, "--device", "cpu").stdout)
        self.assertEqual(self.tune(template, "--shape", "m=64,n=128", "--trials", 3)["failed"], 0)

    def test_without_clang_it_says_what_to_install_and_tunes_the_kernel_as_written(self):
        template = self.new()
        self.env["PATH"] = str(self.folder)
        self.refused(2, "needs Clang 14 or later; install it", "new", "other", "--from", "rows.cl")
        emitted = self.json("emit", template, "--config", "{}")
        self.assertEqual(emitted["config"]["algorithm"], "written")
        self.assertIn("needs Clang", emitted["explanation"]["notes"][0])


unittest.main()
