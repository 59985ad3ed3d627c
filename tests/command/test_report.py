"""Reports as tables, JSON and CSV."""

import csv
import io
import json
import unittest

from made_up import HOSTILE, ReportTest, results


class Report(ReportTest):
    def test_a_winner_is_explained(self):
        self.load(results())
        (winner,) = self.json("report", "--top", 3)["winners"]
        self.assertEqual(
            [(each["ms"], each["is_winner"]) for each in winner["top"]], [(1, True), (1, False), (1.5, False)]
        )
        self.assertEqual([each["name"] for each in winner["parameters"]], ["tile", "group", "idle"])
        self.assertEqual(
            [(each["value"], each["cost"]) for each in winner["parameters"][0]["values"]], [(1, 4), (2, 2), (4, 1)]
        )
        self.assertEqual((winner["parameters"][0]["share"] > 0.8, winner["parameters"][2]["share"]), (True, 0))
        self.assertEqual(
            [(each["status"], each["count"]) for each in winner["failures"]], [("wrong", 3), ("build_error", 1)]
        )
        self.assertEqual((winner["limit"]["bound"], winner["limit"]["share"]), ("memory", 0.5))
        text = self.kwhet("report", "mine").stdout
        self.assertIn("Memory bounds it: it moves 50.0 GB/s, 50% of the device's 100", text)
        self.assertRegex(text, r"tile +\d+% +1: 4.00x +2: 2.00x +4: 1.00x")

    def test_few_trials_and_a_distant_limit_claim_little(self):
        export = results()
        export["trials"] = [export["trials"][i] for i in (0, 6, 9)]
        export["winners"][0] |= {"flops": None, "bytes": 5e6}
        self.load(export)
        (winner,) = self.json("report", "mine")["winners"]
        self.assertEqual([each["share"] for each in winner["parameters"]], [None, None, None])
        self.assertRegex(winner["limit"]["why"], "^None of .* Memory is the nearest.* 5% .* has no flops")
        self.assertEqual(winner["limit"]["bound"], "other")

    def test_filters_and_comparisons_reach_devices_that_are_not_here(self):
        self.load(results(), results("Card B", "b" * 16, 2), results(kernel="other") | {"winners": []})
        (winner,) = self.json("report", "mine", "--device", "card b")["winners"]
        self.assertEqual((winner["ms"], winner["limit"]["bound"]), (0.5, "arithmetic"))
        self.assertEqual(self.json("report", "--driver", "2.0")["winners"], [])
        self.assertRegex(self.kwhet("report").stdout, r"No winner: other +n=8(.|\n)*3 wrong")
        self.assertIn(
            "The second is 2.00x as fast", self.kwhet("report", "--compare", "card a", "--compare", "card b").stdout
        )
        self.refused(2, "fits 2 of these", "report", "--compare", "card", "--compare", "1.0")
        self.refused(2, "narrow them", "report", "--format", "t4")
        self.assertEqual(json.loads(self.kwhet("db", "export").stdout)["limits"][0], results()["limits"][0])

    def test_the_limits_are_measured_once_and_an_edit_makes_a_winner_stale(self):
        self.kwhet("new", "small")
        self.tune("small.lua", "--shape", "n=64", "--trials", 1)
        (limits,) = json.loads(self.kwhet("db", "export").stdout)["limits"]
        self.assertTrue(all(limits[rate] > 0 for rate in ("gbps", "gflops", "gflops_f64", "launch_ms")))
        self.write(
            "small.lua", (self.folder / "small.lua").read_text().replace("= a * x[i + ${u}]", "= x[i + ${u}] * a")
        )
        stale = [self.json("report", name)["winners"][0]["stale"] for name in ("small", "small.lua")]
        self.assertEqual(stale, [None, "the template has changed"])
        self.tune("small.lua", "--shape", "n=128", "--trials", 1)
        self.assertEqual(json.loads(self.kwhet("db", "export").stdout)["limits"], [limits])
        winners = self.json("report")["winners"]
        self.assertEqual(
            [(w["stale"], w["limit"]["ms"] == w["limit"]["launch_ms"]) for w in winners],
            [("the template has changed", True), (None, True)],
        )

    def test_hostile_text_stays_text_in_csv_and_the_terminal(self):
        self.load(results(kernel=HOSTILE))
        rows = list(csv.DictReader(io.StringIO(self.kwhet("report", "--format", "csv", "--rows", "failures").stdout)))
        self.assertEqual((rows[1]["kernel"], rows[1]["detail"]), 2 * ("'" + HOSTILE.replace("\x1b", "?"),))
        self.assertEqual(json.loads(rows[1]["config"]), {"idle": 0, "group": 32, "tile": 8})
        (winner,) = csv.DictReader(io.StringIO(self.kwhet("report", "--format", "csv").stdout))
        self.assertEqual((winner["ms"], winner["bound"]), ("1.0", "memory"))
        self.assertNotIn("\x1b", self.kwhet("report", HOSTILE).stdout)


unittest.main()
