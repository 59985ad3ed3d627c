"""What the first release wrote, and what was written against it, keeps working.

Its database was tuned under Oclgrind, which is the same device on every machine. It holds a user's
template, a T1 problem and a built-in. views.json has the rows that the release itself read from it.
"""

import json
import shutil
import unittest

from harness import BUILD, FIXTURES, CommandTest

RELEASED = FIXTURES / "released"
VIEWS = json.loads((RELEASED / "views.json").read_text())


class Released(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copy(RELEASED / "kwhet.db", self.db)

    def simulated(self, *words):
        return self.kwhet(*words, program="oclgrind").stdout

    def check_views(self):
        for view, rows in VIEWS.items():
            stored = self.sql(f"SELECT {', '.join(rows[0])} FROM {view}")
            self.assertCountEqual(stored, [tuple(row.values()) for row in rows])

    def test_a_program_gets_its_winner(self):
        shutil.copy(RELEASED / "kwhet.h.in", self.folder / "kwhet.h")
        libraries = (f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lkwhet", "-lOpenCL")
        self.kwhet("-xc", RELEASED / "program.c.in", "-I.", *libraries, "-o", "program", program="cc")
        (winner,) = (row for row in VIEWS["winners"] if row["kernel"] == "axpy")
        (device,) = json.loads(self.simulated(BUILD / "kwhet", "devices", "--json"))["devices"]
        origin = "tuned" if device["driver"] == winner["driver"] else "stale"
        self.assertEqual(self.simulated("./program", self.db), f"axpy {origin} {winner['config']}\n")
        self.assertEqual(self.db.read_bytes(), (RELEASED / "kwhet.db").read_bytes())

    def test_a_stored_t1_problem_runs(self):
        inputs = ("--in", f"in={self.write('in', 1502 * '2 ')}", "--in", f"out={self.write('out', 1500 * '0 ')}")
        self.assertEqual(self.kwhet("run", "blur", *inputs, "--out", "out=-").stdout, 1500 * "6.0\n")

    def test_every_row_survives_a_writer_and_an_export(self):
        self.kwhet("db", "import", self.write("export.json", self.kwhet("db", "export").stdout))
        self.check_views()
        self.db.unlink()
        self.kwhet("db", "import", "--templates", "export.json")
        self.check_views()


unittest.main()
