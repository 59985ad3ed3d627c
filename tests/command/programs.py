"""What the tests of `kwhet tune -- PROGRAM` share. The program is tests/fixtures/ordinary.c."""

import array
import contextlib
import json
import random
import sqlite3

from harness import BUILD, CommandTest

ORDINARY = BUILD / "tests/ordinary"
PRODUCT = """#include "step.h"
kernel void product(global const int *a, global const int *b, global int *c, int n, int bias) {
  int x = get_global_id(0), y = get_global_id(1), sum = bias;
  if (x >= n || y >= n) return;
  for (int k = 0; k < n; k++) sum += STEP(a[y * n + k], b[k * n + x]);
  c[y * n + x] = sum;
}
"""
N = 160
LAUNCH = ["product.cl", "product", f"{N}x{N}", "@a", "@b", "@c", f"i:{N}", "i:7"]
BUILD_OPTIONS = ["-b", "-I headers"]


def changed(words, **by_position):
    return [by_position.get(f"_{i}", word) for i, word in enumerate(words)]


class ProgramTest(CommandTest):
    def setUp(self):
        super().setUp()
        (self.folder / "headers").mkdir()
        self.write("headers/step.h", "#define STEP(a, b) ((a) * (b))\n")
        self.write("product.cl", PRODUCT)
        self.numbers = {name: self.fill(name, N * N) for name in "abc"}

    def fill(self, name, count, code="i"):
        numbers = array.array(code, random.Random(name).choices(range(-50, 50), k=count))
        self.write(name, numbers.tobytes())
        return numbers

    def tune_program(self, *words, options=(), status=0):
        """The JSON of each kind of launch."""
        tune = ["tune", "--json", "--trials", 3, "--jobs", self.workers, *options]
        self.tuned = self.kwhet(*tune, "--", ORDINARY, *words, status=status)
        self.count_as_faster()
        return json.loads(self.tuned.stdout)["kinds"]

    def count_as_faster(self):
        """Only a winner that gains is served, and no test may depend on times."""
        with contextlib.closing(sqlite3.connect(self.db, isolation_level=None)) as db:
            db.execute("UPDATE winner SET reference_ms = 2 * ms")

    def outcome(self, done):
        """All that the program prints but for its time, and its buffers."""
        buffers = {path.name: path.read_bytes() for path in self.folder.glob("*.out")}
        for name in buffers:
            (self.folder / name).unlink()
        return done.stdout.splitlines()[: -1 if done.returncode == 0 else None], buffers

    def served(self, *words, status=0, options=()):
        """The layer's log, after checking that the program does the same with the layer as without."""
        self.outcome(self.kwhet(program="true"))
        plain = self.outcome(self.kwhet(*words, program=ORDINARY, status=status))
        self.env["KWHET_LOG"] = "1"
        done = self.kwhet("exec", *options, "--", ORDINARY, *words, status=status)
        del self.env["KWHET_LOG"]
        self.printed, self.buffers = self.outcome(done)
        self.assertEqual((self.printed, self.buffers), plain)
        return done.stderr

    def assert_winner(self, *words, **options):
        log = self.served(*words, **options)
        self.assertIn(": the winner, ", log)
        self.assertNotIn("its own kernel", log)
        return log

    def assert_own(self, reason, *words, **options):
        log = self.served(*words, **options)
        self.assertRegex(log, "its own kernel, since .*" + reason)
        self.assertNotIn(": the winner, ", log)

    def check_layer(self, command):
        """An installed command tunes and serves a program with the layer that came with it."""
        program = ["--", ORDINARY, *BUILD_OPTIONS, *LAUNCH]
        self.kwhet("tune", "--trials", 2, *program, program=command)
        self.count_as_faster()
        done = self.kwhet("KWHET_LOG=1", command, "exec", *program, program="env")
        self.assertIn(": the winner, ", done.stderr)
        layer = self.kwhet("exec", "--", "printenv", "OPENCL_LAYERS", program=command).stdout
        self.assertTrue(layer.startswith(str(self.folder)), layer)
