"""`kwhet check`, on the kernels of fixtures/plain.cl."""

import unittest

from harness import FIXTURES, CommandTest

PLAIN = (FIXTURES / "plain.cl").read_text()


def line_of(code):
    return PLAIN[: PLAIN.index(code)].count("\n") + 1


class OwnKernels(CommandTest):
    def new(self, kernel):
        """As its author means it: `new` would make one_too_far's `x` one longer."""
        self.kwhet("new", kernel, "--from", self.write("plain.cl", PLAIN))
        self.write(f"{kernel}.lua", (self.folder / f"{kernel}.lua").read_text().replace("{ s.n + 1 }", "{ s.n }"))
        return f"{kernel}.lua"

    def test_what_is_written_is_sound(self):
        self.kwhet("new", "small")
        for template in ("small.lua", self.new("partial_sums"), self.new("turn")):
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
        self.kwhet("new", "f", "--from", self.write("f.cl", "kernel void f(global float *x) {\n  x[0] = 1;\n}\n"))
        self.write("f.cl", "kernel void f(global float *x) {\n  x[0] = 1\n}\n")
        self.refused(2, "kwhet new NAME --from f.cl", "check", "f.cl")
        out = self.kwhet("check", "f.lua", "--variants", 1, status=1).stdout
        self.assertIn("f.cl:2:", out)
        self.assertNotRegex(out, "input.cl|error generated")


unittest.main()
