"""From an application's shapes to what it is served."""

import unittest

from harness import BUILD, FIXTURES, SIMPLE, CommandTest, edited

# At each size only one style applies by default, and a budget of one trial finds nothing else.
TWO_STYLES = edited(
    SIMPLE,
    ("{ 4, 8 }", "{ 8 }"),
    ("  source = [[", "  default = function(s) return { style = s.n < 1000 and 1 or 2 } end,\n  source = [["),
)


class Dispatch(CommandTest):
    def test_recorded_shapes_are_tuned_and_then_served_from_a_binary(self):
        self.env |= {"KWHET_RECORD": "shapes", "KWHET_LOG": "1"}
        application = {"program": BUILD / "tests/run_axpy"}
        self.write("my axpy.lua", (FIXTURES / "axpy.lua").read_text())
        self.assertIn("default", self.kwhet("my axpy.lua", **application).stdout)
        self.assertEqual(self.tune("--shapes-from", "shapes", "--trials", 1)["shape"], "n=16384")
        self.assertRegex(self.kwhet("my axpy.lua", **application).stderr, "tuned .* from binary")
        plan = self.json("report", "axpy", "--shape", "n=20k")["plan"]
        self.assertEqual((plan["origin"], plan["built_from"]), ("nearest", "binary"))
        self.assertIn("n=16384", plan["why"])
        self.assertIn(plan["why"], self.kwhet("report", "axpy", "--shape", "n=20k").stdout)
        self.assertEqual((self.folder / "shapes").read_text(), f"{self.folder}/my axpy.lua\tn=16384\n")

    def test_a_list_of_shapes_is_checked_before_any_tuning(self):
        self.write("list", "\ufeff# mine\r\n\r\nfir n=1k, taps=3\r\nfir n=1k,tap=3\r\n")
        self.refused(2, "list:4: unknown shape key", "tune", "--shapes-from", "list")
        self.refused(2, "no shape to tune for the kernels given", "tune", "argmin", "--shapes-from", "list")
        self.refused(1, "cannot read absent", "tune", "--shapes-from", "absent")
        self.assertFalse(self.db.exists())

    def test_winners_are_tried_at_their_neighbours(self):
        shapes = ("--shape", "n=64", "--shape", "n=4096", "--trials", 1)
        self.tune(self.write("s.lua", TWO_STYLES), *shapes)
        tried = self.sql("SELECT shape, json_extract(config, '$.style') FROM trials WHERE ms > 0 ORDER BY 1, 2")
        self.assertEqual(tried, [("n=4096", 1), ("n=4096", 2), ("n=64", 1), ("n=64", 2)])

    def test_a_neighbours_winner_that_is_faster_takes_over(self):
        template = edited(TWO_STYLES, ("// the first way", "for (volatile int j = 0; j < 50000; j++) {}"))
        first = self.tune(self.write("s.lua", template), "--shape", "n=64", "--shape", "n=4096", "--trials", 1)
        self.assertEqual(first["config"]["style"], 2)
        self.assertEqual(self.sql("SELECT DISTINCT json_extract(config, '$.style') FROM winners"), [(2,)])


unittest.main()
