from dataclasses import dataclass

import numpy as np
from peers import cuda_torch, on_cupy, on_torch, optional, timed

from .base import Problem


@dataclass
class Reduce(Problem):
    n: int
    bandwidth = "read"

    def shape(self):
        return f"cols={self.n}"

    def work(self):
        return 4 * self.n, 0

    def arrays(self, random):
        return [random.random(self.n, np.float32), np.zeros(1, np.float32)]

    def check(self, arrays, buffers):
        np.testing.assert_allclose(buffers[1].read(), arrays[0].sum(dtype=float), rtol=1e-6)

    def cpu_peers(self, a, _out):
        return {"NumPy": timed(a.sum)}

    def gpu_peers(self, a, _out):
        peers = {}
        if torch := cuda_torch():
            peers["PyTorch"] = on_torch(torch.from_numpy(a).cuda().sum)
        if cupy := optional("cupy"):
            peers["CuPy"] = on_cupy(cupy.asarray(a).sum)
        return peers
