from dataclasses import dataclass

import numpy as np
from peers import cuda_torch, on_cupy, on_torch, optional

from .base import Problem


@dataclass
class Gather(Problem):
    n: int
    entries: int

    def shape(self):
        return f"n={self.n},entries={self.entries}"

    def work(self):
        return 8 * self.n, 0

    def arrays(self, random):
        index = random.integers(0, self.entries, self.n, np.int32)
        return [random.random(self.entries, np.float32), index, np.zeros(self.n, np.float32)]

    def check(self, arrays, buffers):
        np.testing.assert_array_equal(buffers[2].read(), arrays[0][arrays[1]])

    def gpu_peers(self, table, index, _out):
        peers = {}
        if torch := cuda_torch():
            tt, ti = (torch.from_numpy(a).cuda() for a in (table, index))
            peers["PyTorch"] = on_torch(lambda: tt.index_select(0, ti))
        if cupy := optional("cupy"):
            ct, ci = cupy.asarray(table), cupy.asarray(index)
            peers["CuPy"] = on_cupy(lambda: ct.take(ci))
        return peers
