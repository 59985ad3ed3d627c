"""The commands that only read, and what every command says to bad input."""

import os
import subprocess
import unittest

from harness import SIMPLE, CommandTest, edited


class Usage(CommandTest):
    def test_help_and_version(self):
        for command in ("devices", "list", "tune", "report", "emit", "replay"):
            self.assertIn(command, self.kwhet("--help").stdout)
            self.assertIn("--db PATH", self.kwhet(command, "--help").stdout)
        self.assertRegex(self.kwhet("--version").stdout, r"^kwhet \d+\.\d+")

    def test_devices_and_list(self):
        device = self.json("devices", "--device", "cpu")["devices"][0]
        self.assertIn(device["name"], self.kwhet("devices").stdout)
        self.assertLessEqual({"argmin", "fir"}, {k["name"] for k in self.json("list")["kernels"]})
        self.assertIn("history[channels, taps-1]", self.kwhet("list", "fir", "--shape", "stream=yes").stdout)
        self.assertEqual(self.json("list", self.write("s.lua", SIMPLE))["variants"], 4)

    def test_emit(self):
        words = ("emit", self.write("s.lua", SIMPLE), "--shape", "n=9", "--config", '{"style": 2, "group": 8}')
        self.assertIn("y[i] = 1 + x[i];", self.kwhet(*words).stdout)
        self.assertEqual(self.json(*words)["launches"][0]["items"], [16])
        self.assertEqual(self.json("emit", "s.lua")["origin"], "default")

    def test_reading_creates_no_database(self):
        self.assertIn("No winners", self.kwhet("report").stdout)
        self.assertEqual(self.json("--db", "other.db", "report", "fir")["winners"], [])
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_misuse_gets_the_nearest_right_word(self):
        cases = [
            ("did you mean 'tune'?", "tuen"),
            ("did you mean 'fir'?", "tune", "fri"),
            ("did you mean 'fir'?", "report", "fri"),
            ("did you mean '--shape'?", "tune", "fir", "--shap", "n=1"),
            ("did you mean 'taps'?", "tune", "fir", "--shape", "n=1,tap=2"),
            ("did you mean 'random'?", "tune", "fir", "--strategy", "randon"),
            ("Known: table, json", "report", "--format", "xml"),
            ("unknown device 'abacus'. Give a number or a part of a name:\n  0  ", "tune", "fir", "--device", "abacus"),
            ("cannot read absent.lua", "tune", "absent.lua"),
            ("--time must be a positive time", "tune", "--time", "soon"),
            ("--trials must be a whole number", "tune", "--trials", "-1"),
            ("--shape needs a value", "tune", "fir", "--shape"),
            ("emit needs KERNEL", "emit"),
            ("overflows", "tune", "argmin", "--shape", "rows=4Ti,cols=4Ti"),
            ("nothing to tune", "tune", "fir", "--shape", "n=0,taps=3"),
        ]
        for part, *words in cases:
            with self.subTest(words):
                self.refused(2, part, *words)
        self.assertFalse(self.db.exists())

    def test_what_cannot_work_is_refused_before_tuning(self):
        self.refused(1, "does not fit", "tune", "fir", "--shape", "n=1k,taps=3", "--shape", "n=1Ti,taps=3")
        hopeless = edited(SIMPLE, ("  source = [[", "  constraints = { function() return false end },\n  source = [["))
        self.refused(1, "s.lua:7: the constraints leave no variant", "tune", self.write("s.lua", hopeless))
        self.refused(1, "save it as UTF-8", "tune", self.write("wide.lua", SIMPLE.encode("utf-16")))
        self.assertFalse(self.db.exists())

    def test_an_unusable_database_is_refused(self):
        self.refused(1, "is not a regular file", "tune", "fir", "--db", ".")
        self.refused(1, "is not a kwhet database", "tune", "fir", "--db", self.write("notes", "mine"))
        self.assertEqual((self.folder / "notes").read_text(), "mine")
        self.refused(1, "cannot open the database notes/k.db", "tune", "fir", "--db", "notes/k.db")

    @unittest.skipIf(os.geteuid() == 0, "permissions do not hold back root")
    def test_a_read_only_database_is_refused(self):
        (self.folder / self.write("locked.db", "")).chmod(0o444)
        self.refused(1, "read-only", "tune", "fir", "--db", "locked.db")

    def test_missing_and_unregistered_drivers(self):
        stub = ["cc", "-shared", "-x", "c", "-", "-o", self.folder / "libnvidia-opencl.so.1"]
        subprocess.run(stub, input=b"int stub;", check=True)
        with_nvidia = {**self.env, "LD_LIBRARY_PATH": str(self.folder)}
        (self.folder / "vendors").mkdir()
        self.write("vendors/absent.icd", "libnvidia-opencl.so.0")
        self.env["OCL_ICD_VENDORS"] = str(self.folder / "vendors")
        self.refused(1, "no OpenCL platform. Install a driver: on Debian or Ubuntu, pocl-opencl-icd", "devices")
        self.env = with_nvidia
        self.assertIn("installed but not registered", self.kwhet("devices").stderr)
        self.env["OCL_ICD_VENDORS"] = str(self.folder)
        self.refused(1, "echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd", "tune")


unittest.main()
