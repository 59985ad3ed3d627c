"""`kwhet new` and `kwhet check`, on the kernels of fixtures/plain.cl."""

import unittest

from harness import FIXTURES, CommandTest

PLAIN = (FIXTURES / "plain.cl").read_text()


def line_of(code):
    return PLAIN[: PLAIN.index(code)].count("\n") + 1


class OwnKernels(CommandTest):
    def new(self, kernel):
        self.kwhet("new", kernel, "--from", self.write("plain.cl", PLAIN))
        return f"{kernel}.lua"

    def test_the_signature_and_macros_become_arguments_and_parameters(self):
        for kernel, arguments, parameters in [
            ("product", "A f32 input K M, B f32 input N K, C f32 output N M", "TS"),
            ("square", "A f32 input N N, B f32 input N N, C f32 output N N", "group_x group_y"),
            ("saxpy", "a f32 scalar, x f32 input n, y f32 inout n", "group UNROLL"),
            ("flip", "in u8 input height width 4, out u8 output width height 4", "group_x group_y USE_MAD"),
            ("partial_sums", "x f32 input n, sums f32 output ?", "group"),
        ]:
            about = self.json("list", self.new(kernel))
            shown = (" ".join(map(str, [a["name"], a["type"], a["role"], *a["extents"]])) for a in about["args"])
            self.assertEqual(", ".join(shown), arguments)
            self.assertEqual([each["name"] for each in about["algorithms"][0]["params"]], parameters.split())
            self.assertIn("-- GUESS: its extents", (self.folder / f"{kernel}.lua").read_text())

    def test_a_parameter_takes_the_place_of_a_define_and_the_result_is_right(self):
        source = self.kwhet("emit", self.new("product"), "--config", '{"TS": 4}').stdout
        self.assertEqual(("#define TS 4" in source, "#define TS 8" in source), (True, False))
        inputs = ("--in", f"A={self.write('a', 8 * (8 * '1 ' + chr(10)))}", "--in", "B=a")
        self.assertEqual(self.kwhet("run", "product.lua", *inputs, "--out", "C=-").stdout, 8 * (7 * "8.0," + "8.0\n"))

    def test_what_is_written_is_sound(self):
        self.kwhet("new", "small")
        for template in ("small.lua", self.new("partial_sums")):
            result = self.json("check", template, "--variants", 1)
            self.assertEqual((result["findings"], result["notes"]), ([], []))
            self.assertGreater(min(result["simulated"], result["compared"]), 2)

    def test_a_part_of_a_configuration_is_checked_and_wide_vectors_are_no_mistake(self):
        result = self.json("check", "reduce", "--config", '{"vector": 16}')
        self.assertEqual(result["findings"], [])
        self.assertGreater(min(result["simulated"], result["compared"]), 0)

    def test_the_classic_mistakes_are_explained_at_their_lines(self):
        for kernel, kind, code, words in [
            ("shared_by_mistake", "race", "best = fmin", "the local variable 'best'"),
            ("never_set", "uninitialised", "index[row] = at", "never set in index[0]"),
            ("across_groups", "race", "y[i] = x[n - 1 - i]", "a barrier holds only within one"),
            ("early_return", "divergent_barrier", "barrier(CLK_LOCAL_MEM_FENCE);\n  y", "only 1 out of 64"),
            ("one_too_far", "out_of_bounds", "x[i + 1] - x[i]", "at x[1], but x has 1 element"),
        ]:
            with self.subTest(kernel):
                out = self.kwhet("check", self.new(kernel), "--variants", 1, status=1).stdout
                self.assertRegex(out, f"plain.cl:{line_of(code)}: ({kind}|the other access)")
                self.assertIn(f": {kind}: ", out)
                self.assertIn(words, " ".join(out.split()))

    def test_a_syntax_error_is_told_briefly_at_its_own_line(self):
        self.kwhet("new", "f", "--from", self.write("f.cl", "kernel void f(global float *x) {\n  x[0] = 1\n}\n"))
        self.refused(2, "kwhet new NAME --from f.cl", "check", "f.cl")
        out = self.kwhet("check", "f.lua", "--variants", 1, status=1).stdout
        self.assertIn("f.cl:2:", out)
        self.assertNotRegex(out, "input.cl|error generated")

    def test_new_overwrites_nothing_and_says_what_it_cannot_read(self):
        self.refused(1, "exists, and is left as it is", "new", self.new("saxpy"))
        self.refused(2, "--kernel picks one", "new", "other", "--from", "plain.cl")
        self.refused(
            1, "'p' has the type 'point'", "new", "f", "--from", self.write("f.cl", "kernel void f(global point *p) {}")
        )
        self.refused(1, "there is no kernel", "new", "f", "--from", self.write("f.cl", "// kernel void f() {}"))
        (self.folder / "below").mkdir()
        self.assertEqual(self.json("new", "below/saxpy", "--from", "plain.cl")["copied"], "below/plain.cl")


unittest.main()
