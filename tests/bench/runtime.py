"""What the library itself costs, with a million trials in the database: a call, a plan, and a start."""

import contextlib
import ctypes
import re
import sqlite3
import statistics
from ctypes import byref, c_char_p, c_size_t, c_void_p

import numpy as np
import start
from rig import Plan, on_device, print_table

# Small enough that the kernel's own time hides nothing. The size in braces is the one that plans vary.
SHAPES = {
    "fir": "n={65536},taps=58",
    "argmin": "rows={4096},cols=64",
    "clip": "n={65536}",
    "conv2d": "rows={256},cols=256,frows=7,fcols=7",
    "gather": "n={65536},entries=1024",
    "gemm": "m={256},n=256,k=256",
    "gemv": "m={1024},n=256",
    "recurrent": "neurons=128,steps={16}",
    "reduce": "cols={262144}",
    "slope": "n=65536,windows={4096},width=100",
    "transpose": "rows={512},cols=512",
}

# The worst case for a plan: they all belong to the very problems that it asks about.
PADDING = """
WITH RECURSIVE count(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM count WHERE i < 999999)
INSERT OR IGNORE INTO trial (problem, variant, conditions, config, basis, status, ms)
SELECT 1 + i % (SELECT max(id) FROM problem), printf('%016x', i * 8121370493), 'warm,generated',
  json_object('algorithm', 'padding', 'number', i), '', 'ok', 1000 FROM count"""


def resized(shape, change):
    return re.sub(r"{(\d+)}", lambda size: str(int(size[1]) + change), shape)


def raw_kernel(rig, emitted):
    """fir's kernel, built without kwhet, and its sizes."""
    (launch,) = emitted["launches"]
    rig.cl.clCreateProgramWithSource.restype = rig.cl.clCreateKernel.restype = c_void_p
    source = c_char_p(emitted["source"].encode())
    program = c_void_p(rig.cl.clCreateProgramWithSource(rig.context, 1, byref(source), None, None))
    rig.cl.clBuildProgram(program, 1, byref(rig.handle), b"-w", None, None)
    kernel = c_void_p(rig.cl.clCreateKernel(program, launch["kernel"].encode(), None))
    rig.cl.clSetKernelArg(kernel, 3, c_size_t(8), bytes.fromhex(launch["args"][3]["hex"]))
    return kernel, (c_size_t * 2)(*launch["items"], *launch["group"])


def report_enqueue(rig, rounds):
    shape = resized(SHAPES["fir"], 0)
    plan = Plan(rig, "fir", shape, on_device(rig, [np.zeros(size, np.float32) for size in (65536, 58, 65536)]))
    kernel, sizes = raw_kernel(rig, rig.command("emit", "fir", "--shape", shape))
    rig.timing.time_enqueues.restype = ctypes.c_double

    def once(raw):
        seconds = rig.timing.time_enqueues(plan.plan, raw, sizes, rig.context, rig.queue, 3, plan.args, c_size_t(100))
        assert seconds > 0
        return 1e6 * seconds

    pairs = [(once(None), once(kernel)) for _ in range(10 * rounds)]
    ours, raw = (statistics.median(column) for column in zip(*pairs))
    more = statistics.median(a - b for a, b in pairs)
    print(
        f"kwhet_enqueue takes {ours:.2f} us and the raw calls {raw:.2f} us: {more:.2f} us more (target: under 0.5).\n"
    )


def plan_microseconds(rig, kernel):
    """The median over new sizes, of which the few that need another program do not move it."""
    handle = rig.open()
    rig.timing.time_plan.restype = ctypes.c_double
    shapes = [resized(SHAPES[kernel], change).encode() for change in range(200)]
    times = [rig.timing.time_plan(handle, kernel.encode(), shape) for shape in shapes]
    rig.lib.kwhet_close(handle)
    assert min(times) > 0
    return 1e6 * statistics.median(times[1:])


def run(rig, options):
    kernels = [kernel for kernel in SHAPES if kernel == "fir" or re.search(options.only, kernel)]
    for kernel in kernels:
        rig.tune(kernel, resized(SHAPES[kernel], 0), "--trials", 8)
    with contextlib.closing(sqlite3.connect(rig.database)) as connection, connection:
        connection.execute(PADDING)
    report_enqueue(rig, options.rounds)
    rows = [["kernel", "new size, us", "first result, ms", "bare binary", "later by", "from source", "sooner by"]]
    for kernel in kernels:
        ms = start.measure(rig, kernel, resized(SHAPES[kernel], 0), options.folder, options.rounds)
        wholes = [f"{ms[name][0]:.0f}" for name in ("kwhet", "binary", "source")]
        later, sooner = ms["kwhet"][1] - ms["binary"][1], ms["source"][0] / ms["kwhet"][0]
        rows.append(
            [kernel, f"{plan_microseconds(rig, kernel):.0f}", *wholes[:2], f"{later:.1f}", wholes[2], f"{sooner:.1f}x"]
        )
    print_table(rows)
