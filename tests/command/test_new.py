"""What `kwhet new --from` derives from a kernel, and what it says that it must be told."""

import unittest

from harness import CommandTest

ID = "int i = get_global_id(0);"
XY_IDS = "int i = get_global_id(0), j = get_global_id(1);"
XY = "global const float *x, global float *y"


class New(CommandTest):
    def new(self, source, *options):
        (self.folder / "k.lua").unlink(missing_ok=True)
        return self.json("new", "k", "--from", self.write("k.cl", source), *options)

    def arguments(self, shape):
        about = self.json("list", "k.lua", "--shape", shape)
        return ", ".join(" ".join(map(str, [a["name"], a["type"], a["role"], *a["extents"]])) for a in about["args"])

    def test_extents_roles_and_items_follow_from_guards_and_addresses(self):
        for parameters, body, shape, arguments, items in [
            (f"{XY}, int n", f"{ID} if (i < n) y[i] = x[2 * i + 1];", "n=9", "x f32 input 9 2, y f32 output 9", [9]),
            (f"{XY}, int n", f"{ID} if (i && i < n) y[i] = x[i - 1];", "n=9", "x f32 input 8, y f32 inout 9", [9]),
            (XY, f"{ID} y[i] = 0; for (int j = 0; j < 8; j++) if (i + j > 6) y[i] += x[i + j - 7];", "n=9",
             "x f32 input 9, y f32 output 9", [9]),
            (f"{XY}, uint h, uint w", "int2 p = (int2)(get_global_id(0), get_global_id(1));"
             "if (p.x >= w || p.y >= h) return; y[p.x * h + p.y] = x[p.y * w + p.x];", "h=3,w=5",
             "x f32 input 3 5, y f32 output 5 3", [5, 3]),
            (f"{XY}, int n, float a",
             "for (int i = get_global_id(0); i < n; i += get_global_size(0)) y[i] += a * x[i];",
             "n=9", "x f32 input 9, y f32 inout 9, a f32 scalar", [9]),
            ("global float *y, int n", "int i = get_group_id(0) * 32 + get_local_id(0); if (i < n) y[i] = i;", "n=40",
             "y f32 output 40", [64]),
            ("global const half *x, global bool *y, float2 a, int n", f"{ID} if (i < n) y[i] = vload_half(i, x) > a.y;",
             "n=9", "x f16 input 9, y bool output 9, a f32x2 scalar", [9]),
            ("global const uchar *x, global uint *y, int n", f"{ID} if (i < n) atomic_inc(y + x[i] / 4);", "n=9",
             "x u8 input 9, y u32 inout 64", [9]),
            ("global float *x, global float *y, int m, int n", f"{ID} if (i < m) x[i] = 1; if (i < n) y[i] = 2;",
             "m=9,n=4", "x f32 output 9, y f32 output 4", [9]),
            (f"{XY}, int n", f"{ID} if (i >= n) return; if (i == 0 || i == n - 1) {{ y[i] = 0; return; }}"
             "y[i] = x[i - 1] + x[i + 1];", "n=9", "x f32 input 9, y f32 output 9", [9]),
            (f"{XY}, int n", f"{ID} if (i >= n) return; int at = i; y[i] = 0; for (uint a = 3; a--;) "
             "for (int b = 0; b < 2; b++, at += n) y[i] += x[at];", "n=9", "x f32 input 9 6, y f32 output 9", [9]),
            (f"{XY}, int m, int n, int taps", f"{ID} if (i >= n) return; y[i] = 0; int j = i * 2 / 3;"
             "for (int k = 0; k < taps; k++, j--) if (j >= 0 && j < m) y[i] += x[j];", "m=4,n=9,taps=2",
             "x f32 input 4, y f32 output 9", [9]),
            (f"{XY}, int rows, int n", "local int t[64]; t[get_local_id(0)] = 1; int row = get_group_id(0);"
             "if (row < rows) for (int j = get_local_id(0); j < n; j += 64) y[row * n + j] = x[j];",
             "rows=3,n=70", "x f32 input 70, y f32 output 3 70", [192]),
            (f"{XY}, int w, int h", f"{XY_IDS} if (i < w && j < h) y[j * w + i] = x[(j >> 1) * w + (i & ~1) + 1];",
             "w=6,h=4", "x f32 input 12, y f32 output 4 6", [6, 4]),
            (f"{XY}, int n", f"{ID} if (i < n) y[i] = x[i ^ 1];", "n=9", "x f32 input 10, y f32 output 9", [9]),
            (f"{XY}, int w, int h, int k", f"{XY_IDS} if (i + k > w || j + k > h) return; float s = 0; x += j * w + i;"
             "for (int r = 0; r < k; r++, x += w - k) for (int c = 0; c < k; c++) s += *x++;"
             "y[j * (w - k + 1) + i] = s;", "w=9,h=7,k=3", "x f32 input 7 9, y f32 output 5 7", [7, 5]),
            (f"{XY}, int n, int hop, int size", f"{ID} if (i >= n) return; y[i] = 0;"
             "for (int k = 0; k < size; k++) y[i] += x[i * hop + k];", "n=4,hop=2,size=8",
             "x f32 input 14, y f32 output 4", [4]),
            (f"{XY}, int n, int m, int up", f"{ID} if (i >= n) return; y[i] = 0; if (i % up || i / up >= m) return;"
             "y[i] = x[i / up];", "n=99,m=4,up=2", "x f32 input 4, y f32 output 99", [99]),
            (f"{XY}, int n, int from, int step", f"{ID} if (i < n) y[i] = x[from + i * step];", "n=3,from=0,step=1",
             "x f32 input 3, y f32 output 3", [3]),
        ]:  # fmt: skip
            with self.subTest(body):
                self.assertEqual(self.new(f"kernel void k({parameters}) {{ {body} }}")["guesses"], 0)
                self.assertEqual(self.arguments(shape), arguments)
                emitted = self.json("emit", "k.lua", "--shape", shape, "--config", '{"algorithm": "written"}')
                self.assertEqual(emitted["launches"][0]["items"], items)

    def test_rows_that_are_written_never_overlap_at_the_shapes_that_kwhet_makes_up(self):
        self.new(
            f"kernel void k({XY}, int w, int h, int n, int table, int ldx, int ldy) {{ {XY_IDS}"
            "int b = get_global_id(2); if (i < w && j < h && b < n) y[b * table + j * ldy + i] = x[j * ldx + i]; }"
        )
        self.assertEqual(self.json("check", "k.lua", "--variants", 1)["findings"], [])
        self.assertIn("y f32 inout", self.arguments("w=5,h=2,n=2,table=11,ldx=5,ldy=6"))
        self.refused(2, "ldy must be at least 5", "emit", "k.lua", "--shape", "w=5,h=2,n=2,table=11,ldx=5,ldy=4")
        self.refused(2, "table must be at least 11", "emit", "k.lua", "--shape", "w=5,h=2,n=2,table=10,ldx=5,ldy=6")

    def test_a_size_is_a_multiple_where_rows_are_stored_in_pieces_or_through_a_cast(self):
        for parameters, body in [
            (XY, "if (4 * i < w && j < h) vstore4(vload4(i, x + j * w), i, y + j * w);"),
            ("global uchar *y", "if (i < h && j < h) *(global float *)(y + j * w + 4 * i) = i;"),
        ]:
            with self.subTest(body):
                self.new(f"kernel void k({parameters}, int w, int h) {{ {XY_IDS} {body} }}")
                self.assertEqual(self.json("check", "k.lua", "--variants", 1)["findings"], [])
                self.refused(2, "w must be a multiple of 4", "emit", "k.lua", "--shape", "w=66,h=2")

    def test_a_column_that_data_decides_lies_within_its_row(self):
        self.new(
            f"kernel void k({XY}, global const int *at, int n, int m) {{ {ID} if (i < n) y[i] = x[i * m + at[i]]; }}"
        )
        self.assertEqual(self.arguments("n=4,m=9"), "x f32 input 4 9, y f32 output 4, at i32 input 4")
        self.assertEqual(self.json("check", "k.lua", "--variants", 1)["findings"], [])

    def test_the_sides_that_a_kernel_asks_of_an_image_become_sizes(self):
        for guard in "any(p >= get_image_dim(to))", "p.x >= get_image_width(to) || p.y >= get_image_height(to)":
            with self.subTest(guard):
                self.new(
                    "kernel void k(read_only image2d_t from, write_only image2d_t to) {"
                    f"int2 p = (int2)(get_global_id(0), get_global_id(1)); if ({guard}) return;"
                    "write_imagef(to, p, read_imagef(from, 2 * p)); }"
                )
                about = self.json("list", "k.lua", "--shape", "to_width=5,to_height=3")
                self.assertEqual([arg["extents"] for arg in about["args"]], [[5, 9], [3, 5]])

    def test_a_random_search_tries_the_kernel_as_it_is_written(self):
        self.new(f"kernel void k({XY}, int n) {{ {ID} if (i < n) for (int j = 0; j < 9; j++) y[i] += x[i + j]; }}")
        self.tune("k.lua", "--shape", "n=999", "--strategy", "random", "--trials", 2)
        tried = self.sql("SELECT config FROM trials WHERE shape = 'n=999'")
        self.assertIn(('{"algorithm":"written","group":0}',), tried)

    def test_only_what_data_decides_is_a_guess_and_the_guess_is_safe(self):
        source = f"kernel void k({XY}, global const int *at, int n) {{ {ID} if (i < n) y[i] = x[at[i]]; }}"
        self.assertEqual(self.new(source)["guesses"], 2)
        self.assertEqual(self.json("check", "k.lua", "--variants", 1)["findings"], [])

    def test_macros_and_headers_are_given_as_to_a_compiler_and_are_no_parameters(self):
        (self.folder / "inc").mkdir()
        self.write("inc/real.h", "#ifdef SINGLE\ntypedef float real;\n#endif\n")
        source = f"""#include "real.h"
__attribute__((reqd_work_group_size(SIDE * 2, 1, 1))) kernel void k(global real *y) {{ {ID} y[i] = i; }}"""
        words = "new", "k", "--from", self.write("k.cl", source)
        self.refused(2, "'real.h' file not found", *words)
        self.refused(2, "give it with -D SIDE=VALUE", *words, "-Iinc")
        self.refused(2, "The source tests `SINGLE`", *words, "-Iinc", "-DSIDE=4")
        self.new(source, "-I", "inc", "-D", "SIDE=4", "-DSINGLE")
        emitted = self.json("emit", "k.lua", "--shape", "n=24", "--config", '{"algorithm": "written"}')
        self.assertEqual(emitted["launches"][0]["group"], [8])
        self.assertFalse({"SIDE", "SINGLE"} & set(emitted["config"]))

    def test_a_mistake_is_told_in_the_compilers_words_and_nothing_is_written(self):
        source = self.write("k.cl", "kernel void k(global float *y) {\n  Y[0] = 1;\n}\n")
        self.refused(2, "k.cl:2:3: error: use of undeclared identifier 'Y'", "new", "k", "--from", source)
        self.refused(2, "has no kernel", "new", "k", "--from", self.write("k.cl", "// kernel void f() {}"))
        self.assertFalse((self.folder / "k.lua").exists())

    def test_each_kernel_of_a_file_can_get_a_template_and_nothing_is_overwritten(self):
        source = self.write(
            "two.cl", "".join(f"kernel void {name}(global int *y) {{ {ID} y[i] = 1; }}\n" for name in "ab")
        )
        self.refused(2, "choose one with --kernel, or take --all: a, b", "new", "two", "--from", source)
        self.write("two_b.lua", "mine")
        self.refused(1, "exists, and is left as it is", "new", "two", "--from", source, "--all")
        self.assertEqual([path.read_text() for path in self.folder.glob("two_*")], ["mine"])
        (self.folder / "below").mkdir()
        lines = self.kwhet("new", "below/two", "--from", source, "--all").stdout.splitlines()
        self.assertIn("kwhet list", lines[-1])
        self.assertEqual(
            sorted(path.name for path in self.folder.glob("below/*")), ["two.cl", "two_a.lua", "two_b.lua"]
        )
        self.assertIsNone(self.json("new", "below/again", "--from", source, "--kernel", "a")["copied"])
        self.write("below/two.cl", "edited")
        self.refused(1, "two.cl exists", "new", "below/third", "--from", source, "--kernel", "a")

    def test_a_kernel_that_cannot_be_followed_gets_a_template_of_guesses(self):
        self.assertEqual(self.new(f"kernel void k({XY}, int n) {{ {ID} goto on; on: y[i] = x[i]; }}")["guesses"], 3)
        self.assertIn("k.cl:1: it uses `goto`", (self.folder / "k.lua").read_text())
        self.assertEqual(self.arguments("n=9"), "x f32 input 9, y f32 inout 9")


unittest.main()
