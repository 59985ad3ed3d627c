"""The zip for Windows, unpacked and used under Wine as a user would. `./dev windows --test` runs this."""

import contextlib
import ctypes
import json
import os
import re
import shutil
import signal
import subprocess
import unittest
import zipfile
from pathlib import Path

from faults import EXPECTED
from harness import BUILD, FIXTURES, SIMPLE, CommandTest, edited, many_variants

WINDOWS = BUILD / "windows"
DRIVE_C = Path(os.environ["WINEPREFIX"]) / "drive_c"
# No code page has all of these letters.
ODD = "Zoë 山 Жук"

# PoCL runs outside Wine, which gives no status for a crash in PoCL's threads, and hangs at one in its compiler.
UNDER_WINE = {
    **EXPECTED,
    "crash": ("crash", "^crashed"),
    "compiler_crash": ("timeout", "still compiling"),
}


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


class PackageTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.folder /= ODD
        self.db = self.folder / "test.db"
        with zipfile.ZipFile(WINDOWS / "kwhet-windows.zip") as package:
            package.extractall(self.folder)
        self.bin = self.folder / "kwhet-windows/bin"
        # With the harness's TMPDIR, Debian's Wine would start a second server, blind to the first's locks.
        self.env = {**os.environ, "KWHET_DB": on_windows(self.db)}

    def start(self, *words, program="kwhet.exe", **options):
        options = {"stdin": subprocess.DEVNULL, "encoding": "utf-8", **options}
        if not str(program).endswith(".exe"):
            return super().start(*words, program=program, **options)
        return super().start(self.bin / program, *words, program="wine", **options)

    def tearDown(self):
        for entry in self.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(entry.name), signal.SIGKILL)

    def start_endless_tuner(self, *before, **options):
        template = self.write("s.lua", many_variants(20000))
        process = self.start(*before, "tune", template, "--time", "1h", "--jobs", 2, **options)
        self.wait_until(lambda: self.trial_count() >= 3 or process.poll() is not None)
        self.assertIsNone(process.poll())
        return process

    def survive(self, expected, *options):
        """Tunes the faults template with one good variant and those faults."""
        shutil.copy(FIXTURES / "faults.cl", self.folder)
        values = ", ".join(f'"{kind}"' for kind in ("good", *expected))
        template = edited((FIXTURES / "faults.lua").read_text(), ('"kind", KINDS', f'"kind", {{ {values} }}'))
        path = on_windows(self.folder / self.write("faults.lua", template))
        result = self.tune(path, "--strategy", "exhaustive", *options)
        self.assertEqual(result["config"], {"kind": "good"})
        trials = self.sql("SELECT json_extract(config, '$.kind'), status, detail FROM trials WHERE status != 'ok'")
        self.assertCountEqual([kind for kind, _, _ in trials], expected)
        for kind, status, detail in trials:
            with self.subTest(kind):
                self.assertEqual(status, expected[kind][0], detail)
                self.assertRegex(detail, expected[kind][1])


class Short(PackageTest):
    def test_it_needs_only_the_system_and_exports_only_its_own(self):
        for name, exports in [("kwhet.exe", "^$"), ("libkwhet.dll", "^kwhet_"), ("libkwhet-layer.dll", "^cl.*Layer")]:
            listing = self.kwhet("-p", self.bin / name, program="x86_64-w64-mingw32-objdump").stdout
            needed = {dll for dll in re.findall(r"DLL Name: (.*)", listing) if not dll.startswith("api-ms-win-crt-")}
            self.assertEqual(needed, {"KERNEL32.dll"} if "layer" in name else {"KERNEL32.dll", "OpenCL.dll"})
            for export in re.findall(r"^\t\[ *\d+\] (\w+)$", listing, re.MULTILINE) or [""]:
                self.assertRegex(export, exports)

    def test_tune_run_report_and_the_example_and_then_an_import_on_linux(self):
        del self.env["KWHET_DB"]
        (data,) = (user / "AppData/Local/kwhet" for user in DRIVE_C.glob("users/*") if user.name != "Public")
        shutil.rmtree(data, ignore_errors=True)
        winner = self.tune("fir", "--shape", "n=1200000,taps=58", "--trials", 2)
        self.assertTrue((data / "kwhet.db").is_file())
        self.assertIn("tuned", self.kwhet(program="filter.exe").stdout)

        self.write("ä.csv", "3,1,2\r\n5,6,4\r\n".encode("utf-16"))
        given = on_windows(self.folder / "ä.csv")
        self.kwhet("run", "argmin", "--in", f"a={given}", "--out", "index=山.csv", "--out", "value=v.npy")
        self.assertEqual((self.folder / "山.csv").read_bytes(), b"1\n2\n")
        self.refused(1, "cannot read C:\\ä.csv", "run", "argmin", "--in", "a=C:\\ä.csv", "--out", "index=i.csv")

        self.assertIn("n=1200000,taps=58", self.kwhet("report").stdout)
        self.kwhet("db", "export", "--out", "ü.json")
        self.env["KWHET_DB"] = str(self.db)
        self.kwhet("db", "import", "ü.json", program=BUILD / "kwhet")
        ((config,),) = self.sql("SELECT config FROM winners")
        self.assertEqual(json.loads(config), winner["config"])

    def test_a_crash_and_an_endless_loop_each_cost_one_variant(self):
        expected = {"crash": UNDER_WINE["crash"], "endless": ("timeout", "^still running after 2 s")}
        self.survive(expected, "--shape", "n=16Ki", "--timeout", "2s")

    def test_a_killed_tuner_leaves_no_workers_and_the_next_removes_its_folder(self):
        temporary = self.folder / "temporary"
        temporary.mkdir()
        # Wine takes TMP from its registry, so it must be set from within.
        command = ("cmd", "/c", "set", "TMP=temporary&&", "kwhet-windows\\bin\\kwhet.exe")
        self.start_endless_tuner(*command, program="wine")
        lines = {int(entry.name): (entry / "cmdline").read_bytes().split(b"\0") for entry in self.processes()}
        (tuner,) = (pid for pid, line in lines.items() if line[1:2] == [b"tune"])
        self.assertIn(b"__worker", [line[1] for line in lines.values() if line[1:]])
        self.assertEqual(len(list(temporary.glob("kwhet-run-*"))), 1)
        os.kill(tuner, signal.SIGKILL)
        self.wait_until(lambda: not self.processes())
        self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])
        self.kwhet(*command, "tune", "s.lua", "--trials", 1, program="wine")
        self.assertEqual(list(temporary.iterdir()), [])


