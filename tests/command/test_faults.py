"""Each fault costs one variant, gets the right status and a useful detail, and never wins."""

import unittest

from harness import FIXTURES, CommandTest

EXPECTED = {
    "compile_error": ("build_error", r"faults\.cl:17:.*undeclared"),
    "lua_error": ("build_error", r"faults\.cl:\d+: unknown parameter 'missing'"),
    "compiler_crash": ("crash", "the compiler crashed: signal"),
    "compiler_hang": ("timeout", "still compiling .* --build-timeout"),
    "crash": ("crash", "^crashed.*: signal 11"),
    "endless": ("timeout", "still running .* probably endless"),
    "sluggish": ("slow", "cut off after"),
    "bad_launch": ("launch_error", "group of 'twice' is too large"),
    "one_wrong": ("wrong", r"y\[349525\] is .*1 of 1048576 elements"),
    "nan": ("wrong", r"y\[524288\] is -?nan"),
    "unwritten": ("wrong", r"y\[1048575\] was left unwritten"),
    "write_after": ("wrong", "past the end of 'y'"),
    "copies_past_end": ("wrong", "past the end of 'y'"),
    "write_before": ("wrong", "before the start of 'y'"),
    "scratch_overrun": ("wrong", "past the end of 'held'"),
    "changes_input": ("wrong", "changed the input 'x'"),
    "stale_scratch": ("wrong", "unwritten memory"),
    "stale_output": ("wrong", "left by an earlier call"),
    "skips_when_done": ("wrong", "left by an earlier call"),
    "only_this_size": ("wrong", "^at n=1048577: "),
    "only_large_sizes": ("wrong", "^at n=[17]: "),
    "only_plain_data": ("wrong", "should be inf"),
}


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
