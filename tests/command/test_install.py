"""What `cmake --install` gives an outside program."""

import re
import unittest

from harness import BUILD, FIXTURES, CommandTest


class Install(CommandTest):
    def test_an_outside_program_builds_and_runs(self):
        self.kwhet("--install", BUILD, "--prefix", self.folder, program="cmake")
        (library,) = self.folder.glob("lib*/**/libkwhet.so")
        self.assertIn("fir", self.kwhet("list", program=self.folder / "bin/kwhet").stdout)
        flags = ["-Iinclude", f"-L{library.parent}", f"-Wl,-rpath,{library.parent}", "-lkwhet", "-lOpenCL"]
        self.kwhet("-std=c11", "-Wall", "-Werror", FIXTURES / "run_axpy.c", *flags, "-o", "outside", program="cc")
        done = self.kwhet(FIXTURES / "axpy.lua", program=self.folder / "outside")
        self.assertEqual((done.stdout.split()[0], done.stderr), ("default", ""))

        exported = self.kwhet("-D", "--defined-only", "--format=just-symbols", library, program="nm").stdout.split()
        header = (self.folder / "include/kwhet.h").read_text()
        self.assertEqual(set(exported), set(re.findall(r"\b(kwhet_\w+)\(", header)))
        needed = re.findall(r"NEEDED.*\[lib([\w+]+)", self.kwhet("-d", library, program="readelf").stdout)
        self.assertLessEqual(set(needed), {"OpenCL", "sqlite3", "lua5", "m", "c", "pthread"})


unittest.main()
