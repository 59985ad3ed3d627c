"""`kwhet tune -- PROGRAM` and `kwhet capture`: the profile, what is saved, and what cannot be tuned."""

import json
import shlex
import unittest

from programs import BUILD_OPTIONS, LAUNCH, ORDINARY, PRODUCT, N, ProgramTest, changed

WORDS = [*BUILD_OPTIONS, *LAUNCH]


class Programs(ProgramTest):
    def capture(self, *words, options=(), status=0):
        done = self.kwhet("capture", "--json", "--out", "out", *options, "--", *words, status=status)
        return json.loads(done.stdout)

    def test_tuning_shows_a_profile_and_a_table_and_keeps_no_data(self):
        before = set(self.folder.iterdir())
        out = self.kwhet("tune", "--trials", 2, "--", ORDINARY, "-n", 5, *WORDS).stdout
        self.assertRegex(out, r"(?s)product +5 .* 100%.*kernels took.*before +after.*product +160x160.*whole run")
        self.assertEqual(
            {path.name for path in set(self.folder.iterdir()) - before} - {"a.out", "b.out", "c.out"}, {"test.db"}
        )
        self.assertNotIn((self.folder / "a").read_bytes()[:64], self.db.read_bytes())
        self.assertRegex(self.sql("SELECT kernel FROM winners")[0][0], "^product-")

    def test_a_captured_template_is_tuned_and_run_like_any_other(self):
        path = self.capture(ORDINARY, "-n", 2, *changed(WORDS, _9="count"))["kinds"][0]["template"]
        (self.folder / "out").rename(self.folder / "elsewhere")
        (self.folder / "headers").rename(self.folder / "moved")
        path = path.replace("out/", "elsewhere/", 1)
        self.assertEqual(self.tune(path, "--trials", 3)["shape"], f"n={N}")
        self.count_as_faster()
        self.assert_winner("-b", "-I moved", *LAUNCH)

    def test_a_captured_template_that_is_edited_into_another_kernel_is_not_served(self):
        cached = ["-c", "cache.bin", *WORDS]
        self.tune_program(*cached)
        path = self.folder / self.capture(ORDINARY, *cached)["kinds"][0]["template"]
        (header,), (source,) = self.folder.glob("out/**/step.h"), self.folder.glob("out/*/source.cl")
        for file, old, new, reason in [
            (header, "*", "+", "step.h"),
            (source, "sum +=", "sum -=", "source"),
            (path, 'options = "', 'options = "-cl-mad-enable', "options"),
        ]:
            whole = file.read_text()
            file.write_text(whole.replace(old, new))
            self.tune(path, "--trials", 1)
            self.count_as_faster()
            self.assert_own(reason, *WORDS)
            self.assert_own(reason, *cached)
            file.write_text(whole)

    def test_a_source_as_an_editor_saves_it_is_tuned_and_its_headers_are_followed(self):
        self.write("product.cl", "\ufeff" + PRODUCT.replace("\n", "\r\n") + "// Gr\u00f6\u00dfe")
        self.write("headers/step.h", b"\xef\xbb\xbf// Gr\xf6\xdfe\r\n#define STEP(a, b) ((a) * (b))\r\n")
        self.tune_program(*WORDS)
        self.assert_winner(*WORDS)
        self.write("headers/other.h", "#define STEP(a, b) a\n")
        for start in "\ufeff", "/* */ ":
            self.write("product.cl", start + PRODUCT.replace('"step.h"', "HEADER"))
            self.assert_own("headers cannot be told", "-b", "-I headers -DHEADER=<other.h>", *LAUNCH)

    def test_a_callback_may_enqueue(self):
        self.seconds_allowed = 120
        self.assertEqual(self.capture(ORDINARY, "-k", *WORDS)["kinds"][0]["launches"], 3)

    def test_an_integer_that_changes_between_launches_or_processes_is_not_built_in(self):
        one = shlex.join(map(str, [ORDINARY, *WORDS]))
        for program in (
            [ORDINARY, "-n", 2, *changed(WORDS, _8="count")],
            ["sh", "-c", f"{one}; {one.replace(f'i:{N}', 'i:9')}"],
        ):
            (launch,) = self.capture(*program)["kinds"]
            self.assertEqual(launch["launches"], 2)
            template = self.folder / launch["template"]
            self.assertIn('scalar("n", "i32"', template.read_text())
            template.unlink()

    def test_a_variant_that_is_right_only_on_zeros_does_not_win(self):
        self.write("a", bytes(4 * N * N))
        path = self.folder / self.capture(ORDINARY, *WORDS)["kinds"][0]["template"]
        (header,) = (self.folder / "out").rglob("step.h")
        header.write_text("#define STEP(a, b) (SKIPS ? 0 : (a) * (b))\n")
        path.write_text(
            path.read_text().replace(
                "  launch =", '  params = { param("SKIPS", { 0, 1 }) }, defines = true,\n  launch ='
            )
        )
        config = json.dumps({"algorithm": "written", "SKIPS": 1})
        self.assertIn("wrong", self.kwhet("check", path, "--config", config, "--json", status=1).stdout)

    def test_what_cannot_be_tuned_is_listed_with_the_reason(self):
        for reason, body in [("prints", 'if (x[0] == 1000) printf("%d", 1); x[1] = 1;'), ("writes to no array", "")]:
            source = self.write("k.cl", "kernel void k(global int *x) { " + body + " }")
            self.assertIn(reason, self.tune_program(source, "k", 1, "@a", status=1)[0]["reason"])
        source = self.write("k.cl", "global int total; kernel void k(global int *x) { x[0] = total; }")
        self.assertIn(
            "variable `total`", self.tune_program("-b", "-cl-std=CL2.0", source, "k", 1, "@a", status=1)[0]["reason"]
        )
        self.fill("large", 1 << 20)
        self.assertIn(
            "--record-limit",
            self.tune_program(*changed(WORDS, _5="@large"), options=["--record-limit", "2Mi"], status=1)[0]["reason"],
        )
        self.refused(1, "a loader without layers", "tune", "--", "true")
        self.refused(2, "--record-limit must be a size", "tune", "--record-limit", "much", "--", "true")
        self.refused(2, "--shape cannot go with a program", "tune", "--shape", "n=1", "--", "true")

    def test_many_launches_are_counted_and_few_are_saved(self):
        source = self.write("k.cl", "kernel void k(global int *x, int step) { x[get_global_id(0)] += step; }")
        found = self.capture(ORDINARY, "-q", "-n", 20000, source, "k", 4, "@a", "count")
        self.assertEqual(found["profile"]["kernels"][0]["launches"], 20000)
        self.assertEqual(len(list((self.folder / "out").rglob("x.bin"))), 3)


unittest.main()
