"""Tuning from an application, as other processes see it. The application is tests/fixtures/tuning_host.c."""

import contextlib
import os
import signal
import subprocess
import unittest

from harness import BUILD, FIXTURES, SIMPLE, edited, many_variants
from programs import BUILD_OPTIONS, LAUNCH, ORDINARY, ProgramTest

HOST = BUILD / "tests/tuning_host"


class InApplication(ProgramTest):
    def setUp(self):
        super().setUp()
        self.env["KWHET_TUNE"] = "background,3600"
        self.write("s.lua", SIMPLE)

    def helpers(self):
        """Those that run at low priority."""
        found = set()
        for entry in self.processes():
            with contextlib.suppress(OSError):
                pid, words = int(entry.name), (entry / "cmdline").read_bytes()
                if b"__tune-for" in words and os.getpgid(pid) == pid and os.getpriority(os.PRIO_PROCESS, pid) >= 5:
                    found.add(pid)
        return found

    def kill_a_helper(self):
        for pid in self.helpers():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
                self.killed = pid
                return True
        return False

    def assert_nothing_is_left(self, but=0):
        self.wait_until(lambda: len(self.processes()) == but)
        self.assertEqual(list(self.folder.glob("kwhet-run-*")), [])

    def test_killing_either_side_loses_no_trial_and_leaves_nothing(self):
        words = [self.write("s.lua", many_variants(80)), 1, 4096]
        host = self.start("-f", "-l", *words, program=HOST, stdin=subprocess.PIPE)
        self.wait_until(self.trial_count)
        first = self.sql("SELECT id, ms FROM trial WHERE id = 1")
        self.wait_until(self.kill_a_helper)
        self.wait_until(lambda: self.helpers() - {self.killed})
        # The application's own child keeps its files open, and the helper must end nonetheless.
        self.write("fork", "")
        self.wait_until(lambda: not (self.folder / "fork").exists())
        host.kill()
        self.wait_until(lambda: len(self.processes()) == 1)
        host.stdin.close()
        self.assertIn("n=4096 tuned done", self.kwhet(*words, program=HOST).stdout)
        self.assertEqual((self.trial_count(), self.sql("SELECT id, ms FROM trial WHERE id = 1")), (80, first))
        self.assert_nothing_is_left()

    def test_the_most_used_shape_goes_first_and_a_second_application_repeats_nothing(self):
        del self.env["KWHET_TUNE"]
        words = ["-b", 2, "s.lua", 1, "64:1", "128:50"]
        for host in [self.start(*words, program=HOST) for _ in range(2)]:
            lines = self.finish(host).stdout.splitlines()
            self.assertLessEqual({"n=64 tuned done", "n=128 tuned done"}, set(lines))
            self.assertTrue(next(line for line in lines if "running" in line).startswith("n=128"), lines)
        # A trial that is measured again gets a new id.
        self.assertEqual(self.sql("SELECT count(*), max(id) FROM trial"), [(4, 4)])
        before = self.sql("SELECT * FROM winners")
        self.kwhet(*words, program=HOST)
        self.assertEqual(self.sql("SELECT * FROM winners"), before)

    def test_a_template_full_of_faults_costs_only_its_faulty_variants(self):
        del self.env["KWHET_TUNE"]
        self.write("faults.cl", (FIXTURES / "faults.cl").read_text())
        # The hanging compiler would take its whole minute; test_faults.py has it.
        self.write("faults.lua", edited((FIXTURES / "faults.lua").read_text(), (' "compiler_hang",', "")))
        done = self.kwhet("-t", 100, "faults.lua", 2, 2**20, program=HOST)
        self.assertRegex(done.stdout, "^kwhet_tune: 0 \nn=1048576 tuned off\n")
        self.assertEqual(done.stderr, "")
        self.assertRegex(self.sql("SELECT config FROM winners")[0][0], '"good')
        statuses = {status for (status,) in self.sql("SELECT status FROM trials")}
        self.assertLessEqual({"crash", "timeout", "wrong", "build_error"}, statuses)
        self.assert_nothing_is_left()

    def test_a_command_that_is_missing_or_is_no_kwhet_costs_only_the_tuning(self):
        for command, reason in [("absent", "cannot run .*absent"), ("true", "ended without an answer")]:
            self.env["KWHET_COMMAND"] = command
            done = self.kwhet("-t", 1, "s.lua", 1, 64, program=HOST)
            self.assertRegex(done.stdout, f"(?s)kwhet_tune: 10 .*{reason}.*n=64 default failed: .*{reason}")
            self.assertEqual(done.stderr, "")
            self.assertRegex(self.served(*BUILD_OPTIONS, *LAUNCH), f"KWHET_TUNE: .*{reason}")
        self.env["KWHET_TUNE"] = "backgruond"
        self.assertIn("but is 'backgruond'", self.served(*BUILD_OPTIONS, *LAUNCH))

    def test_a_program_under_the_layer_takes_a_winner_while_it_runs(self):
        expected = self.outcome(self.kwhet(*BUILD_OPTIONS, *LAUNCH, program=ORDINARY))[1]
        self.env["KWHET_LOG"] = "1"
        words = ["exec", "--", ORDINARY, *BUILD_OPTIONS, "-u", "enough", *LAUNCH]
        program = self.start(*words)
        while "in the background" not in (line := program.stderr.readline()):
            self.assertRegex(line, "its own kernel, since it has no winner")
        self.assertIn("product has been tuned", line)
        # Only a winner that gains is used, and no test may depend on times.
        lines = iter(program.stderr.readline, "")
        self.assertRegex(next(line for line in lines if "160x160" in line), "the winner, |clearly faster")
        self.write("enough", "")
        self.assertEqual(self.outcome(self.finish(program))[1], expected)
        self.assertRegex(self.sql("SELECT conditions FROM winners")[0][0], ",busy$")
        self.assert_nothing_is_left()

    def test_an_import_prefers_a_quiet_winner_to_a_later_busy_one(self):
        self.tune("s.lua", "--shape", "n=64", "--trials", 1, "--db", "quiet.db")
        del self.env["KWHET_TUNE"]
        self.kwhet("-b", 1, "s.lua", 1, 64, program=HOST)
        self.kwhet("db", "export", "--out", "busy.json")
        self.kwhet("db", "import", "busy.json", "--db", "quiet.db")
        self.assertEqual(self.sql("SELECT conditions FROM winners", "quiet.db"), [("warm,generated",)])


unittest.main()
