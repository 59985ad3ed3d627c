"""`kwhet run`: from files to files. tests/unit/test_tables.c has the many ways of saving text."""

import gzip
import random
import struct
import unittest

from harness import FIXTURES, SIMPLE, CommandTest, edited, npy

AXPY = FIXTURES / "axpy.lua"


class Run(CommandTest):
    def read(self, name):
        return (self.folder / name).read_bytes()

    def argmin(self, name, content, *options):
        line = (
            "run",
            "argmin",
            "--in",
            f"a={self.write(name, content)}",
            "--out",
            "index=i.csv",
            "--out",
            "value=v.csv",
        )
        return self.json(*line, *options)["shape"], self.read("i.csv").split(), self.read("v.csv").split()

    def test_every_format_gives_the_same_result(self):
        rows, columns = (3, 1, 2, 5, 6, 4), (3, 5, 1, 6, 2, 4)
        for name, content, *options in [
            ("a.csv", "Two rows\r\np;q;r\r\n3,0;1;2\r\n5;6;4\r\n".encode("utf-16")),
            ("a.txt.gz", gzip.compress(b"3 1 2\n5 6 4\n")),
            ("a.npy", npy("<f8", (2, 3), struct.pack("<6d", *rows))),
            ("a.npy", npy(">i4", (2, 3), struct.pack(">6i", *columns), fortran=True, version=2)),
            ("a.npy", npy("<f2", (1, 2, 3), struct.pack("<6e", *rows), version=3), "--shape", "type=f64"),
            ("a.bin", struct.pack("<6d", *rows), "--shape", "cols=3"),
            ("a.u8", bytes(rows), "--shape", "rows=2,type=f64"),
        ]:
            with self.subTest(content):
                self.assertEqual(
                    self.argmin(name, content, *options), ("rows=2,cols=3", [b"1", b"2"], [b"1.0", b"4.0"])
                )

    def test_outputs_read_back_exactly(self):
        values = struct.pack("<5f", 0.1, 1e-44, 16777215, -3.4e38, 1 / 3)
        last = self.write("y.f32", values)
        for name in ("y.csv", "y.npy", "y.tsv", "y.bin"):
            zeros = self.write("x.csv", "0,0,0,0,0")
            shown = self.kwhet(
                "run", AXPY, "--in", "a=2", "--in", f"x={zeros}", "--in", f"y={last}", "--out", f"y={name}"
            )
            last = name
        self.assertEqual(self.read("y.bin"), values)
        self.assertRegex(shown.stdout, r"variant +group=64 unroll=1 \(default\)(.|\n)*kernel +\d.*\n +transfers +\d")
        self.assertEqual((self.read("y.npy").index(b"\n") + 1) % 64, 0)

    def test_columns_are_picked_and_dates_are_seconds(self):
        self.write(
            "log:1.csv", "when,site,level\n2030-01-01,a,1\n2030-01-01T02:00+01:00,b,3601\n2030-01-01 02:00,c,7201\n"
        )
        self.write("b.csv", "first,last\n0,2\n")
        inputs = ("--in", "time=log:1.csv:when", "--in", "data=log:1.csv:3", "--in", "bounds=b.csv:1,last")
        done = self.kwhet("run", "slope", *inputs, "--out", "slope=-")
        self.assertAlmostEqual(float(done.stdout), 1)
        self.assertIn("slope n=3,windows=1", done.stderr)

    def test_a_failure_names_its_cause_and_leaves_the_outputs(self):
        self.write("i.csv", "old")
        for status, part, content, *options in [
            (1, "a:3: column 2 is 'x'", "1 2\n\n3 x\n"),
            (1, "promises 1e+18 elements, but it holds 1;", npy("<f8", (10**9, 10**9), bytes(8))),
            (1, "promises 1000 elements, but it holds 1;", gzip.compress(npy("<f8", (1000,), bytes(8)))),
            (1, "holds complex numbers", npy("<c8", (1,), bytes(8))),
            (1, "which f32 cannot hold", npy("<f8", (1,), struct.pack("<d", 1e300)), "--shape", "type=f32"),
            (1, "not a text file", b"\0\1\2"),
            (2, "'a' has the extents [2, 2]", "1 2\n3 4\n", "--shape", "cols=3"),
            (2, "unknown output 'valu'", "1\n", "--out", "valu=v.csv"),
            (2, "gives the file ./i.csv twice", "1\n", "--out", "value=./i.csv"),
            (2, "must end in .npy", "1\n", "--out", "value=v.xlsx"),
            (1, "cannot write absent/v.csv", "1\n", "--out", "value=absent/v.csv"),
            (1, "cannot write /dev/full", "1\n", "--out", "value=/dev/full"),
        ]:
            with self.subTest(part):
                self.refused(
                    status,
                    part,
                    "run",
                    "argmin",
                    "--in",
                    f"a={self.write('a', content)}",
                    "--out",
                    "index=i.csv",
                    *options,
                )
        self.refused(2, "axpy needs --in a=NUMBER", "run", AXPY)
        self.assertEqual((self.read("i.csv"), list(self.folder.glob("*.part"))), (b"old", []))

    def test_given_data_is_timed_and_verifies_too(self):
        template = edited(
            SIMPLE,
            ('{ 1, 2 }), param("group", { 4, 8 }', '{ 1, 2, 3 }), param("group", { 8 }'),
            ("// the first way", "for (volatile int j = 0; i < n && x[i] > 5 && j < 200000; j++) {}"),
            ("y[i] = 1 + x[i];", "y[i] = x[i] > 5 && ${p.style} == 3 ? 0 : 1 + x[i];"),
        )
        result = self.tune(self.write("s.lua", template), "--in", f"x={self.write('x.csv', 64 * '9 ')}")
        self.assertEqual((result["shape"], result["config"]["style"], result["failed"]), ("n=64", 2, 1))
        self.assertIn("on the given data: y[0] is 0", result["failures"][0]["detail"])
        self.assertRegex(result["conditions"], "^warm,given:")

    def test_rounding_on_given_data_fails_no_variant(self):
        values = random.Random(1)
        rows = "\n".join(" ".join(str(values.gauss(0, 1e6)) for _ in range(500)) for _ in range(40))
        self.write("a.txt", rows)
        self.assertEqual(self.tune("reduce", "--in", "a=a.txt", "--trials", 3)["failed"], 0)

    def test_numbers_that_a_float_rounds_are_named(self):
        for content, warns in [("1700000001 3", True), ("1e-50 3", True), ("16777216 0.1 1.7000001e12 0", False)]:
            with self.subTest(content):
                messages = self.kwhet("run", "reduce", "--in", f"a={self.write('a.txt', content)}").stderr
                self.assertEqual("a.txt:1: column 1" in messages and "f32 rounds" in messages, warns, messages)

    def test_what_a_kernel_prints_is_not_a_result(self):
        self.write("s.lua", edited(SIMPLE, ("// the first way", 'if (i == 0) printf("hello\\n");')))
        done = self.kwhet("run", "s.lua", "--in", f"x={self.write('x.txt', '1 2')}", "--out", "y=-")
        self.assertEqual((done.stdout, done.stderr.count("hello")), ("2.0\n3.0\n", 1))

    def test_alpha_zero_ignores_the_operands(self):
        inputs = {"alpha": 0, "a": self.write("a", "nan 1\n1 inf"), "x": self.write("x", "1 1"), "beta": 3}
        words = [word for name, value in inputs.items() for word in ("--in", f"{name}={value}")]
        self.assertEqual(self.kwhet("run", "gemv", *words, "--in", "y=x", "--out", "y=-").stdout, "3.0\n3.0\n")

    def test_supplied_data_verifies_too(self):
        template = edited(
            SIMPLE,
            ("{ 4, 8 }", "{ 8 }"),
            ("{ s.n }), output", "{ s.n }, { fill = supplied() }), output"),
            ("y[i] = 1 + x[i];", "y[i] = x[i] > 5 ? 0 : 1 + x[i];"),
        )
        self.refused(2, "cannot generate 'x'", "tune", self.write("s.lua", template))
        self.assertEqual(self.tune("s.lua", "--in", f"x={self.write('x.csv', '1 9')}")["statuses"]["wrong"], 1)


unittest.main()
