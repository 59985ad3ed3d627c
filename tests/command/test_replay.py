"""Replaying a strategy on a recorded space."""

import itertools
import random
import unittest

from harness import CommandTest


def recorded():
    rows = []
    for a, b, c, mode in itertools.product((1, 2, 4, 8, 16, 24), range(8), (0.5, 1.5, 2.5), ("on", "off")):
        ms = 1 + abs(a - 8) / 8 + (b - 5) ** 2 / 10 + c + (mode == "on")
        if a * b <= 100:
            rows.append((a, b, c, mode, "" if b == 0 else round(ms, 3)))
    random.Random(1).shuffle(rows)
    return rows


ROWS = recorded()
CLEAN = "a,b,c,mode,time_ms\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS)


class Replay(CommandTest):
    def replay(self, content, *options):
        return self.json("replay", self.write("space.csv", content), "--trials", 30, "--repeats", 3, *options)

    def test_runs_are_distinct_rows_and_the_score_follows_from_them(self):
        for strategy in ("model", "local", "random", "exhaustive"):
            result = self.replay(CLEAN, "--strategy", strategy)
            self.assertEqual([len(set(run)) for run in result["runs"]], [30] * 3)
            scores = [1.5 / min(ROWS[row][4] or 1e99 for row in run) for run in result["runs"]]
            self.assertAlmostEqual(result["score"], sum(scores) / 3)
        self.assertEqual(self.replay(CLEAN)["score"], 1)

    def test_a_strategy_sees_only_the_times_that_it_asks_for(self):
        runs = self.replay(CLEAN)["runs"]
        asked = {row + 1 for run in runs for row in run} | {0}
        lines = CLEAN.splitlines()
        altered = [line if i in asked else line.rsplit(",", 1)[0] + ",0.001" for i, line in enumerate(lines)]
        self.assertEqual(self.replay("\n".join(altered))["runs"], runs)

    def test_other_ways_of_saving_give_the_same_runs(self):
        runs = self.replay(CLEAN)["runs"]
        savings = [
            CLEAN.replace("a,b,c,mode,time_ms", "p,q,r,s,runtime"),
            "\ufeff" + CLEAN.replace("\n", "\r\n"),
            CLEAN.replace(",", ";").replace(".", ","),
            CLEAN.replace(",", "\t").encode("utf-16"),
            "My space\n\n" + CLEAN.replace("off", '"off"').replace(",", ", ") + "\n,,,,\n",
        ]
        for content in savings:
            self.assertEqual(self.replay(content)["runs"], runs)

    def test_bad_files_are_refused_with_their_line(self):
        cases = [
            ("a,time_ms\n1,2\n2,fast\n", "space.csv:3: 'time_ms' must be a positive number"),
            ("a,time_ms\n1,2\n2,3,4\n", "space.csv:3: expected 2 fields"),
            ("a,time_ms\n1,2\n\n1.0,3\n", "space.csv:4: the same configuration as on line 2"),
            ("1,2\n2,3\n", "space.csv:1: expected a header"),
            ("", "needs a header"),
        ]
        for content, part in cases:
            self.refused(1, part, "replay", self.write("space.csv", content))


unittest.main()
