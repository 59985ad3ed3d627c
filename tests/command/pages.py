"""Follows a page of the manual as a reader would."""

import os
import re
import sys

from harness import BUILD, FIXTURES, CommandTest

ROOT = FIXTURES.parents[1]


def blocks(page):
    """The language and the text of each block of code."""
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def file_name(code):
    """A block that is a whole file names it in a comment on its first line."""
    named = re.match(r"(?://|--) (\w+\.\w+):", code)
    return named and named[1]


class PageTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.env |= {"PATH": f"{BUILD}:{os.environ['PATH']}", "CPATH": str(ROOT / "runtime/include")}
        self.env |= {"LIBRARY_PATH": str(BUILD), "LD_LIBRARY_PATH": str(BUILD)}

    def shell(self, code):
        print(code, file=sys.stderr)
        return self.kwhet("-euc", code, program="bash").stdout

    def follow(self, page, **runners):
        """Saves its files and runs its commands. A runner takes a fragment in the language that it is named for."""
        printed, ran = "", 0
        for language, code in blocks(page):
            if file_name(code):
                self.write(file_name(code), code)
            elif language != "text":
                printed += {"sh": self.shell, **runners}[language](code)
                ran += 1
        self.assertTrue(ran, f"{page} has nothing to run")
        return printed
