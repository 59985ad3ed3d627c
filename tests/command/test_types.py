"""Types beyond plain numbers, and comparisons of a template's own: in tuning, in `check` and in files."""

import struct
import unittest

from harness import FIXTURES, CommandTest, edited, npy, one_kernel

TYPES = FIXTURES / "types"
BODY = "<?15x3f4xqh6x"


class Tuning(CommandTest):
    def wrong(self):
        return self.sql("SELECT config, detail FROM trials WHERE status NOT IN ('ok', 'slow')")

    def test_each_type_tunes_and_its_planted_mistake_is_caught(self):
        for name, place in {"halves": "y[", "turn": ".real", "bodies": "].age", "blur": "to[49][0]"}.items():
            with self.subTest(name):
                self.db.unlink(missing_ok=True)
                self.assertEqual(self.tune(TYPES / f"{name}.lua")["trials"], 3)
                ((config, detail),) = self.wrong()
                self.assertEqual(config, '{"style":"mistake"}')
                self.assertIn(place, detail)

    def test_check_finds_only_that_mistake(self):
        for name in ("bodies", "blur"):
            findings = self.json("check", TYPES / f"{name}.lua", status=1)["findings"]
            self.assertEqual([(f["kind"], f["config"]) for f in findings], [("wrong", {"style": "mistake"})])

    def test_check_finds_a_write_outside_an_image_which_pocl_drops(self):
        self.write("shared.lua", (TYPES / "shared.lua").read_text())
        stray = '${p.style == "mistake" and "write_imagef(to, (int2)(get_image_width(to), y), sum);" or ""}\n}\n]]'
        template = edited((TYPES / "blur.lua").read_text(), ("}\n]]", stray), (" % get_image_width(from)", ""))
        findings = self.json("check", self.write("blur.lua", template), status=1)["findings"]
        self.assertIn(("out_of_bounds", {"style": "mistake"}), [(f["kind"], f["config"]) for f in findings])

    def test_a_struct_of_another_size_than_the_kernels_is_refused(self):
        template = edited(
            one_kernel("y[i].a = x[i];", y='output("y", struct("P", { field("a", "f32") }), { s.n })', ctype="P"),
            ("kernel void", "typedef struct { float a, b; } P;\nkernel void"),
        )
        self.refused(1, "of 8 bytes, but the template gives it y of P[], of 4", "tune", self.write("k.lua", template))

    def test_unordered_elements_may_round_past_each_other(self):
        body = "y[i] = (float2)(x[i / 2] * (1 + (V && i % 2 == 0) * 0x1p-22f), i % 2 + 1);"
        y = 'output("y", "f32x2", { s.n }, { compare = "unordered" })'
        self.assertEqual(self.tune(self.write("k.lua", one_kernel(body, y=y, ctype="float2")))["failed"], 0)

    def test_a_templates_own_comparison(self):
        first_alone = "function(got, want) return got[1] == want[1], 'the first differs' end"
        for compare, body, reason in [
            ("'unordered'", "y[V ? n - 1 - i : i] = x[V == 2 ? i / 2 : i];", "once sorted"),
            ("'sum'", "y[i] = !V ? x[i] : i % 2 ? 0 : x[i] + (V == 1 && i + 1 < n ? x[i + 1] : 0);", "adds up to"),
            (first_alone, "y[i] = x[i] + (V == 2 || (V && i));", "the first differs"),
        ]:
            with self.subTest(compare):
                self.db.unlink(missing_ok=True)
                y = f'output("y", "f32", {{ s.n }}, {{ compare = {compare} }})'
                self.tune(self.write("k.lua", one_kernel(body, y=y, values="0, 1, 2")), "--strategy", "exhaustive")
                ((config, detail),) = self.wrong()
                self.assertEqual(config, '{"V":2}')
                self.assertIn(reason, detail)


