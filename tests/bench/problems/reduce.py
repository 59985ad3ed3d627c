from dataclasses import dataclass

import numpy as np
from peers import cuda_torch, on_cupy, on_torch, optional, timed

from .base import Problem


@dataclass
class Reduce(Problem):
    cols: int
    rows: int = 1
    bandwidth = "read"

    def shape(self):
        return f"rows={self.rows}," * (self.rows > 1) + f"cols={self.cols}"

    def work(self):
        return 4 * self.rows * self.cols, 0

    def arrays(self, random):
        return [random.random((self.rows, self.cols), np.float32), np.zeros(self.rows, np.float32)]

    def check(self, arrays, buffers):
        np.testing.assert_allclose(buffers[1].read(), arrays[0].sum(1, float), rtol=1e-6)

    def summing(self, a):
        return (lambda: a.sum(1)) if self.rows > 1 else a.sum

    def cpu_peers(self, a, _out):
        return {"NumPy": timed(self.summing(a))}

    def gpu_peers(self, a, _out):
        peers = {}
        if torch := cuda_torch():
            peers["PyTorch"] = on_torch(self.summing(torch.from_numpy(a).cuda()))
        if cupy := optional("cupy"):
            peers["CuPy"] = on_cupy(self.summing(cupy.asarray(a)))
        return peers
