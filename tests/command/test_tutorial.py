"""The tutorial's commands run, and give what it says they do."""

import unittest

from pages import PageTest, blocks

PAGE = "docs/tutorial.md"


class Tutorial(PageTest):
    def test_a_plain_kernel_ends_up_tuned_in_a_program(self):
        printed = self.follow(PAGE)
        arguments, finding = (code for language, code in blocks(PAGE) if language == "text")
        for part in (
            *arguments.splitlines(),
            "`y` kept in a register",
            "0 findings",
            "1.75\n13.0\n",
            "At 0.5 it is 2.000, by the tuned variant",
        ):
            self.assertIn(part, printed)
        self.write("horner.cl", (self.folder / "horner.cl").read_text().replace("k < terms", "k <= terms"))
        self.assertIn(finding, self.kwhet("check", "horner.lua", "--variants", 1, status=1).stdout)


unittest.main()
