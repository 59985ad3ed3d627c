"""What is measured again, and what is not."""

import signal
import unittest

from harness import SIMPLE, CommandTest, edited, many_variants


class Resume(CommandTest):
    def measured(self, template, *options):
        return self.tune(self.write("s.lua", template), *options)["measured"]

    def test_only_what_changed_is_measured(self):
        self.assertEqual(self.measured(SIMPLE, "--trials", 3), 3)
        self.assertEqual(self.measured(SIMPLE), 1)
        template = edited(SIMPLE, ("the first way", "a new comment"), ("{ 1, 2 }", "{ 1, 2, 3 }"))
        self.assertEqual(self.measured(template), 0, "style 3 generates the same as style 2")
        template = edited(template, ("{ 4, 8 }", "{ 2, 4, 8 }"))
        self.assertEqual(self.measured(template), 2)
        template = edited(template, ("1 + x[i]", "5 + x[i]"))
        self.assertEqual(self.measured(template), 3)
        self.assertEqual(self.sql("SELECT json_extract(config, '$.style') FROM winners"), [(1,)])
        template = edited(template, ("+ 1.0f", "+ 5.0f"))
        self.assertEqual(self.measured(template), 6, "a new reference reopens every verdict")
        self.assertEqual(self.sql("SELECT json_extract(config, '$.style') > 1 FROM winners"), [(1,)])
        self.assertEqual(self.measured(template, "--fresh"), 6)

    def test_a_timeout_is_tried_again_when_its_limit_rises(self):
        endless = "while (((volatile global float *)x)[0] != 7) {}"
        template = edited(SIMPLE, ("{ 4, 8 }", "{ 4 }"), ("if (i < n) y[i] = 1 + x[i];", endless))
        self.assertEqual(self.measured(template, "--timeout", "1s"), 2)
        self.assertEqual(self.measured(template, "--timeout", "1s"), 0)
        self.assertEqual(self.measured(template, "--timeout", "1.5s"), 1)
        self.assertEqual(self.sql("SELECT status FROM trials ORDER BY status"), [("ok",), ("timeout",)])

    def test_an_edit_reopens_a_failure_at_another_size(self):
        template = edited(SIMPLE, ("{ 1, 2 }", "{ 1 }"), ("{ 4, 8 }", "{ 4 }"))
        short = edited(template, ("round_up(s.n, p.group)", "s.n // p.group * p.group"))
        self.assertIn("at n=4097", self.kwhet("tune", self.write("s.lua", short), "--jobs", 1, status=1).stdout)
        self.assertEqual(self.measured(template), 1)

    def test_a_low_limit_does_not_cost_a_verified_winner(self):
        self.measured(SIMPLE, "--trials", 1)
        done = self.kwhet("tune", "s.lua", "--trials", 1, "--build-timeout", "1ms", status=1)
        self.assertIn("still compiling after 0.001 s", done.stdout)
        self.assertEqual(self.json("emit", "simple")["origin"], "tuned")

    def test_winners_elsewhere_are_tried_first(self):
        self.write("s.lua", many_variants(500))
        self.tune("s.lua", "--trials", 6, "--strategy", "random")
        self.tune("s.lua", "--trials", 2, "--shape", "n=5000")
        tried = self.sql("SELECT config FROM trials WHERE shape = 'n=5000'")
        self.assertIn(self.sql("SELECT config FROM winners WHERE shape = 'n=4096'")[0], tried)

    def test_ctrl_c_keeps_the_results_and_stores_a_winner(self):
        process = self.start("tune", self.write("s.lua", many_variants(20000)), "--time", "1h", "--device", "cpu")
        self.wait_until(lambda: self.trial_count() >= 3)
        process.send_signal(signal.SIGINT)
        done = self.finish(process, status=1)
        self.assertIn("the same command resumes", done.stderr)
        self.assertIn("winner    style=1", done.stdout)
        self.assertEqual(self.sql("SELECT status FROM winners JOIN trials USING (variant)"), [("ok",)])

    def test_a_time_budget_ends_a_search_that_would_go_on(self):
        result = self.tune(self.write("s.lua", many_variants(20000)), "--time", "6s", "--strategy", "exhaustive")
        self.assertLess(result["trials"], 20000)
        self.assertIsNotNone(result["config"])


unittest.main()
