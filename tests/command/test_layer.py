"""A tuned program under `kwhet exec`: it gets a winner exactly where that is right, and cannot tell."""

import array
import contextlib
import signal
import sqlite3
import unittest

from programs import BUILD_OPTIONS, LAUNCH, ORDINARY, PRODUCT, N, ProgramTest, changed

SEES_GROUP = PRODUCT.replace("sum = bias", "sum = bias + get_local_id(0)")


class Layer(ProgramTest):
    def test_a_launch_gets_the_winner_only_if_it_meets_every_assumption(self):
        self.tune_program(*BUILD_OPTIONS, "-n", 2, *LAUNCH)
        self.assert_winner(*BUILD_OPTIONS, "-n", 3, "-t", 3, *LAUNCH)
        self.assertIn("the context has 1 references", self.printed)
        a, b, c = self.numbers["a"], self.numbers["b"], array.array("i", self.buffers["c.out"])
        self.assertEqual(c[N + 2], 7 + sum(a[N + k] * b[k * N + 2] for k in range(N)))
        self.assertIn(
            "verified: the answers are the same", self.assert_winner(*BUILD_OPTIONS, *LAUNCH, options=["--verify"])
        )

        self.fill("long", N * N + 1024)
        for words in (["-g", "8x4", *LAUNCH], changed(LAUNCH, _7="count"), changed(LAUNCH, _4="=0"),
                      changed(LAUNCH, _5="@long+4096")):  # fmt: skip
            with self.subTest(words):
                self.assert_winner(*BUILD_OPTIONS, "-n", 2, *words)
        for reason, words in [
            ("other sizes", changed(LAUNCH, _2=f"{N}x{N - 1}")),
            ("global offsets", ["-f", "1x2", *LAUNCH]),
            ("another value", changed(LAUNCH, _6=f"i:{N - 1}")),
            ("another size", changed(LAUNCH, _5="@long")),
        ]:
            with self.subTest(words):
                self.assert_own(reason, *BUILD_OPTIONS, *words)
        self.assert_own("group size", *BUILD_OPTIONS, "-g", "7x1", *LAUNCH, status=3)

        self.assert_own("no winner", "-b", "-I headers -D OTHER", *LAUNCH)
        self.env["POCL_EXTRA_BUILD_FLAGS"] = "-D OTHER"
        self.assert_own("no winner", *BUILD_OPTIONS, *LAUNCH)
        del self.env["POCL_EXTRA_BUILD_FLAGS"]
        (self.folder / "headers").rename(self.folder / "moved")
        self.assert_winner("-b", "-I moved", *LAUNCH)
        self.write("product.cl", PRODUCT.replace("sum +=", "sum -="))
        self.assert_own("no winner", "-b", "-I moved", *LAUNCH)
        self.write("product.cl", PRODUCT)
        self.write("moved/step.h", "#define STEP(a, b) ((a) ^ (b))\n")
        self.assert_own("no winner", "-b", "-I moved", *LAUNCH)

    def test_a_buffer_that_is_read_and_written_under_two_names_is_left_to_the_programs_kernel(self):
        source = """kernel void twice(global const int *x, global int *y, int n) {
          int i = get_global_id(0);
          for (int k = 0; k < n; k++) y[i] += x[i] ^ k;
        }"""
        words = [self.write("twice.cl", source), "twice", N * N, "@a", "@b", "i:200"]
        self.tune_program(*words)
        self.assert_winner(*words)
        self.assert_own("overlap", *changed(words, _4="=0"))

    def test_a_kernel_that_sees_its_group_and_offset_keeps_them(self):
        self.write("product.cl", SEES_GROUP)
        words = [*BUILD_OPTIONS, "-f", "16x3", *changed(LAUNCH, _2=f"{N - 16}x{N - 3}")]
        self.tune_program("-g", "16x1", *words)
        self.assert_winner("-g", "16x1", *words)
        self.assert_own("group size", "-g", "8x1", *words)

    def test_a_winner_of_several_launches_looks_like_one_command_on_every_queue(self):
        source = """kernel void total(global const float *x, global float *sum, int n) {
          float s = 0;
          for (int k = 0; k < n; k++) s += fabs(x[k]);
          sum[get_global_id(0)] = s;
        }"""
        self.fill("x", 1 << 19, "f")
        words = [self.write("total.cl", source), "total", 1, "@x", "@c", f"i:{1 << 19}"]
        self.kwhet("capture", "--out", "out", "--", ORDINARY, *words)
        (path,) = self.folder.glob("out/*.lua")
        holds = "p.algorithm == 'split' and p.parts == 4 and p.vector == 8"
        only_parts = f"  constraints = {{ function(p) return {holds} end }},\n  launch ="
        path.write_text(path.read_text().replace("  launch =", only_parts))
        self.tune(path, "--trials", 2)
        self.count_as_faster()
        for habits in ["-n", 3, "-k"], ["-n", 20, "-t", 3], ["-o", "-n", 3], ["-o", "-q", "-n", 100]:
            self.assertIn('"parts":4', self.assert_winner(*habits, *words))
            self.assertIn("the context has 1 references", self.printed)

    def test_a_winner_is_served_without_being_rewritten_again(self):
        self.tune_program(*BUILD_OPTIONS, *LAUNCH)
        with contextlib.closing(sqlite3.connect(self.db, isolation_level=None)) as db:
            self.assertTrue(db.execute("DELETE FROM template_file WHERE name LIKE '.kwhet/tree-%'").rowcount)
        self.assert_winner(*BUILD_OPTIONS, *LAUNCH)

    def test_trouble_with_the_database_costs_only_the_winner(self):
        words = [*BUILD_OPTIONS, *LAUNCH]
        self.assert_own("", *words)
        self.assertFalse(self.db.exists())
        self.tune_program(*words)
        with contextlib.closing(sqlite3.connect(self.db, isolation_level=None)) as other:
            other.execute("BEGIN EXCLUSIVE")
            self.assert_winner(*words)
        whole = self.db.read_bytes()
        for damaged in whole.replace(b"sum += STEP", b"sum -= STEP"), whole[: len(whole) // 2], b"no database" * 99:
            self.assertNotEqual(damaged, whole)
            self.db.write_bytes(damaged)
            self.assert_own("", *words)

    def test_a_program_that_caches_its_binaries_gets_the_winner_of_their_source(self):
        words = [*BUILD_OPTIONS, "-c", "cache.bin", *LAUNCH]
        self.tune_program(*words)
        self.assert_winner(*words)
        self.assertTrue(self.tune_program(*words)[0]["result"])
        self.db.unlink()
        self.assertIn("--from-source", self.tune_program(*words, status=1)[0]["reason"])
        self.assertTrue(self.tune_program(*words, options=["--from-source"])[0]["result"])
        self.assert_winner(*words)

    def test_a_binary_from_before_the_first_launch_is_known_though_the_program_never_renews_it(self):
        self.env["POCL_CACHE_DIR"] = str(self.folder / "pocl")
        words, cache = [*BUILD_OPTIONS, "-c", "cache.bin", *LAUNCH], self.folder / "cache.bin"
        self.assert_own("", *words)
        first = cache.read_bytes()
        self.tune_program(*words, options=["--from-source"])
        self.assertNotEqual(cache.read_bytes(), first)
        cache.write_bytes(first)
        self.assert_winner(*words)

        cache.unlink()
        self.write("product.cl", PRODUCT.replace("sum +=", "sum -="))
        self.assert_own("never seen", *words)

    def test_the_streams_the_status_and_the_signals_are_the_programs_own(self):
        done = self.kwhet("exec", "--", "sh", "-c", "echo out; echo err >&2; exit 42", status=42)
        self.assertEqual((done.stdout, done.stderr), ("out\n", "err\n"))
        self.kwhet("exec", "--", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)
        self.assertIn("absent-program", self.kwhet("exec", "--", "absent-program", status=1).stderr)


unittest.main()