class Files(CommandTest):
    def read(self, name):
        return (self.folder / name).read_bytes()

    def output(self, kernel, name, *options, **inputs):
        given = [word for key, value in inputs.items() for word in ("--in", f"{key}={value}")]
        return self.kwhet("run", kernel, *given, "--out", f"{name}=-", *options).stdout

    def test_complex_numbers_in_every_format(self):
        pairs = struct.pack("<4f", 1, 2, 3, 4)
        for name, content in [
            ("x.npy", npy("<c8", (2,), pairs)),
            ("x.npy", npy(">c16", (2,), struct.pack(">4d", 1, 2, 3, 4))),
            ("x.c32", pairs),
            ("x.bin", pairs),
            ("x.csv", "re,im\n1,2\n3,4\n"),
        ]:
            with self.subTest(content):
                result = self.output(TYPES / "turn.lua", "y", by="0,2", x=self.write(name, content))
                self.assertEqual(result, "-4.0,2.0\n-8.0,6.0\n")
        swapped = self.write("x.csv", "im,re\n2,1\n")
        self.refused(1, "is 'im', but that is number 2", "run", TYPES / "turn.lua", "--in=by=0,2", f"--in=x={swapped}")
        self.assertEqual(self.output(TYPES / "turn.lua", "y", by="0,2", x=f"{swapped}:re,im"), "-4.0,2.0\n")
        real = self.write("x.txt", "1\n3\n")
        self.assertEqual(self.output(TYPES / "turn.lua", "y", by="(1, 2)", x=real), "1.0,2.0\n3.0,6.0\n")
        self.refused(2, "must be the 2 numbers of f32x2", "run", TYPES / "turn.lua", "--in", "by=1", "--in", "x=x.txt")
        x, h = self.write("x.c32", pairs), self.write("h.npy", npy("<c8", (1,), struct.pack("<2f", 0, 1)))
        self.assertEqual(self.output("fir", "y", x=x, h=h), "-2.0,1.0\n-4.0,3.0\n")

    def test_structs_in_every_format(self):
        packed = [("alive", "|b1"), ("position", "<f8", (3,)), ("id", "<i8"), ("age", "|u1")]
        step, big = ("--in", "step=2,10,20,30"), 2**60 + 1
        for name, content in [
            ("a.bin", struct.pack(BODY, True, 1, 2, 3, big, 30)),
            ("a.npy", npy(packed, (1,), struct.pack("<?3dqB", True, 1, 2, 3, big, 30))),
        ]:
            self.kwhet(
                "run", TYPES / "bodies.lua", *step, "--in", f"from={self.write(name, content)}", "--out=to=b.npy"
            )
            again = self.output(TYPES / "bodies.lua", "to", *step, **{"from": "b.npy"})
            self.assertEqual(again, f"1,21.0,42.0,63.0,{big},34\n")
        table = {"from": self.write("a.csv", "0,1,2,3,5,30\n1,1,2,3,6,40\n")}
        result = self.output(TYPES / "bodies.lua", "to", *step, **table)
        self.assertEqual(result, "0,1.0,2.0,3.0,5,32\n1,11.0,22.0,33.0,6,42\n")
        for name, content, part in [
            ("a.csv", again, "the field 'id' is 2^53 or more"),
            ("a.csv", "0,1,2,3,5\n1,1,2,3,6\n", "rows of 5 numbers, but each Body takes 6"),
            ("a.csv", "alive,x,y,z,age,id\n0,1,2,3,5,6\n", "column 5 is 'age', but that is number 6 of Body"),
            ("a.csv", "0,1,2,3,5,0.5\n", "of the field 'age' cannot hold"),
            ("a.npy", npy(packed[::-1], (1,), bytes(34)), "in the fields age, id, position, alive, but Body"),
        ]:
            self.refused(1, part, "run", TYPES / "bodies.lua", *step, "--in", f"from={self.write(name, content)}")

    def test_an_image_has_its_channels_along_the_last_axis(self):
        given = self.write("a.npy", npy("<f4", (1, 2, 4), struct.pack("<8f", 1, 2, 3, 4, 3, 4, 5, 6)))
        self.kwhet("run", TYPES / "blur.lua", "--in", f"from={given}", "--out", "to=b.npy")
        self.assertIn(b"'shape': (1, 2, 4)", self.read("b.npy"))
        self.assertEqual(struct.unpack("<8f", self.read("b.npy")[-32:]), (2, 3, 4, 5, 3, 4, 5, 6))

    def test_a_widening_warns_and_names_the_type_that_avoids_it(self):
        for descr, code, own, wide in [("<f2", "e", "f16", b"<f4"), ("<i4", "i", "i32", b"<f8")]:
            line = ("run", "transpose", "--in", "a=a.npy", "--out", "out=b.npy")
            self.write("a.npy", npy(descr, (2, 2), struct.pack(f"<4{code}", 1, 2, 3, 4)))
            self.assertIn(f"--shape type={own} keeps its own", self.kwhet(*line).stderr)
            self.assertIn(wide, self.read("b.npy"))
            self.assertEqual(self.kwhet(*line, "--shape", f"type={own},lda=5,ldout=3").stderr, "")
            self.assertIn(descr.encode(), self.read("b.npy"))
            self.assertTrue(self.read("b.npy").endswith(struct.pack(f"<4{code}", 1, 3, 2, 4)))

    def test_bf16_is_written_as_f32_where_numpy_must_read_it(self):
        given = self.write("a.npy", npy("<V2", (1, 2), struct.pack("<2H", 0x3FC0, 0xC040)))
        self.assertIn("type=bf16", self.kwhet("run", "transpose", "--in", f"a={given}", "--out", "out=b.npy").stdout)
        self.assertEqual(struct.unpack("<2f", self.read("b.npy")[-8:]), (1.5, -3))
        bits = self.write("a.npy", npy("<u2", (1, 2), struct.pack("<2H", 0x3FC0, 0xC040)))
        self.assertEqual(self.output("transpose", "out", "--shape", "type=bf16", a=bits), "1.5\n-3.0\n")


unittest.main()
