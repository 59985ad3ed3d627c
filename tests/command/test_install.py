"""Every way in which an outside program gets kwhet."""

import re
import shlex
import shutil
import unittest

from harness import BUILD, FIXTURES
from programs import ProgramTest

STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror"]

FRACTION = """return {
  name = "fraction",
  shape = { dim("n") },
  params = { param("scale", { 0.25 }) },
  args = function(s) return { output("y", "f32", { s.n }) } end,
  source = "kernel void k(global float *y) { y[0] = ${p.scale} * ${s.n / 1000 + 0.5}; }",
  launch = function() return { { kernel = "k", args = { "y" }, items = { 1 } } } end,
}"""


class Install(ProgramTest):
    def install(self):
        """Installs, then moves the prefix. Gives the folder of the libraries."""
        self.kwhet("--install", BUILD, "--prefix", self.folder / "first", program="cmake")
        self.prefix = (self.folder / "first").rename(self.folder / "moved")
        (library,) = self.prefix.glob("lib*/**/libkwhet.so")
        return library.parent

    def check_axpy(self, program):
        done = self.kwhet(FIXTURES / "axpy.lua", program=self.folder / program)
        self.assertEqual((done.stdout.split()[0], done.stderr), ("default", ""))

    def build_project(self, option):
        self.kwhet("-S", FIXTURES / "outside", "-B", "out", option, program="cmake")
        self.kwhet("--build", "out", "--parallel", 2, program="cmake")
        self.check_axpy("out/shared")
        self.check_axpy("out/static")

    def test_find_package(self):
        libraries = self.install()
        self.build_project(f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.check_layer(self.prefix / "bin/kwhet")
        for file in [*libraries.glob("cmake/*/*"), *libraries.glob("pkgconfig/*")]:
            self.assertNotIn(str(FIXTURES.parents[1]), file.read_text())

    def test_fetch_content(self):
        self.build_project(f"-DFROM={self.repository()}")

    def test_pkg_config_and_a_host_with_its_own_lua_and_locale(self):
        libraries = self.install()
        self.env |= {"PKG_CONFIG_PATH": str(libraries / "pkgconfig"), "LOCPATH": str(BUILD / "tests/locales")}
        for linking in ([], ["--static"]):
            flags = shlex.split(self.kwhet("--cflags", "--libs", *linking, "kwhet", program="pkg-config").stdout)
            flags = ["-l:libkwhet.a" if linking and flag == "-lkwhet" else flag for flag in flags]
            flags += [] if linking else [f"-Wl,-rpath,{libraries}"]
            self.kwhet(*STRICT, "-rdynamic", FIXTURES / "outside/host.cpp", *flags, "-o", "host", program="c++")
            done = self.kwhet(self.write("f.lua", FRACTION), program=self.folder / "host")
            self.assertEqual(done.stdout, '0,50 {"scale":0.25}\n')

    def test_the_libraries_export_only_the_header(self):
        libraries = self.install()
        declared = set(re.findall(r"\b(kwhet_\w+)\(", (self.prefix / "include/kwhet.h").read_text()))
        for table, name in (("-D", "libkwhet.so"), ("-g", "libkwhet.a")):
            symbols = self.kwhet(table, "--defined-only", libraries / name, program="nm").stdout
            self.assertEqual(set(re.findall(r" [A-Za-z] (\w+)", symbols)), declared)
        dynamic = self.kwhet("-d", libraries / "libkwhet.so", program="readelf").stdout
        self.assertIn("soname: [libkwhet.so.0]", dynamic)
        self.assertLessEqual(
            set(re.findall(r"NEEDED.*\[lib([\w+]+)", dynamic)), {"OpenCL", "sqlite3", "m", "c", "pthread"}
        )

    def test_the_deb_has_a_command_a_manual_and_completion(self):
        self.kwhet("--config", BUILD / "CPackConfig.cmake", "-B", "packed", program="cpack")
        (package,) = self.folder.glob("packed/kwhet_*.deb")
        self.assertIn("libsqlite3", self.kwhet("--field", package, "Depends", program="dpkg-deb").stdout)
        self.kwhet("--extract", package, "root", program="dpkg-deb")
        usr = self.folder / "root/usr"
        tuned = self.tune("argmin", "--shape", "rows=1,cols=1", "--trials", 1, program=usr / "bin/kwhet")
        self.assertIsNotNone(tuned["config"])
        self.check_layer(usr / "bin/kwhet")
        self.assertIn(r"\-\-shapes\-from", (usr / "share/man/man1/kwhet.1").read_text())
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _kwhet "$1"; echo "${COMPREPLY[*]}"'
        for typed, offered in {
            "d": "devices db",
            "db i": "import",
            "tune ge": "gemm gemv",
            "db prune --d": "--dry-run --db --device",
            "tune fir --strategy ex": "exhaustive",
            "tune --db f": "",
        }.items():
            words = ("-c", script, usr / "share/bash-completion/completions/kwhet", usr / "bin/kwhet", *typed.split())
            self.assertEqual(self.kwhet(*words, program="bash").stdout.strip(), offered)

    def test_an_emitted_header_needs_only_opencl(self):
        shapes = ("--shape", "n=0", "--shape", "n=64", "--shape", "n=1Ki")
        self.write("passes.h", self.kwhet("emit", FIXTURES / "passes.lua", "--header", *shapes).stdout)
        least = ("emit", "argmin", "--header", "--name", "least", "--shape", "rows=1,cols=4")
        self.write("argmin.h", self.kwhet(*least).stdout)
        shutil.copy(FIXTURES / "outside/with_header.c.in", self.folder / "main.c")
        for compiler, *flags in (["c++", "-xc++"], ["cc", "-std=c99"]):
            self.kwhet(*flags, *STRICT, "main.c", "-lOpenCL", "-o", "main", program=compiler)
        self.kwhet(program=self.folder / "main")
        self.kwhet('-DPASSES_DEVICE="Another"', "main.c", "-lOpenCL", "-o", "main", program="cc")
        self.assertIn("passes_create", self.kwhet(program=self.folder / "main", status=1).stdout)
        self.refused(2, "may differ only in their sizes", *least, "--shape", "rows=1,cols=4,op=max")

    def test_an_emitted_header_takes_blocks_and_every_type(self):
        for name, kernel, shape in [
            ("transpose", "transpose", "rows=4,cols=4,type=i32,lda=12,ldout=12"),
            ("passes", FIXTURES / "passes.lua", "n=64"),
            ("turn", FIXTURES / "types/turn.lua", "n=1"),
            ("bodies", FIXTURES / "types/bodies.lua", "n=1"),
            ("blur", FIXTURES / "types/blur.lua", "rows=1,cols=2"),
        ]:
            self.write(f"{name}.h", self.kwhet("emit", kernel, "--header", "--shape", shape).stdout)
        shutil.copy(FIXTURES / "outside/with_blocks.c.in", self.folder / "main.c")
        for compiler, *flags in (["c++", "-xc++"], ["cc", "-std=c99"]):
            self.kwhet(*flags, *STRICT, "main.c", "-lOpenCL", "-o", "main", program=compiler)
        self.kwhet(program=self.folder / "main")


unittest.main()
