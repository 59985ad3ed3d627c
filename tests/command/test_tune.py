"""From a template to an application."""

import json
import os
import pty
import shutil
import unittest

from harness import BUILD, FIXTURES, SIMPLE, CommandTest, edited


class Tune(CommandTest):
    def test_a_tuned_template_runs_by_name_with_its_file_gone(self):
        shutil.copy(FIXTURES / "axpy.lua", self.folder)
        out = self.kwhet("tune", "axpy.lua", "--shape", "n=16Ki", "--trials", 5, "--device", "cpu").stdout
        self.assertRegex(
            out, r"GFLOP/s, .* GB/s\n.*x over the default .*x over the reference.*\n.*5 tried of 16.*0 failed"
        )
        (self.folder / "axpy.lua").unlink()
        (winner,) = self.json("report")["winners"]
        origin, config = self.kwhet("axpy", program=BUILD / "tests/run_axpy").stdout.split()
        self.assertEqual((origin, json.loads(config)), ("tuned", winner["config"]))
        self.assertEqual(
            self.sql("SELECT kernel, shape, variant FROM winners"), [("axpy", "n=16384", winner["variant"])]
        )
        self.assertEqual(self.json("emit", "axpy", "--shape", "n=20k")["origin"], "nearest")
        self.assertRegex(self.kwhet("report", "axpy").stdout, r"axpy +n=16384 .* group=\d+ unroll=\d")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["test.db"])

    def test_a_builtin_serves_the_example(self):
        result = self.tune("fir", "--shape", "n=1.2M,taps=58", "--trials", 2, "--strategy", "local")
        self.assertEqual((result["trials"], result["failed"]), (2, 0))
        self.assertIn("with the tuned variant", self.kwhet(program=BUILD / "filter").stdout)

    def test_plain_cl_files_generators_and_tolerances(self):
        kernel = """#include "scale.h"
kernel void pick(global const float *table, global const int *index, global float *y, global uchar *flags) {
  const size_t i = get_global_id(0);
  const int at = index[i];
  y[i] = at >= 0 && at < 7 && table[at] >= 10 && table[at] <= 20 ? SCALE(table[at]) : NAN;
  flags[i] = at;
}"""
        self.write("pick.cl", kernel)
        self.write("scale.h", "#define SCALE(x) ((x) + 0.01f * ERROR)")
        template = """return { name = "pick", shape = { dim("n") }, source = file "pick.cl", defines = true,
          params = { param("ERROR", { 0, 1, 5 }) },
          args = function(s) return {
            input("table", "f32", { 7 }, { fill = uniform(10, 20) }),
            input("index", "i32", { s.n }, { fill = indices(7) }),
            output("y", "f32", { s.n }, { tolerance = { absolute = 0.02 } }), output("flags", "u8", { s.n }) } end,
          launch = function(_, s)
            return { { kernel = "pick", args = { "table", "index", "y", "flags" }, items = { s.n } } }
          end }"""
        done = self.kwhet(
            "tune", self.write("pick.lua", template), "--shape", "n=1001", "--cold", "--device", "cpu", "--jobs", 1
        )
        self.assertIn("default variant serves as one", done.stderr)
        self.assertRegex(done.stdout, r"1 wrong, such as ERROR=5\n +y\[0\] is 1\d\.\d+, but .*1001 of 1001")
        self.assertEqual(self.sql("SELECT conditions FROM winners"), [("cold,generated",)])
        for name in ("pick.lua", "pick.cl", "scale.h"):
            (self.folder / name).unlink()
        self.assertIn("#define SCALE", self.kwhet("emit", "pick", "--shape", "n=5").stdout)

    def test_a_terminal_gets_a_live_line(self):
        ours, theirs = pty.openpty()
        process = self.start("tune", self.write("s.lua", SIMPLE), "--time", "5m", "--device", "cpu", stderr=theirs)
        self.finish(process)
        shown = os.read(ours, 1 << 16).decode()
        os.close(ours)
        os.close(theirs)
        self.assertRegex(shown, r"\r  \d/4 done.* left")
        self.assertRegex(shown, r"\r  \d/4 done, best [\d.]+ .s")

    def test_a_wrong_reference_is_suspected_early(self):
        values = ", ".join(str(1 << i) for i in range(8))
        template = edited(SIMPLE, ("+ 1.0f", "+ 2.0f"), ("{ 4, 8 }", f"{{ {values}, 3, 5, 6, 7, 9, 10, 11, 12 }}"))
        self.refused(1, "s.lua:21: the reference is the likely culprit", "tune", self.write("s.lua", template))
        self.assertLess(self.trial_count(), 32)
        self.assertEqual(self.sql("SELECT * FROM winners"), [])

    def test_a_default_that_serves_as_the_reference_is_suspected_too(self):
        template = SIMPLE[: SIMPLE.index("  reference = {")] + "}"
        template = edited(template, ("{ 4, 8 }", "{ 4 }"), ("x[i] + 1;", "x[i] + 2;"))
        self.assertIn("agrees with no other variant", self.kwhet("tune", self.write("s.lua", template)).stderr)

    def test_a_constraint_on_sizes_does_not_shield_a_variant_from_other_sizes(self):
        even = "  constraints = { function(p, s) return s.n % p.group == 0 end },\n  source = [["
        template = edited(SIMPLE, ("  source = [[", even), ("x[i] + 1;", "i < 4096 ? x[i] + 1 : 0;"))
        template = edited(template, ("{ 1, 2 }", "{ 1 }"), ("{ 4, 8 }", "{ 4 }"))
        self.assertIn("at n=8192", self.kwhet("tune", self.write("s.lua", template), "--jobs", 1, status=1).stdout)

    def test_a_broken_reference_is_blamed(self):
        cases = [
            ("use of undeclared identifier", ("+ 1.0f", "+ nothing")),
            ("wrote past the end of 'y'", ("y[get_global_id(0)] =", "y[get_global_id(0) + 1] =")),
            (
                "the reference leaves y[0] unwritten",
                ("{ y[get_global_id(0)] =", "{ if (get_global_id(0)) y[get_global_id(0)] ="),
            ),
        ]
        for part, change in cases:
            with self.subTest(part):
                err = self.kwhet("tune", self.write("s.lua", edited(SIMPLE, change)), "--jobs", 1, status=1).stderr
                self.assertIn("s.lua:21: the reference failed", err)
                self.assertIn(part, err)


unittest.main()
