"""Each fault costs one variant, gets the right status and a useful detail, and never wins."""

import unittest

from faults import EXPECTED
from harness import FIXTURES, CommandTest


class Faults(CommandTest):
    workers = 2

    def test_every_fault_among_good_variants(self):
        result = self.tune(FIXTURES / "faults.lua", "--strategy", "exhaustive", "--build-timeout", "8s")
        self.assertTrue(result["config"]["kind"].startswith("good"), result["config"])
        trials = self.sql("SELECT json_extract(config, '$.kind'), status, detail FROM trials")
        self.assertEqual(len(trials), len(EXPECTED) + 3)
        for kind, status, detail in trials:
            with self.subTest(kind):
                if kind.startswith("good"):
                    self.assertIn(status, ("ok", "slow"), detail)
                else:
                    self.assertEqual(status, EXPECTED[kind][0], detail)
                    self.assertRegex(detail, EXPECTED[kind][1])


unittest.main()
