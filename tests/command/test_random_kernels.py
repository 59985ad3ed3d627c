"""Every pass, alone and combined, keeps the answers of seeded random kernels."""

import sys
import unittest
from pathlib import Path

from harness import CommandTest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "rewriter"))
import random_variants

LEAST_SHARE = 0.05


class RandomKernels(CommandTest):
    def agree(self, seeds, wrapper=()):
        outcome = random_variants.compare(seeds, self.folder, wrapper)
        self.assertEqual(outcome.failures, [], "repeat one with: python3 tests/rewriter/random_variants.py SEED 1")
        self.assertGreater(len(outcome.milliseconds), len(seeds))
        return outcome

    def test_under_oclgrind_they_agree_and_have_no_races_and_stay_in_bounds(self):
        seeds = range(200)
        applied = self.agree(seeds, random_variants.OCLGRIND).applied
        for name in random_variants.PASSES:
            self.assertGreaterEqual(len(applied[name]), LEAST_SHARE * len(seeds), name)

    def test_on_the_device_they_agree(self):
        self.agree(range(200, 224))


unittest.main()
