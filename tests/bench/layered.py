"""Runs a program as it is, under `kwhet tune` and under `kwhet exec`, in a folder of its own."""

import json
import os
import subprocess
import time

import numpy as np


class Layered:
    def __init__(self, rig, folder, words):
        folder.mkdir(exist_ok=True)
        self.kwhet, self.folder, self.words = rig.build / "kwhet", folder, list(map(str, words))
        self.env = {**os.environ, "KWHET_DB": str(folder / "winners.db"), "OPENCV_OPENCL_CACHE_DIR": str(folder / "cv")}

    def run(self, *before):
        """Its output, and the seconds that it took."""
        line, start = [*before, *self.words], time.perf_counter()
        done = subprocess.run(line, cwd=self.folder, env=self.env, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(f"{' '.join(map(str, line))}\n{done.stderr}")
        return done.stdout, time.perf_counter() - start

    def tune(self, *options):
        return json.loads(self.run(self.kwhet, "tune", "--json", *options, "--")[0])

    def served(self):
        return self.run(self.kwhet, "exec", "--")


def difference(got, want):
    """The largest, in words: for floats as a share of the largest number."""
    if np.array_equal(got, want, equal_nan=want.dtype.kind == "f"):
        return "same"
    largest = np.nanmax(np.abs(got.astype(float) - want))
    return f"{largest / np.nanmax(np.abs(want)):.0e}" if want.dtype.kind == "f" else f"{largest:.0f}"
