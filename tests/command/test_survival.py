"""kill -9, a full disk, and two tuners at once."""

import fcntl
import os
import random
import resource
import signal
import time
import unittest
from pathlib import Path

from harness import SIMPLE, CommandTest, many_variants


class Survival(CommandTest):
    workers = 2

    def tune_after_waiting(self, seconds, *options):
        """Keeps a tuner from timing anything for so long, and returns what it prints in the end."""
        path = "/tmp/kwhet-cpu.lock"
        lock = os.open(path, os.O_RDONLY | os.O_CREAT * (not os.path.exists(path)), 0o444)
        fcntl.flock(lock, fcntl.LOCK_SH)
        process = self.start("tune", self.write("s.lua", SIMPLE), *options, "--device", "cpu")
        waiter = f":{os.fstat(lock).st_ino} "
        self.wait_until(
            lambda: any("->" in line and waiter in line for line in Path("/proc/locks").read_text().splitlines())
        )
        time.sleep(seconds)
        self.assertEqual(self.trial_count(), 0)
        os.close(lock)
        done = self.finish(process)
        self.assertIn("waiting for the device", done.stderr)
        return done.stdout

    def test_killed_at_twenty_points_and_resumed(self):
        words = (self.write("s.lua", many_variants(400)), "--strategy", "exhaustive")
        points, kept = random.Random(20), set()
        for point in range(20):
            process = self.start("tune", "--device", "cpu", *words)
            # Half of the kills fall in the start-up, and half among the results.
            wanted = len(kept) + point % 2 * points.randint(1, 12)
            self.wait_until(lambda wanted=wanted: self.trial_count() >= wanted)
            time.sleep(points.uniform(0, 0.02 if point % 2 else 0.1 * point + 0.05))
            seen = self.trial_count()
            if point % 2:
                self.assertIn(Path(f"/proc/{process.pid}"), self.processes())
            process.kill()
            self.assertEqual(process.wait(), -signal.SIGKILL, "it ended before it was killed")
            self.wait_until(lambda: not self.processes())
            self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])
            rows = set(self.sql("SELECT variant, status, ms FROM trials")) if self.trial_count() else set()
            self.assertLessEqual(kept, rows)
            self.assertGreaterEqual(len(rows), seen)
            kept = rows
        result = self.tune(*words)
        self.assertEqual((result["trials"], result["measured"], result["failed"]), (400, 400 - len(kept), 0))
        self.assertEqual(list(self.folder.glob("kwhet-run-*")), [])

    def test_a_full_disk_is_a_clear_error(self):
        process = self.start("tune", self.write("s.lua", many_variants(5000)), "--time", "1h", "--device", "cpu")
        self.wait_until(self.trial_count)
        size = self.db.stat().st_size
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, size))
        self.assertRegex(self.finish(process, status=1).stderr, r"the database .*test\.db.*disk.* full")
        self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])
        self.assertGreater(self.trial_count(), 0)

    def test_two_tuners_on_one_database_both_finish(self):
        self.write("s.lua", many_variants(30))
        tuners = [
            self.start("tune", "s.lua", "--shape", "n=4096", "--shape", f"n={n}", "--device", "cpu") for n in (99, 999)
        ]
        for tuner in tuners:
            self.finish(tuner)
        self.assertEqual(self.sql("SELECT count(*) FROM winners"), [(3,)])
        self.assertEqual(self.trial_count(), 90)

    def test_nothing_is_timed_while_another_has_the_device(self):
        self.assertIn("4 tried of 4", self.tune_after_waiting(5, "--timeout", "1s"))
        self.assertEqual(self.sql("SELECT * FROM trials WHERE status = 'timeout'"), [])

    def test_a_budget_that_is_long_spent_before_the_first_trial_still_gives_a_winner(self):
        self.assertIn("1 tried of 4", self.tune_after_waiting(8, "--time", "0.1s"))
        self.assertEqual(self.sql("SELECT count(*) FROM winners"), [(1,)])


unittest.main()
