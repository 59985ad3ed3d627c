"""Ranges of sizes, and templates that take blocks of larger arrays."""

import unittest

from harness import BUILD, CommandTest, edited, one_kernel

SLOW = "for (volatile int k = 0; k < 300000 / n + 300; k++) {}"

# V=1 is fast below n=200, V=2 above, and the default nowhere.
TWO_HALVES = one_kernel(f"if (V != (n < 200 ? 1 : 2)) {SLOW} y[i] = x[i];", values="0, 1, 2")

ROWS = """return {
  name = "rows", offsets = 16, typical = { "rows=9,cols=32" },
  shape = { dim("rows"), dim("cols"), leading("lda") },
  args = function(s) return { inout("a", "f32", { s.rows, s.cols }, { leading = "lda" }) } end,
  params = { param("V", { 0, 1 }) },
  source = [[
kernel void k(global float *a, int cols, int pitch) {
  const int i = get_global_id(0), V = ${p.V};
  a += i * pitch;
  for (volatile int k = 0; k < 20000 * !V; k++) {}
  for (int j = 0; j < cols; j++) a[j] += 1;
}
]],
  launch = function(_, s)
    return { { kernel = "k", args = { "a", i32(s.cols), i32(math.max(s.lda, s.cols)) }, items = { s.rows } } }
  end,
}
"""


GREATEST = edited(
    ROWS,
    ('leading("lda")', 'leading("lda"), leading("ldb")'),
    ('{ inout("a"', '{ output("b", "f32", { s.rows, s.cols }, { leading = "ldb" }), input("a"'),
    ("global float *a, int cols, int pitch", "global float *b, global const float *a, int cols, int lda, int ldb"),
    ("a += i * pitch;", "float most = -1;\n  for (int j = 0; j < cols; j++) most = fmax(most, a[i * lda + j]);"),
    ("a[j] += 1;", "b[i * ldb + j] = most;"),
    ('{ "a", i32', '{ "b", "a", i32'),
    ("s.cols)) }", "s.cols)), i32(math.max(s.ldb, s.cols)) }"),
)


class Ranges(CommandTest):
    def test_a_range_keeps_the_few_winners_that_cover_it(self):
        results = self.json("tune", self.write("k.lua", TWO_HALVES), "--shape", "n=4..8Ki")["results"]
        self.assertEqual(sorted(result["config"]["V"] for result in results), [1, 2])
        self.assertEqual(self.sql("SELECT count(*) FROM winners WHERE reach IS NOT NULL"), [(2,)])
        for n, v in {4: 1, 7: 1, 70: 1, 600: 2, 8192: 2}.items():
            self.assertEqual(self.json("emit", "k", "--shape", f"n={n}")["config"], {"V": v}, n)

    def test_a_bad_range_is_named(self):
        for shape, part in {
            "n=9..3,taps=3": "goes down, from 9 to 3",
            "n=9..,taps=3": "needs both its ends",
            "n=9,taps=3,type=f32..f64": "only a size can be a range",
            "n=9,taps=0..3": "taps must be at least 1",
        }.items():
            self.refused(2, part, "tune", "fir", "--shape", shape)
        self.refused(2, "a range, which only `kwhet tune` takes", "emit", "fir", "--shape", "n=3..9,taps=3")


class Blocks(CommandTest):
    def test_a_winner_must_be_right_on_blocks(self):
        self.assertEqual(self.tune(self.write("rows.lua", ROWS))["config"], {"V": 1})
        for change, part in [
            (("i * pitch", "i * (V ? cols : pitch)"), "lda="),
            (("j < cols;", "j < (V && i == 0 && pitch > cols ? cols + 1 : cols);"), "in the gaps between its rows"),
            (("+= 1;", "+= 1 + (V && i == 0 && pitch > cols ? 0 * a[cols] : 0);"), "lda="),
            (("+= 1;", "+= V && i == 0 && (size_t)a % 16 ? 2 : 1;"), "odd offsets"),
        ]:
            self.assert_caught(edited(ROWS, change), part)

    def test_a_winner_must_be_right_where_its_arrays_differ(self):
        self.assertEqual(self.tune(self.write("rows.lua", GREATEST))["config"], {"V": 1})
        for change, part in [
            (("a[i * lda + j]", "a[i * (V && ldb > cols && lda > cols && lda < ldb ? ldb : lda) + j]"), "lda="),
            (("j < cols; j++) most", "j < (V && i == 0 ? lda : cols); j++) most"), "lda="),
            (("= most;", "= most + (V && lda % 4 == 0 && ldb % 4);"), "ldb="),
            (("= most;", "= most + (V && (size_t)a % 16 == 0 && (size_t)b % 16);"), "only 'b' has one"),
        ]:
            self.assert_caught(edited(GREATEST, change), part)

    def assert_caught(self, template, part):
        with self.subTest(template):
            self.db.unlink()
            self.assertEqual(self.tune(self.write("rows.lua", template))["config"], {"V": 0})
            self.assertIn(part, self.sql("SELECT detail FROM trials WHERE status = 'wrong'")[0][0])

    def test_the_example_factors_a_matrix_in_place(self):
        self.assertIn("match the host's", self.kwhet(program=BUILD / "lu").stdout)


unittest.main()
