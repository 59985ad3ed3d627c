"""The Python package, built from a git URL into a wheel, and installed in a clean virtual environment."""

import shutil
import sys
import unittest

from harness import FIXTURES
from programs import ProgramTest


class Python(ProgramTest):
    def test_the_example_and_the_package_work_without_the_sources(self):
        self.kwhet("-m", "venv", "env", program=sys.executable)
        python = self.folder / "env/bin/python"
        url = f"git+{self.repository()}#subdirectory=runtime/python"
        self.env["SKBUILD_CMAKE_BUILD_TYPE"] = "Debug"
        self.kwhet("-m", "pip", "wheel", "--no-deps", url, program=python)
        shutil.rmtree(self.folder / "sources")
        self.kwhet("-m", "pip", "install", "--no-compile", *self.folder.glob("kwhet-*.whl"), program=python)
        self.env["XDG_CACHE_HOME"] = str(self.folder)
        example = self.kwhet(FIXTURES.parents[1] / "runtime/examples/filter.py", program=python)
        self.assertIn("fir at n=100000,taps=32: tuned", example.stdout)
        self.assertIn("n=100000,taps=32", self.kwhet("report", program=self.folder / "env/bin/kwhet").stdout)
        self.check_layer(self.folder / "env/bin/kwhet")
        for path in sorted(FIXTURES.parent.glob("python/test_*.py")):
            self.kwhet(path, program=python)


unittest.main()