class Long(PackageTest):
    def test_every_fault(self):
        self.survive(UNDER_WINE, "--build-timeout", "8s")

    def test_ctrl_c_keeps_the_results_and_stores_a_winner(self):
        process = self.start_endless_tuner()
        # Wine turns this into Ctrl-C. It goes to the first thread, since Wine's handler crashes in those of PoCL.
        self.assertEqual(ctypes.CDLL(None).tgkill(process.pid, process.pid, signal.SIGINT), 0)
        self.assertIn("the same command resumes", self.finish(process, status=1).stderr)
        self.assertEqual(self.sql("SELECT status FROM winners JOIN trials USING (variant)"), [("ok",)])

    def test_an_application_is_tuned_in_the_background_and_nothing_outlives_it(self):
        killed = self.start(program="frames.exe")
        self.wait_until(lambda: any(b"__worker" in (entry / "cmdline").read_bytes() for entry in self.processes()))
        killed.kill()
        self.wait_until(lambda: not self.processes())
        self.assertIn("with the tuned variant", self.kwhet(program="frames.exe").stdout)
        self.assertEqual(self.sql("SELECT conditions FROM winners"), [("warm,generated,busy",)])

    def test_two_tuners_on_one_database_both_finish(self):
        self.write("s.lua", many_variants(30))
        tuners = [self.start("tune", "s.lua", "--shape", "n=4096", "--shape", f"n={n}") for n in (99, 999)]
        for tuner in tuners:
            self.finish(tuner)
        self.assertEqual(self.sql("SELECT count(*) FROM winners"), [(3,)])
        self.assertEqual(self.trial_count(), 90)

    def test_a_template_reads_nothing_outside_its_folder(self):
        (self.folder / "inner").mkdir()
        self.write("secret.cl", "")
        for name in ("..\\secret.cl", on_windows(self.folder / "secret.cl")):
            self.write("inner/s.lua", f"file [[{name}]]\n{SIMPLE}")
            self.refused(1, "must be a path in the template's folder", "emit", "inner\\s.lua")

    def test_a_header_is_found_by_a_path_with_backslashes(self):
        (self.folder / "a/b").mkdir(parents=True)
        self.write("a/b/first.h", '#include "../second.h"\n')
        self.write("a/second.h", "#define FOUND_IT 1\n")
        options = f'options = [[-I "{on_windows(self.folder / "a")}"]], source = [[\n#include "b\\first.h"\n'
        self.write("s.lua", edited(SIMPLE, ("source = [[\n", options)))
        self.assertIn("FOUND_IT", self.kwhet("emit", "s.lua").stdout)

    def test_the_layer_records_and_passes_launches_on(self):
        self.write("factor.h", "#define FACTOR 3\n")
        program = (on_windows(WINDOWS / "kwhet/tests/windows/own_loader.exe"), "-I .")
        self.env["KWHET_LOG"] = "1"
        done = self.kwhet("exec", "--", *program)
        self.assertEqual(done.stdout, "21\n")
        self.assertIn("scale", done.stderr)
        # What was recorded gets as far as needing Clang.
        recorded = json.loads(self.kwhet("capture", "--json", "--out", "kept", "--", *program, status=1).stdout)
        (launch,) = recorded["kinds"]
        self.assertEqual((launch["kernel"], launch["launches"]), ("scale", 1))
        self.assertIn("needs Clang", launch["reason"])


unittest.main()
