"""Trouble that passes is no verdict on a variant, and --time holds."""

import contextlib
import json
import os
import random
import signal
import time
import unittest
from pathlib import Path

from harness import CommandTest, edited, many_variants, one_kernel


def workers_of(process):
    with contextlib.suppress(OSError):
        return [int(word) for word in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]
    return []


class Trouble(CommandTest):
    def disturb(self, process, points):
        """Kills or pauses a worker now and then until the tuner ends, and returns how often."""
        count = 0
        while process.poll() is None and count < 8:
            time.sleep(points.uniform(0.3, 2.5))
            workers = workers_of(process)
            with contextlib.suppress(ProcessLookupError, IndexError):
                worker, pause = points.choice(workers), points.choice([0, 0, 0.3, 3])
                os.kill(worker, signal.SIGSTOP if pause else signal.SIGKILL)
                count += 1
                time.sleep(pause)
                os.kill(worker, signal.SIGCONT)
        return count

    def test_workers_killed_and_paused_at_seeded_points(self):
        # Each variant takes about a millisecond, so that most points fall within one.
        waste = ("// the first way", "for (volatile int k = 0; k < 300; k++) {}")
        words = (self.write("s.lua", edited(many_variants(120), waste)), "--strategy", "exhaustive")
        self.tune(*words, "--trials", 2)
        for seed in range(2):
            process = self.start("tune", *words, "--fresh", "--jobs", 2, "--device", "cpu")
            self.assertGreater(self.disturb(process, random.Random(seed)), 0)
            self.finish(process)
            self.assertEqual(self.sql("SELECT * FROM trials WHERE status NOT IN ('ok', 'slow') OR ms IS NULL"), [])
            self.assertEqual(self.sql("SELECT * FROM trials WHERE ms > 250"), [])
            self.assertEqual(self.json("emit", "simple")["origin"], "tuned")
        self.assertEqual(self.trial_count(), 120)

    def test_scratch_that_fits_only_one_at_a_time_fails_no_variant(self):
        self.env["POCL_MEMORY_LIMIT"] = "1"
        template = edited(
            one_kernel("y[i] = x[i] + 0 * V;", values="0, 1, 2, 3, 4, 5"),
            ("int n)", "int n, global char *room)"),
            ("i32(s.n) }", 'i32(s.n), scratch("room", "u8", 200 << 20) }'),
        )
        self.assertEqual(self.tune(self.write("k.lua", template), "--strategy", "exhaustive")["failed"], 0)

    def test_a_slow_reference_runs_once_at_full_size(self):
        slow = "if (!V && i == 0 && n > 4000) for (volatile long k = 0; k < STEPS; k++) {} y[i] = 2 * x[i];"
        self.write("k.lua", one_kernel(slow.replace("STEPS", "3000000")))
        steps = int(
            3000000 * 3000 / self.json("run", "k.lua", "--in", f"x={self.write('x', 4096 * '1 ')}")["kernel_ms"]
        )
        result = self.tune(self.write("k.lua", one_kernel(slow.replace("STEPS", f"{steps}L"))), "--time", "30s")
        self.assertEqual(result["config"], {"V": 1})
        # A further run would have given the trial a spread, or the finals another time.
        ((ms, spread),) = self.sql("""SELECT ms, spread FROM trials WHERE config = '{"V":0}'""")
        self.assertEqual(spread is None and round(ms, 6) == round(result["default_ms"], 6), ms > 1000)

    def test_a_reference_that_outlasts_the_budget_is_named(self):
        endless = "while (n > 100 && ((volatile global const float *)x)[i] != 5) {} y[i] = x[i];"
        self.refused(1, "see --time\n", "tune", self.write("k.lua", one_kernel(endless)), "--time", "1s")

    def test_an_import_from_the_future_is_mentioned(self):
        self.tune(self.write("k.lua", one_kernel("y[i] = x[i];")), "--trials", 1)
        export = json.loads(self.kwhet("db", "export").stdout)
        self.assertNotIn("future", self.kwhet("db", "import", self.write("e.json", json.dumps(export))).stderr)
        export["winners"][0]["tuned_at"] = "2999-01-01T00:00:00Z"
        self.assertIn(
            "dated in the future", self.kwhet("db", "import", self.write("e.json", json.dumps(export))).stderr
        )


unittest.main()
