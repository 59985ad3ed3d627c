"""Tunes fir.cl with Kernel Tuner, as it comes, on the device named by the argument. Prints JSON."""

import json
import sys
import time
from pathlib import Path

import kernel_tuner
import numpy as np
import pyopencl

N, TAPS = 1_200_000, 58

random = np.random.default_rng(0)
x, h = (2 * random.random(size, np.float32) - 1 for size in (N, TAPS))
answer = np.convolve(x, h)[:N]
platform, device = next(
    (i, j)
    for i, p in enumerate(pyopencl.get_platforms())
    for j, d in enumerate(p.get_devices())
    if d.name == sys.argv[1]
)
start = time.perf_counter()
results, _ = kernel_tuner.tune_kernel(
    "fir",
    f"#define TAPS {TAPS}\n" + (Path(__file__).parent / "fir.cl").read_text(),
    N,
    [x, h, np.zeros(N, np.float32), np.int32(N)],
    {"TILE": [1, 2, 4, 8], "VECTOR": [1, 4, 8, 16], "block_size_x": [1, 16, 64, 256]},
    grid_div_x=["block_size_x", "TILE", "VECTOR"],
    answer=[None, None, answer, None],
    atol=1e-4,
    lang="OpenCL",
    platform=platform,
    device=device,
    quiet=True,
)
seconds = time.perf_counter() - start
best = min(float(result["time"]) for result in results)
print(json.dumps({"version": kernel_tuner.__version__, "trials": len(results), "seconds": seconds, "ms": best}))
