from dataclasses import dataclass

import numpy as np
from peers import cuda_torch, on_cupy, on_torch, optional, timed

from .base import Problem


@dataclass
class Gather(Problem):
    n: int
    entries: int
    width: int = 1

    def shape(self):
        return f"n={self.n},entries={self.entries}" + f",width={self.width}" * (self.width > 1)

    def work(self):
        return 4 * (self.n * (1 + self.width) + min(self.n, self.entries) * self.width), 0

    def arrays(self, random):
        index = random.integers(0, self.entries, self.n, np.int32)
        rest = (self.width,) * (self.width > 1)
        return [random.random((self.entries, *rest), np.float32), index, np.zeros((self.n, *rest), np.float32)]

    def check(self, arrays, buffers):
        np.testing.assert_array_equal(buffers[2].read(), arrays[0][arrays[1]])

    def cpu_peers(self, table, index, out):
        return {"NumPy": timed(lambda: table.take(index, 0, out, "clip"))}

    def gpu_peers(self, table, index, _out):
        peers = {}
        if torch := cuda_torch():
            tt, ti = (torch.from_numpy(a).cuda() for a in (table, index))
            peers["PyTorch"] = on_torch(lambda: tt.index_select(0, ti))
        if cupy := optional("cupy"):
            ct, ci = cupy.asarray(table), cupy.asarray(index)
            peers["CuPy"] = on_cupy(lambda: ct.take(ci, 0))
        return peers
