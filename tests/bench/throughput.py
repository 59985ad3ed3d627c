"""Verified variants per minute, beside Kernel Tuner where that is installed. All caches start cold."""

import importlib.util
import json
import os
import statistics
import subprocess
import sys
import time

from rig import HERE, print_table

REPEATS = 3


def with_kwhet(rig, database, kernel, shape, *options):
    start = time.perf_counter()
    result = rig.tune(kernel, shape, *options, database=database)
    assert result["failed"] == 0, result["failures"]
    return {**result, "seconds": time.perf_counter() - start}


def with_kernel_tuner(rig, caches):
    caches.mkdir()
    env = {**os.environ, **dict.fromkeys(("POCL_CACHE_DIR", "CUDA_CACHE_PATH", "XDG_CACHE_HOME"), str(caches))}
    line = [sys.executable, HERE / "tunable/kernel_tuner_fir.py", rig.device["name"]]
    done = subprocess.run(line, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def row(name, runs):
    seconds, rate, ms = (
        statistics.median(values)
        for values in zip(*((run["seconds"], 60 * run["trials"] / run["seconds"], run["ms"]) for run in runs))
    )
    return [name, runs[0]["trials"], f"{seconds:.1f}", f"{rate:.0f}", f"{ms:.3g}"]


def run(rig, options):
    has_peer = all(importlib.util.find_spec(name) for name in ("kernel_tuner", "pyopencl"))
    ours, theirs = [], []
    for i in range(REPEATS):
        database = options.folder / f"throughput{i}.db"
        ours.append(with_kwhet(rig, database, HERE / "tunable/fir.lua", "n=1.2M", "--strategy", "exhaustive"))
        if has_peer:
            theirs.append(with_kernel_tuner(rig, options.folder / f"caches{i}"))
    rows = [["tuner", "variants", "seconds", "variants a minute", "best ms"], row("kwhet", ours)]
    if has_peer:
        rows.append(row(f"Kernel Tuner {theirs[0]['version']}", theirs))
    if rig.device["is_gpu"]:
        builtin = with_kwhet(
            rig, options.folder / "builtin.db", "fir", "n=1.2M,taps=58", "--trials", 300, "--strategy", "random"
        )
        rows.append(row("kwhet, the built-in fir", [builtin]))
    print_table(rows)
    if has_peer:
        print(f"\nkwhet does {float(rows[1][3]) / float(rows[2][3]):.2f} times as many variants a minute.")
