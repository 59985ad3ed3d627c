from dataclasses import dataclass

import clblast
import numpy as np
from peers import cuda_torch, on_blas, on_torch

from .base import Problem


@dataclass
class Gemv(Problem):
    side: int
    trans: bool = False
    bandwidth = "read"

    def shape(self):
        return f"m={self.side},n={self.side}" + ",trans=yes" * self.trans

    def work(self):
        return 4 * self.side * (self.side + 2), 2 * self.side**2

    def arrays(self, random):
        a, x = (2 * random.random(size, np.float32) - 1 for size in ((self.side, self.side), self.side))
        return [np.float32(1), a, x, np.float32(0), np.full(self.side, np.nan, np.float32)]

    def used(self, a):
        return a.T if self.trans else a

    def check(self, arrays, buffers):
        np.testing.assert_allclose(buffers[4].read(), self.used(arrays[1]).astype(float) @ arrays[2], rtol=0, atol=1e-3)

    def opencl_peers(self, rig, _alpha, a, x, _beta, y):
        return clblast.gemv(rig, a, x, y, self.trans)

    def cpu_peers(self, _alpha, a, x, _beta, y):
        return {"OpenBLAS": on_blas(lambda: np.dot(self.used(a), x, out=y))}

    def gpu_peers(self, _alpha, a, x, _beta, y):
        if not (torch := cuda_torch()):
            return {}
        ta, tx, ty = (torch.from_numpy(v).cuda() for v in (a, x, y))
        return {"cuBLAS": on_torch(lambda: torch.mv(self.used(ta), tx, out=ty))}
