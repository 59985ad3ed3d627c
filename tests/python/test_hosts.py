"""PyOpenCL programs with rarer habits, under the layer. tests/command/test_python.py runs this.

With a habit's name as its argument, it is the program, and fails if an answer is wrong.
"""

import contextlib
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import pyopencl as cl
from numpy.testing import assert_array_equal

N = 4096
SOURCE = """kernel void twice(global const int *x, global int *y) {
  const int i = get_global_id(0);
  for (int k = 0; k < 2; k++) y[i] += x[i];
}"""
X = np.arange(N, dtype=np.int32)
FLAGS = cl.mem_flags


def twice_on(device, context=None, build=lambda program: program.build()):
    context = context or cl.Context([device])
    queue, y = cl.CommandQueue(context, device), X.copy()
    buffers = [cl.Buffer(context, FLAGS.COPY_HOST_PTR, hostbuf=X) for _ in range(2)]
    build(cl.Program(context, SOURCE)).twice(queue, (N,), None, *buffers)
    cl.enqueue_copy(queue, y, buffers[1])
    assert_array_equal(y, 3 * X)


def in_several_contexts(devices):
    both = cl.Context(devices)
    for device in devices:
        twice_on(device)
        twice_on(device, both)


def in_one_host_array(devices):
    queue, y = cl.CommandQueue(cl.Context(devices[:1])), X.copy()
    buffers = [cl.Buffer(queue.context, FLAGS.USE_HOST_PTR, hostbuf=y) for _ in range(2)]
    cl.Program(queue.context, SOURCE).build().twice(queue, (N,), None, *buffers).wait()
    assert_array_equal(y, 4 * X)


def with_svm(devices):
    queue = cl.CommandQueue(cl.Context(devices[:1]))
    x, y = (cl.fsvm_empty_like(queue.context, X) for _ in range(2))
    x[:] = y[:] = X
    cl.Program(queue.context, SOURCE).build().twice(queue, (N,), None, cl.SVM(x), cl.SVM(y)).wait()
    assert_array_equal(y, 3 * X)


HABITS = {
    "plain": lambda devices: twice_on(devices[0]),
    "linked": lambda devices: twice_on(devices[0], build=lambda own: cl.link_program(own.context, [own.compile()])),
    "contexts": in_several_contexts,
    "host": in_one_host_array,
    "svm": with_svm,
}


class Hosts(unittest.TestCase):
    def setUp(self):
        self.db = Path(self.enterContext(tempfile.TemporaryDirectory())) / "test.db"

    def kwhet(self, habit, *words, status=0, devices="pthread"):
        settings = {"KWHET_DB": str(self.db), "KWHET_LOG": "1", "PYOPENCL_NO_CACHE": "1", "POCL_DEVICES": devices}
        command = [Path(sys.executable).with_name("kwhet"), *words, "--", sys.executable, __file__, habit]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_a_winner_serves_every_context_but_no_other_device_or_memory(self):
        self.kwhet("plain", "tune", "--trials", "1")
        with contextlib.closing(sqlite3.connect(self.db, isolation_level=None)) as db:
            db.execute("UPDATE winner SET reference_ms = 2 * ms")
        log = self.kwhet("contexts", "exec", devices="pthread pthread").stderr
        self.assertIn("the winner, ", log)
        self.assertNotIn("its own kernel", log)
        log = self.kwhet("contexts", "exec", devices="pthread basic").stderr
        self.assertRegex(log, "(?s)the winner, .*no winner for|no winner for.*the winner, ")
        for habit, reason in ("host", "overlap"), ("svm", "shared virtual memory"), ("linked", "one source"):
            log = self.kwhet(habit, "exec").stderr
            self.assertRegex(log, "its own kernel, since .*" + reason)
            self.assertNotIn("the winner, ", log)

    def test_what_cannot_be_tuned_is_listed_with_the_reason(self):
        for habit, reason in ("host", "overlap"), ("svm", "SVM"), ("linked", "linked"):
            (launch,) = json.loads(self.kwhet(habit, "tune", "--json", status=1).stdout)["kinds"]
            self.assertIn(reason, launch["reason"])


if sys.argv[1:] and sys.argv[1] in HABITS:
    HABITS[sys.argv[1]](cl.get_platforms()[0].get_devices())
else:
    unittest.main()
