from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rig import Plan

from .base import Problem


@dataclass
class Clip(Problem):
    """Normal data of which one value in a hundred is ten times as far out, clipped at three deviations."""

    n: int
    passes: int = 0
    bandwidth = "read"

    def shape(self):
        return f"n={self.n}"

    def work(self):
        return 4 * self.n * self.passes, 0

    def arrays(self, random):
        x = random.standard_normal(self.n, np.float32)
        x[::100] *= 10
        return [x, np.float32(3), np.zeros(2, np.float32), np.zeros(2, np.int64)]

    def check(self, arrays, buffers):
        kept, counts = arrays[0].astype(float), []
        while True:
            counts.append(len(kept))
            mean, deviation = kept.mean(), kept.std()
            if len(counts) == 16 or counts[-2:-1] == [len(kept)]:
                break
            kept = kept[abs(kept - mean) <= 3 * deviation]
        self.passes = len(counts)
        print(f"clip takes {self.passes} of its 16 passes.")
        np.testing.assert_array_equal(buffers[3].read(), [counts[-1], self.passes])
        np.testing.assert_allclose(buffers[2].read(), [mean, deviation], rtol=1e-6)

    def rivals(self, rig, buffers, options):
        here, folder = Path(__file__).resolve().parent, options.folder
        (folder / "clip.lua").write_text((here.parents[2] / "templates/clip/clip.lua").read_text())
        (folder / "unfused.lua").write_text((here / "unfused.lua").read_text())
        rig.tune(folder / "unfused.lua", self.shape(), "--time", options.time)
        return {"unfused": Plan(rig, folder / "unfused.lua", self.shape(), buffers)}
