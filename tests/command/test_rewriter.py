"""What each pass does to a plain kernel and what it must refuse, as `kwhet emit` tells it."""

import json
import unittest

from harness import CommandTest

HEAD = """kernel void k(global const float *a, global float *y, global int *z, int m, int n) {
  const int i = get_global_id(0);
  if (i >= m) return;
"""
FIRST_LINE = 4

TEMPLATE = """return require("kwhet.plain").template {
  name = "k", source = file("k.cl", { plain = true }), shape = { dim("m"), dim("n") }, typical = { "m=64,n=512" },
  args = function(s)
    return { input("a", "f32", { s.m + s.n, s.n }), inout("y", "f32", { s.m, s.n }), inout("z", "i32", { s.m }) }
  end,
  launch = function(_, s)
    return { { kernel = "k", args = { "a", "y", "z", i32(s.m), i32(s.n) }, items = { s.m }%s } }
  end,
  %s
}
"""

EACH = "for (int j = 0; j < n; j++)"
SUM = f"float s = 0; {EACH} s += a[i * n + j];\n"
WINDOW = f"float s = 0; {EACH} s += a[i + j];\ny[i] = s;"
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"


class Rewriter(CommandTest):
    def emit(self, body, config=None, before="", more="", group=""):
        self.write("k.cl", before + HEAD + body + "\n}\n")
        self.write("k.lua", TEMPLATE % (group, more))
        return self.json("emit", "k.lua", "--device", "cpu", *(("--config", json.dumps(config)) if config else ()))

    def test_a_pass_does_not_depend_on_how_a_loop_is_spelt(self):
        helper = "float at(global const float *p, int k) { if (k < 0) return 0; return p[k]; }\n"
        for body in [
            SUM + "y[i] = s;",
            f"y[i] = 0; {EACH} y[i] += a[i * n + j];",
            "float s = 0; int j = 0; while (j < n) { s = a[j + n * i] + s; j++; } y[i] = s;",
            "float s = 0; for (global const float *p = a + i * n; p != a + (i + 1) * n; p++) s += *p; y[i] = s;",
            f"float s = 0; int at = i * n; {EACH} {{ s += a[at]; at -= m; at += m + 1; }} y[i] = s;",
            "float s = 0; for (size_t j = n; j > 0; j--) s += a[(size_t)i * n + j - 1]; y[i] = s;",
            "float s = 0; for (size_t j = 0; j != n; ++j) s += a[i * n + j]; y[i] = s;",
            "float s = 0; for (int j = n; j-- > 0;) s += a[i * n + j]; y[i] = s;",
            "float s = 0; uint left = n; while (left--) s += a[i * n + left]; y[i] = s;",
            f"float2 s = 0; {EACH} s.y = fma(at(a + i * n, j), 2, s.y); y[i] = s.y;",
        ]:
            with self.subTest(body):
                explanation = self.emit(body, before=helper)["explanation"]
                self.assertIn("loops in vectors of", explanation["summary"])
                self.assertTrue(explanation["reorders"])

    def test_each_pass_says_what_it_did(self):
        for body, config, words in [
            (f"y[i] = 0; {EACH} y[i] += a[j * m + i];", {"tile": 2}, "`m` built in; `y` kept in a register"),
            (f"{EACH} y[i * n + j] = a[j];", {"algorithm": "spread"}, "the loop at k.cl:4 spread over work-items"),
            (f"{EACH} y[i * n] += a[j]; y[i * n + (z[i] & 7)] = 1;", {}, "`y` kept in a register"),
            ("y[i] = a[max(i - 1, 0)];", {"peel": "all"}, "no guards or clamps"),
            ("atomic_inc(z + (i & 7));", {"table_tiles": 4, "group": 1}, "a copy of `z` for each work-item"),
            (SUM + "y[i] = s;", {"parts": 4}, "loops cut into 4 parts"),
            (WINDOW, {"interleave": True, "vector": 8, "tile": 2, "unroll": 4, "parts": 1}, "interleaved, 8 apart"),
            (SUM + "y[i] = s;", {"unroll": 4}, "loops unrolled by 4"),
            (
                f"{EACH} {{ float s = 0; for (int p = 0; p < n; p++) s += a[i * n + p] * a[j * n + p]; "
                "y[i * n + j] = s; }",
                {"algorithm": "spread-staged"},
                "`a` packed into panels",
            ),
        ]:
            with self.subTest(body):
                self.assertIn(words, self.emit(body, {"algorithm": "tiled", **config})["explanation"]["summary"])

    def test_a_pass_that_would_change_the_answer_is_refused_with_its_line(self):
        for name, line, body, words in [
            ("split", 0, f"float s = 0; {EACH} s = s / 2 + a[j];\ny[i] = s;", "each step needs the `s`"),
            ("split", 0, f"float s = 0; {EACH} s = a[j] - s;\ny[i] = s;", "each step needs the `s`"),
            ("split", 1, f"float s = 0; {EACH} {{ s += a[j];\ny[i * n + j] = s; }}", "uses its result before"),
            ("split", 0, f"float s = 0; {EACH} {{ if (s > 9) break; s += a[j]; }}\ny[i] = s;", "may end early"),
            ("split", 1, SUM + "z[i] = s > 0;", "a rounding of the sum at k.cl:4 could change"),
            ("split", 0, f"float b = 0; {EACH} if (a[j] > b) b = a[j] + 1;\ny[i] = b;", "each step needs the `b`"),
            (
                "spread",
                0,
                "for (int j = 1; j < n; j++) y[i * n + j] = y[i * n + j - 1];",
                "may use what another writes",
            ),
            ("spread", 0, f"{EACH} y[i * n + j / 2] = a[j];", "may use what another writes"),
            ("spread", 0, f"{EACH} y[i * n + (int)a[j]] = j;", "may use what another writes"),
            (
                "split",
                1,
                f"float b = 0, c = 0; {EACH} if (a[j] > b) {{\nb = a[j]; c = a[n + j]; }} y[i] = c;",
                "before",
            ),
            ("spread", 0, "for (int j = 0; j < (int)a[i] / 4; j++) y[i * n + j] = 1;", "data decides"),
            ("spread", 1, f"{EACH} y[i * n + j] = 1;\nz[i]++;", "would be repeated"),
            ("hoist", 0, f"{EACH} y[i * n] += y[i * n + j];", "may meet another access"),
            ("hoist", 0, f"{EACH} if (a[j] > 0) y[i] += 1;", "may never be read"),
            (
                "stage",
                0,
                f"float s = 0; {EACH} if (a[i] > j) s += a[j * m + i];\ny[i] = s;",
                "no loop of a fixed length",
            ),
            ("privatise", 0, "y[i] = atomic_inc(z);", "the value that `z` had is used"),
            ("privatise", 1, "atomic_add(z, 2);\natomic_max(z + 1, i);", "the order of updates"),
        ]:
            with self.subTest(body):
                notes = self.emit(body)["explanation"]["notes"]
                self.assertRegex("\n".join(notes), f"no {name}: k.cl:{FIRST_LINE + line}: .*{words}")

    def test_a_loop_is_cut_or_numbered_only_if_an_int_can_count_its_steps(self):
        total = "long s = 0; for (long j = 0; j < %dL; j++) s += j ^ i; z[i] = s >> 32;"
        best = "int b = 0; long at = 0; for (long j = 0; j < %dL; j++) if ((int)j > b) { b = j; at = j; } z[i] = at;"
        for steps, fits in [(10**9, True), (5 * 10**9, False)]:
            with self.subTest(steps):
                config = self.emit(total % steps, {"algorithm": "tiled"})["config"]
                self.assertEqual(("parts" in config, "layers" in config), (fits, fits))
                notes = "\n".join(self.emit(best % steps)["explanation"]["notes"])
                self.assertEqual("no split: k.cl:4: the loop may have too many steps" not in notes, fits)

    def test_a_step_may_load_what_the_kernel_loads_again_after_the_loop(self):
        loop = "int s = 0; for (int j = 0; j < n; j -= n, j += n + 1) s += (int)a[i];"
        for after in ("z[i] = s; y[i] = a[i];", "if (s > 0) z[i] = s; y[i] = a[i];"):
            with self.subTest(after):
                explanation = self.emit(loop + after, {"algorithm": "tiled", "vector": 8})["explanation"]
                self.assertIn("vectors of 8", explanation["summary"])

    def test_a_lane_outside_a_guard_neither_loads_nor_divides(self):
        body = "const int at = a[i]; if (at > 0) z[i] = (int)a[at] / at;"
        source = self.emit(body, {"algorithm": "tiled", "vector": 8, "group": 1})["source"]
        self.assertIn("load_global_float8_at(a, at, ", source)
        self.assertRegex(source, r"/ \(\w+ \? at : \(int8\)\(1\)\)")

    def test_lanes_load_runs_whole_but_never_past_what_the_kernel_reads(self):
        config = {"algorithm": "tiled", "vector": 8, "tile": 1, "group": 1, "unroll_short": True}
        body = "float s = 0; for (int j = 0; j < %d; j++) s = s / 2 + a[i * n + j * %d]; y[i] = s;"
        for steps, step, wholes, singles in [(8, 1, 8, 0), (13, 1, 16, 8), (3, 1, 0, 24), (8, 2, 0, 64)]:
            with self.subTest(steps=steps, step=step):
                source = self.emit(body % (steps, step), config)["source"]
                self.assertEqual((source.count("(a + "), source.count("a[")), (wholes, singles))

    def test_the_default_is_the_kernel_as_written_where_lanes_would_go_one_by_one(self):
        for body, algorithm in [
            (f"int s = 0; {EACH} s += popcount(as_int(a[i * n + j])); z[i] = s;", "split"),
            (f"float s = 0; if (z[i] > 0) {EACH} s = s / 2 + a[i * n + j]; y[i] = s;", "written"),
            (f"float s = 0; if (z[i] > 0) {EACH} s = s / 2 + a[j * m + i]; y[i] = s;", "tiled"),
        ]:
            with self.subTest(body):
                self.assertEqual(self.emit(body)["config"]["algorithm"], algorithm)

    def test_a_guard_that_data_decides_is_not_peeled_and_a_barrier_is_not_unrolled(self):
        self.assertNotIn("peel", self.emit("if (a[i] > i) y[i] = 1;")["config"])
        body = (
            "local float t[64]; for (int j = 0; j < 4; j++) { t[i] = j; barrier(CLK_LOCAL_MEM_FENCE); y[i] += t[0]; }"
        )
        emitted = self.emit(body)
        self.assertIn("not regrouped: k.cl:4: it has local memory", emitted["explanation"]["notes"])
        self.assertEqual((emitted["source"].count("barrier("), emitted["launches"][0]["items"]), (1, [64]))

    def test_a_groups_work_items_are_merged_only_if_they_reach_its_barriers_together(self):
        start, group = f"local float t[32]; t[i % 32] = a[i]; {BARRIER}\n", ", group = { 32 }"
        config = {"algorithm": "coarsened", "vector": 8, "tile": 2}
        emitted = self.emit(start + "y[i] = t[31 - i % 32];", config, group=group)
        self.assertEqual([emitted["launches"][0][key] for key in ("items", "group")], [[4], [2]])
        self.assertEqual(emitted["source"].count("barrier("), 1)
        for body in [f"if (a[i] > 0) {BARRIER}", f"for (int j = 0; j < z[i]; j++) {BARRIER}"]:
            with self.subTest(body):
                notes = self.emit(start + body + " y[i] = t[0];", group=group)["explanation"]["notes"]
                self.assertRegex("\n".join(notes), "no coarsen: k.cl:5: .*might not reach this barrier")

    def test_a_window_keeps_its_order_where_that_matters(self):
        config = {"algorithm": "tiled", "interleave": True, "vector": 8, "tile": 2, "unroll": 4, "parts": 1}
        self.assertTrue(self.emit(WINDOW, config)["explanation"]["reorders"])
        self.refused(2, "(interleaving_applies)", "emit", "k.lua", "--config", json.dumps({**config, "tile": 1}))
        self.assertIn("interleave", self.emit(WINDOW, {"algorithm": "tiled"})["config"])
        self.assertNotIn("interleave", self.emit(WINDOW, {"algorithm": "tiled"}, more="exact = true,")["config"])
        for body in [
            f"float b = 0; {EACH} if (a[i + j] > b) {{ b = a[i + j]; z[i] = j; }}\ny[i] = b;",
            f"float b = 0; int at = 0; {EACH} if (a[i + j] > b) {{ b = a[i + j]; at = j; }}\nz[i] = at;",
            f"float s = 0; {EACH} s = s / 2 + a[i + j];\ny[i] = s;",
        ]:
            with self.subTest(body):
                self.assertNotIn("interleave", self.emit(body, {"algorithm": "tiled"})["config"])

    def test_an_exact_template_keeps_the_order_of_sums(self):
        explanation = self.emit(SUM + "y[i] = s;", more="exact = true,")["explanation"]
        self.assertFalse(explanation["reorders"])
        self.assertIn("no split: k.cl:4: it would reorder a sum", "\n".join(explanation["notes"]))

    def test_what_the_tree_cannot_express_stays_as_written(self):
        for before, body, words in [
            ("", "goto end;\nend: y[i] = 1;", "k.cl:4: it uses `goto`"),
            ("int f(int k) { return k ? f(k - 1) : 0; } ", "z[i] = f(i);", "`f` is recursive"),
            ("", 'printf("%d", i); y[i] = 1;', "k.cl:4: it uses a string"),
            ("", "union { int w; float f; } u; u.w = i; y[i] = u.f;", "k.cl:4: it uses a value of the type union"),
            ("", f"global float *p = y; {EACH} {{ p[i] = 1; p = (global float *)z; }}", "k.cl:4: a loop changes which"),
            ("", "y[i] = " + "a[0] + " * 450 + "1;", "nested"),
            ("", "y[i] = " + "a[0] + " * 20000 + "1;", "nested too deeply|too deeply nested"),
            ("", "while (atomic_xchg(z, 1)) {}\ny[0] += 1; atomic_xchg(z, 0);", "k.cl:4: its work-items may wait"),
            ("", "switch (i) { case 0: z[0] = 1; int t; case 1: t = 5; z[i] = t; }", "another file or `case`"),
            ("#ifdef __AVX2__\n#endif\n", "y[i] = 1;", "it tests __AVX2__"),
        ]:
            with self.subTest(words):
                self.write("k.cl", before + HEAD + body + "\n}\n")
                self.write("k.lua", TEMPLATE % ("", ""))
                emitted = self.json("emit", "k.lua", "--config", "{}")
                self.assertEqual(emitted["config"]["algorithm"], "written")
                self.assertRegex(emitted["explanation"]["notes"][0], f"^not rewritten: .*({words})")

    def test_a_constraint_on_a_parameter_of_only_some_algorithms_is_explained(self):
        self.emit(SUM + "y[i] = s;")
        self.write("k.lua", TEMPLATE % ("", "constraints = { function(p) return p.parts == 1 end },"))
        self.refused(1, "not every algorithm has the parameter 'parts'", "tune", "k.lua")

    def test_another_vendors_macro_is_taken_as_undefined_and_the_variant_insists_on_that(self):
        source = self.emit("#ifdef __GFX12__\ny[i] = 5;\n#else\ny[i] = 7;\n#endif")["source"]
        self.assertRegex(source, r"(?s)#ifdef __GFX12__\n#error .*7\.0f")
        self.assertNotIn("5.0f", source)

    def test_the_source_is_shown_after_each_pass_with_the_users_names(self):
        self.emit("float total = 0; y[i] = 0; for (int step = 0; step < n; step++) y[i] += a[step * m + i];")
        config = '{"algorithm": "tiled", "vector": 8, "tile": 2, "unroll": 2, "group": 1, "parts": 1}'
        passes = self.json("emit", "k.lua", "--config", config, "--passes", "--device", "cpu")["passes"]
        names = [each["pass"] for each in passes]
        self.assertEqual(names[:7], ["normalise", "specialise", "hoist", "map", "unroll", "vector", "tile"])
        self.assertIn("float y_1 = 0.0f;", passes[2]["source"])
        self.assertIn("float8", passes[-1]["source"])


unittest.main()
