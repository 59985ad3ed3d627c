"""Runs the kwhet command as a user would, in a folder of its own."""

import contextlib
import json
import os
import shlex
import shutil
import sqlite3
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
BUILD = Path(os.environ.get("KWHET_BUILD", FIXTURES.parents[1] / "build"))

# y = x + 1. The parameter `group` needs no build of its own, so many variants cost little.
SIMPLE = """return {
  name = "simple",
  shape = { dim("n") },
  typical = { "n=4096" },
  args = function(s) return { input("x", "f32", { s.n }), output("y", "f32", { s.n }) } end,
  params = { param("style", { 1, 2 }), param("group", { 4, 8 }) },
  source = [[
kernel void add(global const float *x, global float *y, ulong n) {
  const size_t i = get_global_id(0);
$ if p.style == 1 then
  if (i < n) y[i] = x[i] + 1; // the first way
$ else
  if (i < n) y[i] = 1 + x[i];
$ end
}
]],
  launch = function(p, s)
    local items = round_up(s.n, p.group)
    return { { kernel = "add", args = { "x", "y", u64(s.n) }, items = { items }, group = { p.group } } }
  end,
  reference = {
    source = "kernel void add(global float *x, global float *y) { y[get_global_id(0)] = x[get_global_id(0)] + 1.0f; }",
    launch = function(_, s) return { { kernel = "add", args = { "x", "y" }, items = { s.n } } } end,
  },
}
"""


def edited(template, *changes):
    for old, new in changes:
        assert old in template, old
        template = template.replace(old, new)
    return template


def one_kernel(body, y='output("y", "f32", { s.n })', ctype="float", fill="nil", values="0, 1", more=""):
    """A template `k` from x to y, with `body` for element i. Its parameter is the macro V."""
    return f"""local SOURCE = [[
kernel void k(global const float *x, global {ctype} *y, int n) {{
  const int i = get_global_id(0);
  if (i >= n) return;
  {body}
}}
]]
local function launch(_, s)
  return {{ {{ kernel = "k", args = {{ "x", "y", i32(s.n) }}, items = {{ round_up(s.n, 16) }}, group = {{ 16 }} }} }}
end
return {{
  name = "k", shape = {{ dim("n") }}, typical = {{ "n=4096" }}, params = {{ param("V", {{ {values} }}) }},
  args = function(s) return {{ input("x", "f32", {{ s.n }}, {{ fill = {fill} }}), {y} }} end,
  source = SOURCE, defines = true, launch = launch, {more}
}}
"""


def npy(descr, shape, data, fortran=False, version=1):
    header = f"{{'descr': {descr!r}, 'fortran_order': {fortran}, 'shape': {shape}, }}\n".encode()
    return b"\x93NUMPY" + bytes([version, 0]) + struct.pack("<H" if version == 1 else "<I", len(header)) + header + data


def many_variants(count):
    """SIMPLE with `count` variants, which differ only in how many idle items they launch."""
    values = ", ".join(map(str, range(count)))
    return edited(
        SIMPLE,
        ('{ 1, 2 }), param("group", { 4, 8 })', f'{{ 1 }}), param("group", {{ 8 }}), param("idle", {{ {values} }})'),
        ("round_up(s.n, p.group)", "round_up(s.n, p.group) + p.idle * p.group"),
    )


class CommandTest(unittest.TestCase):
    seconds_allowed = 600
    workers = 2  # for tune()

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.db = self.folder / "test.db"
        self.env = {**os.environ, "KWHET_DB": str(self.db), "TMPDIR": str(self.folder)}

    def write(self, name, content):
        (self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def repository(self):
        """The URL of a git repository that holds the sources as they are now."""
        copy = self.folder / "sources"
        shutil.copytree(FIXTURES.parents[1], copy, ignore=shutil.ignore_patterns(".*", "build", "build-*", "tests"))
        for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "All"]):
            self.kwhet("-C", copy, "-c", "user.name=test", "-c", "user.email=", *words, program="git")
        return copy.as_uri()

    def start(self, *words, program=BUILD / "kwhet", **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        process = subprocess.Popen([program, *map(str, words)], cwd=self.folder, env=self.env, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0):
        out, err = process.communicate(timeout=self.seconds_allowed)
        self.assertEqual(process.returncode, status, f"{shlex.join(map(str, process.args))}\n{out}\n{err}")
        return subprocess.CompletedProcess(process.args, status, out, err)

    def kwhet(self, *words, status=0, **options):
        return self.finish(self.start(*words, **options), status)

    def json(self, *words, **options):
        return json.loads(self.kwhet(*words, "--json", **options).stdout)

    def tune(self, *words, **options):
        return self.json("tune", "--device", "cpu", "--jobs", self.workers, *words, **options)["results"][0]

    def refused(self, status, part, *words, **options):
        self.assertIn(part, self.kwhet(*words, status=status, **options).stderr)

    def sql(self, query, db=None):
        with contextlib.closing(sqlite3.connect(self.folder / (db or self.db), timeout=60)) as connection:
            return connection.execute(query).fetchall()

    def trial_count(self):
        if not self.db.exists() or not self.sql("SELECT 1 FROM sqlite_master WHERE name = 'trials'"):
            return 0
        return self.sql("SELECT count(*) FROM trials")[0][0]

    def processes(self):
        """Those that this test started, known by their environment."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if f"KWHET_DB={self.env.get('KWHET_DB', self.db)}\0".encode() in (entry / "environ").read_bytes():
                    found.append(entry)
            except OSError:
                continue
        return found

    def wait_until(self, condition):
        deadline = time.monotonic() + 300
        while not condition():
            self.assertLess(time.monotonic(), deadline, "waited five minutes in vain")
            time.sleep(0.005)
