from dataclasses import dataclass

import numpy as np
from peers import cuda_torch, on_cupy, on_torch, optional, timed

from .base import Problem


@dataclass
class Argmin(Problem):
    rows: int
    cols: int
    bandwidth = "read"

    def shape(self):
        return f"rows={self.rows},cols={self.cols}"

    def work(self):
        return 8 * self.rows * (self.cols + 2), 0

    def arrays(self, random):
        return [random.random((self.rows, self.cols)), np.full(self.rows, -1, np.int64), np.zeros(self.rows)]

    def check(self, arrays, buffers):
        np.testing.assert_array_equal(buffers[1].read(), arrays[0].argmin(axis=1))
        np.testing.assert_array_equal(buffers[2].read(), arrays[0].min(axis=1))

    def cpu_peers(self, a, *_):
        return {"NumPy": timed(lambda: a.argmin(axis=1))}

    def gpu_peers(self, a, *_):
        peers = {}
        if torch := cuda_torch():
            ta = torch.from_numpy(a).cuda()
            peers["PyTorch min"] = on_torch(lambda: ta.min(dim=1))
            peers["PyTorch argmin"] = on_torch(lambda: ta.argmin(dim=1))
        if cupy := optional("cupy"):
            ca = cupy.asarray(a)
            peers["CuPy"] = on_cupy(lambda: ca.argmin(axis=1))
        return peers
