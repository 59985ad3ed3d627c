"""A comparison that cannot fail proves nothing, and a time is what the user will get."""

import json
import unittest

from harness import CommandTest, edited, one_kernel

LOOP = "for (volatile int k = 0; k < 2000; k++) {}"
WITH_Z = [
    ("return { input", 'return { input("z", "f32", { s.n }), input'),
    ("void k(", "void k(global const float *z, "),
    ('args = { "x"', 'args = { "z", "x"'),
]


class Verification(CommandTest):
    workers = 1

    def tune_kernel(self, *args, options=(), edit=(), **fields):
        self.db.unlink(missing_ok=True)
        template = edited(one_kernel(*args, **fields), *edit)
        return self.tune(self.write("k.lua", template), "--strategy", "exhaustive", *options)

    def test_data_that_cannot_tell_is_named_and_keeps_the_default(self):
        inout = 'inout("y", "f32", { s.n })'
        loose = 'output("y", "f32", { s.n }, { tolerance = 0.5 })'
        for reason, body, fields in [
            ("the same, or nearly", "y[i] = V ? 0 : x[i] > 100;", {}),
            ("the same, or nearly", "y[i] = i + (V ? 0 : x[i] > 100);", {}),
            ("the same, or nearly", "y[i] = i % 256 ? -1 : x[i];", {}),
            ("mostly NaN", "y[i] = sqrt(x[i] - 0.9f);", {}),
            ("little larger than its tolerance", "y[i] = x[i];", {"y": loose}),
            ("changes by little more", "y[i] *= 1 + 3e-7f * x[i];", {"y": inout}),
            ("leave it as it is", "if (x[i] > 100) y[i] = V;", {"y": inout}),
            ("one value nearly everywhere", "y[i] = x[V ? 0 : i];", {"fill": "constant(3)"}),
        ]:
            with self.subTest(body):
                result = self.tune_kernel(f"if (!V) {LOOP} {body}", **fields)
                self.assertEqual((result["config"], result["trials"]), ({"V": 0}, 1))
                self.assertRegex(result["blind"], f"a right 'y' from a wrong one: .*{reason}.*`fill` of 'x', now")

    def test_sparse_and_independent_answers_still_tell(self):
        independent = 'output("y", "f32", { s.n }, { independent = true })'
        for body, fields in [("y[i] = x[i] > 0.9f;", {}), ("y[i] = i;", {"y": independent})]:
            with self.subTest(body):
                result = self.tune_kernel(f"if (!V) {LOOP} {body}", **fields)
                self.assertEqual((result["config"], result["blind"]), ({"V": 1}, None))

    def test_a_sentinel_or_a_mix_of_scales_does_not_widen_the_tolerance(self):
        for body in ["y[i] = x[i] < 0.2f ? 1e30f : x[i] + V;", "y[i] = i % 4 ? 1e9f * x[i] : x[i] + V;"]:
            with self.subTest(body):
                self.assertEqual(self.tune_kernel(body)["statuses"]["wrong"], 1)

    def test_a_constant_input_does_not_hide_a_variant_that_ignores_it(self):
        result = self.tune_kernel(f"if (!V) {LOOP} y[i] = i * x[V ? 0 : i] + z[i];", fill="constant(1)", edit=WITH_Z)
        self.assertEqual((result["config"], result["statuses"]["wrong"]), ({"V": 0}, 1))

    def test_a_winner_that_is_wrong_on_given_data_is_served_nowhere(self):
        self.assertEqual(self.tune_kernel(f"if (!V) {LOOP} y[i] = V ? min(x[i], 50.0f) : x[i];")["config"], {"V": 1})
        self.tune("k.lua", "--in", f"x={self.write('x.txt', ' '.join(map(str, range(100))))}")
        self.assertEqual(self.json("emit", "k.lua", "--shape", "n=4096")["config"], {"V": 0})

    def test_given_data_tells_where_the_fill_cannot(self):
        data = self.write("x.txt", " ".join(str(n * 7 % 200) for n in range(500)))
        result = self.tune_kernel("y[i] = V == 1 ? 0 : x[i] > 100;", options=("--in", f"x={data}"))
        self.assertEqual((result["blind"], result["statuses"]["wrong"], result["config"]), (None, 1, {"V": 0}))

    def test_an_inout_is_judged_by_its_change(self):
        result = self.tune_kernel("y[i] += 1e-5f * x[i] * (V ? 0.9f : 1);", y='inout("y", "f32", { s.n })')
        self.assertEqual((result["blind"], result["statuses"]["wrong"]), (None, 1))

    def test_every_value_of_a_small_integer_scalar_is_tried(self):
        for value in (1, 5, 8):
            template = edited(
                one_kernel(f"if (!V) {LOOP} y[i] = x[i] * (V && a == {value} ? 0 : a);"),
                ("return { input", 'return { scalar("a", "i32"), input'),
                ("void k(", "void k(int a, "),
                ('args = { "x"', 'args = { "a", "x"'),
            )
            self.assertEqual(self.tune(self.write("k.lua", template))["statuses"]["wrong"], 1)

    def test_integers_honour_a_relative_tolerance(self):
        y = 'output("y", "i32", { s.n }, { tolerance = { relative = 1e-3 } })'
        body = "y[i] = 1000000 + 500000 * x[i] + (V == 1 ? 400 : V * 1000);"
        self.tune_kernel(body, y=y, ctype="int", values="0, 1, 2")
        self.assertEqual(self.sql("SELECT config FROM trials WHERE status = 'wrong'"), [('{"V":2}',)])

    def test_unverified_results_are_marked_and_never_served(self):
        result = self.tune_kernel(f"if (!V) {LOOP} y[i] = x[i] + V;", options=["--unverified"])
        self.assertEqual((result["config"], result["conditions"]), ({"V": 1}, "warm,generated,unverified"))
        for form in ("table", "csv", "t4"):
            self.assertIn("unverified", self.kwhet("report", "k", "--format", form).stdout)
        self.assertEqual(self.json("report", "k", "--shape", "n=4096")["plan"]["config"], {"V": 0})
        self.assertEqual(self.tune("k.lua")["config"], {"V": 0})
        self.assertIn("the stored winner stays", self.kwhet("tune", "k.lua", "--unverified").stderr)
        self.assertEqual(self.sql("SELECT config, conditions FROM winners"), [('{"V":0}', "warm,generated")])

    def test_each_timed_call_starts_from_an_inouts_first_values(self):
        body = "if (y[i] > 2) y[i + (1L << 45)] = 0; y[i] += 5 + x[i];"
        self.assertEqual(self.tune_kernel(body, y='inout("y", "f32", { s.n })')["failed"], 0)

    def test_a_reference_that_is_a_variant_too_has_that_variants_time(self):
        reference = "reference = { source = SOURCE, defines = { V = 0 }, launch = launch },"
        result = self.tune_kernel("y[i] = x[i] + 0 * V;", more=reference)
        self.assertEqual(result["reference_ms"], result["default_ms"])
        self.assertLessEqual(result["ms"], result["default_ms"])

    def test_a_type_that_the_kernel_would_misread_is_reported(self):
        as_integers = ('input("x", "f32"', 'input("x", "i32"')
        for changes, part in [
            ([as_integers], "argument 1 of 'k' has the type float *, but the template gives it x of i32[]"),
            (
                [as_integers, ("kernel void k(global const float", "typedef float real; kernel void k(global real")],
                "real *",
            ),
            ([("i32(s.n)", "f32(s.n)")], "has the type int, but the template gives it a float"),
        ]:
            with self.subTest(part):
                self.refused(1, part, "tune", self.write("k.lua", edited(one_kernel("y[i] = x[i];"), *changes)))
        self.refused(1, "gives it a float", "run", "k.lua", "--in", f"x={self.write('x.txt', '1 2')}")
        by_bits = edited(one_kernel("y[i] = as_float(x[i]);"), ("const float *x", "const uint *x"))
        done = self.kwhet("tune", self.write("k.lua", by_bits), "--json")
        self.assertIn("warning: argument 1 of 'k' has the type uint *", done.stderr)
        self.assertEqual(json.loads(done.stdout)["results"][0]["failed"], 0)


unittest.main()
