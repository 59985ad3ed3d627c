"""Runs every command and sample of the manual as it is written, which takes too long for a test of every change."""

import shutil
import sys
import unittest

from harness import BUILD
from pages import ROOT, PageTest, blocks

# What the fragments take for granted. A failure of either kind ends the program with 1.
AROUND_C = """#include <kwhet.h>
#include <stdio.h>
#if __has_include("fir.h")
#include "fir.h"
#endif
int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem x = clCreateBuffer(context, 0, 4800000, NULL, NULL), y = clCreateBuffer(context, 0, 4800000, NULL, NULL);
  cl_mem h = clCreateBuffer(context, 0, 232, NULL, NULL);
  cl_int error = 0;
  { FRAGMENT; return clFinish(queue) || error || *kwhet_error(); }
}"""
AROUND_PLAN = """kwhet *k;
kwhet_plan *plan;
const kwhet_arg args[] = {KWHET_ARG(x), KWHET_ARG(h), KWHET_ARG(y)};
kwhet_open(context, device, NULL, &k);
CODE
kwhet_plan_destroy(plan);
kwhet_close(k);"""
AROUND_PYTHON = """
import kwhet, numpy as np, pyopencl as cl, pyopencl.array
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
x, h = np.ones(1_200_000, np.float32), np.ones(58, np.float32)
x_there, h_there, y_there = (cl.array.to_device(queue, a) for a in (x, h, x))
other_event = cl.enqueue_marker(queue)
FRAGMENT
assert y[-1] == 58 and ("plan" not in dir() or y_there.get()[-1] == 58)
"""


class Samples(PageTest):
    seconds_allowed = 1800  # a bare `kwhet tune` is among them

    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT, self.folder, ignore=shutil.ignore_patterns(".git", "build"), dirs_exist_ok=True)

    def c(self, fragment):
        self.write("fragment.c", AROUND_C.replace("FRAGMENT", fragment))
        return self.shell("cc fragment.c -o fragment -lkwhet -lOpenCL; ./fragment")

    def python(self, fragment):
        self.write("fragment.py", AROUND_PYTHON.replace("FRAGMENT", fragment))
        return self.shell("pip install --quiet numpy pyopencl; python fragment.py")

    def cmake(self, fragment):
        (self.folder / "app").mkdir()
        opening = (
            "cmake_minimum_required(VERSION 3.18)\nproject(app C)\nadd_executable(app ../runtime/examples/filter.c)\n"
        )
        self.write("app/CMakeLists.txt", f"{opening}{fragment}target_link_libraries(app PRIVATE m)\n")
        return self.shell(f"cd app; cmake -B b -Dkwhet_url={self.repository()}; cmake --build b -j2; b/app")

    def test_every_page_with_a_sample_is_here(self):
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
            if any(language != "text" for language, _ in blocks(page)):
                self.assertTrue(hasattr(self, f"test_{page.stem.lower()}"), page)

    def test_readme(self):
        del self.env["TMPDIR"]  # it is this checkout, which some of the tests copy into a temporary folder
        self.follow("README.md", c=lambda fragment: self.c(f"kwhet *k;\nkwhet_plan *plan;\n{fragment}"))

    def test_install(self):
        self.env["HOME"] = str(self.folder)
        self.follow("docs/install.md", cmake=self.cmake)

    def test_command(self):
        (self.folder / "build").symlink_to(BUILD)
        self.follow("docs/command.md")

    def test_library(self):
        self.follow("docs/library.md", c=self.c)

    def test_applications(self):
        (self.folder / "build").symlink_to(BUILD)
        self.follow("docs/applications.md", c=lambda code: self.c(AROUND_PLAN.replace("CODE", code)))

    def test_python(self):
        self.kwhet("-m", "venv", "env", program=sys.executable)
        self.env |= {"PATH": f"{self.folder}/env/bin:{self.env['PATH']}", "KWHET_URL": self.repository()}
        self.follow("docs/python.md", python=self.python)

    def test_database(self):
        self.env = {name: value for name, value in self.env.items() if name not in ("KWHET_DB", "XDG_DATA_HOME")}
        self.env["HOME"] = str(self.folder)
        self.shell("kwhet tune fir --shape n=1.2M,taps=58 --trials 1")
        self.assertRegex(self.follow("docs/database.md"), r"^\d+\|\d")

    def test_tutorial(self):
        self.follow("docs/tutorial.md")

    def test_data(self):
        self.follow("docs/data.md")

    def test_reports(self):
        self.follow("docs/reports.md")

    def test_t1(self):
        self.follow("docs/t1.md")

    def test_templates(self):
        self.follow("docs/templates.md")

    def test_pipelines(self):
        self.follow("docs/pipelines.md")

    def test_fleets(self):
        self.env["POCL_DEVICES"] = "pthread pthread"
        self.shell("kwhet tune fir --trials 1")
        has_cluster = "up" in self.shell("timeout 5 sinfo || true")
        self.follow("docs/fleets.md", sh=lambda code: self.shell(code) if has_cluster or "sbatch" not in code else "")
        if not has_cluster:
            self.skipTest("all ran but the job array, which needs Slurm")


unittest.main()
