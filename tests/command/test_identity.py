"""A source means what it means to the compiler, and whatever decides a result is part of its identity."""

import json
import shutil
import unittest

from harness import CommandTest, edited, one_kernel


def including(header, body="y[i] = GAIN * x[i];", **fields):
    return edited(one_kernel(body, **fields), ("kernel void", f"{header}\nkernel void"))


class Identity(CommandTest):
    workers = 1

    def ran(self, kernel):
        return self.kwhet("run", kernel, "--in", f"x={self.write('x.txt', '1 2')}", "--out", "y=-").stdout.split()

    def test_a_header_found_through_an_option_is_part_of_the_variant(self):
        folder = self.folder / "some headers"
        for header, options in [
            ('#include "gain.h"', f"'-I \"{folder}\"'"),
            ("#include <gain.h>", "function() return '-I' .. 'inc' end"),
            ("#define NAME <gain.h>\n#include NAME", "'-Iinc'"),
            ('#include "inc/../inc/gain.h"', "''"),
        ]:
            with self.subTest(header):
                place = folder if "some" in options else self.folder / "inc"
                place.mkdir(exist_ok=True)
                (place / "gain.h").write_text('#include "deeper.h"\n#define GAIN (BASE + V)')
                self.write("k.lua", including(header, more=f"options = {options},"))
                hashes = set()
                for base, v in [(2, 0), (2, 1), (3, 1)]:
                    (place / "deeper.h").write_text(f"#define BASE {base}")
                    variant = self.json("emit", "k.lua", "--config", json.dumps({"V": v}))
                    self.assertIn(f"#define V {v}", variant["source"])
                    hashes.add(variant["variant"])
                self.assertEqual(len(hashes), 3)

    def test_a_stored_template_has_its_headers_and_a_file_has_its_present_ones(self):
        (self.folder / "inc").mkdir()
        self.write("inc/gain.h", "#define GAIN 2")
        self.tune(self.write("k.lua", including("#include <gain.h>", more="options = '-I inc',")), "--shape", "n=2")
        self.write("inc/gain.h", "#define GAIN 10")
        self.assertEqual(self.ran("k.lua"), ["10.0", "20.0"])
        shutil.rmtree(self.folder / "inc")
        self.assertEqual(self.ran("k"), ["2.0", "4.0"])

    def test_a_new_tolerance_makes_other_shapes_stale_and_a_wrong_winner_is_dropped_there(self):
        y = 'output("y", "f32", { s.n }, { tolerance = 1e-3 })'
        body = "for (volatile int k = 0; k < 2000 * !V; k++) {} y[i] = x[i] + V * 1e-4f;"
        self.assertEqual(self.tune(self.write("k.lua", one_kernel(body, y=y)))["config"], {"V": 1})
        self.write("k.lua", one_kernel(body, y=y) + "-- a comment")
        self.assertEqual(self.json("emit", "k.lua")["origin"], "tuned")
        self.write("k.lua", one_kernel(body, y=y.replace("1e-3", "1e-6")))
        self.assertEqual(self.json("emit", "k.lua")["origin"], "stale")
        self.assertEqual(self.json("report", "k.lua")["winners"][0]["stale"], "the template has changed")
        self.tune("k.lua", "--shape", "n=100000")
        self.assertEqual(self.json("emit", "k")["config"], {"V": 0})

    def test_displacing_a_name_is_mentioned(self):
        self.write("a.lua", edited(one_kernel("y[i] = x[i];"), ('name = "k"', 'name = "fir"')))
        self.assertIn("displaces the built-in 'fir'", self.kwhet("tune", "a.lua", "--trials", 1).stderr)
        shutil.copy(self.folder / "a.lua", self.folder / "b.lua")
        self.assertIn("displaces another file's template", self.kwhet("tune", "b.lua", "--trials", 1).stderr)

    def test_sharing_a_program_changes_no_variant(self):
        header = "#ifndef M_PI_F\n#define M_PI_F 3\n#endif\n#if V == 1\n#undef FLT_MAX\n#endif\n#define GAIN M_PI_F"
        body = "y[i] = GAIN * x[i];\n#if V > 1\ny[i] = min(y[i], FLT_MAX);\n#endif"
        self.write("k.lua", including(header, body, values="0, 1, 2, 3"))
        self.assertEqual(self.tune("k.lua", "--strategy", "exhaustive")["failed"], 0)

    def test_pragma_once_comments_and_dollars_in_a_plain_file(self):
        self.write("once.h", "#pragma once\nfloat a$(float v) { return 3 * v; } /* a comment */")
        kernel = "kernel void k(global float *x, global float *y, int n) {"
        kernel += "y[get_global_id(0)] = $b(x[get_global_id(0)]); }"
        lines = ["#if 0", '#include "once.h"', "#endif", "/*", '#include "once.h"', "${not lua} */"]
        lines += ['#include "once.h"', '#include "./once.h"', "float", "$b(float v) { return a$(v); }", kernel]
        self.write("k.cl", "\n".join(lines))
        template = edited(
            one_kernel(""),
            ("source = SOURCE", 'source = file("k.cl", { plain = true })'),
            ("round_up(s.n, 16)", "s.n"),
            ("{ 16 }", "{ 1 }"),
        )
        self.assertEqual(self.ran(self.write("k.lua", template)), ["3.0", "6.0"])

    def test_text_goes_on_in_its_place_after_a_caught_error(self):
        body = '\n$ pcall(capture, function() error("caught") end)\ny[i] = 4 * x[i];'
        self.assertEqual(self.ran(self.write("k.lua", one_kernel(body))), ["4.0", "8.0"])

    def test_a_default_may_be_an_algorithms_name(self):
        more = 'algorithms = { { name = "a" }, { name = "b" } }, default = "b",'
        self.write("k.lua", one_kernel("y[i] = x[i];", more=more))
        self.assertEqual(self.json("emit", "k.lua")["config"]["algorithm"], "b")

    def test_a_long_log_keeps_its_start(self):
        mistakes = "".join(f"y[{n}] = a_name_that_is_not_declared_{n};\n" for n in range(99))
        self.refused(1, "not_declared_0'", "tune", self.write("k.lua", one_kernel(mistakes)))


unittest.main()
