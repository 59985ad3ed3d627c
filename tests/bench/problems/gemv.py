from dataclasses import dataclass

import clblast
import numpy as np
from peers import cuda_torch, on_blas, on_torch

from .base import Problem


@dataclass
class Gemv(Problem):
    m: int
    n: int
    trans: str = "no"
    bandwidth = "read"

    @property
    def is_turned(self):
        return self.trans == "yes"

    def shape(self):
        return f"m={self.m},n={self.n}" + ",trans=yes" * self.is_turned

    def work(self):
        return 4 * (self.m * self.n + self.m + self.n), 2 * self.m * self.n

    def arrays(self, random):
        results, terms = (self.n, self.m) if self.is_turned else (self.m, self.n)
        a, x = (2 * random.random(size, np.float32) - 1 for size in ((self.m, self.n), terms))
        return [np.float32(1), a, x, np.float32(0), np.full(results, np.nan, np.float32)]

    def used(self, a):
        return a.T if self.is_turned else a

    def check(self, arrays, buffers):
        np.testing.assert_allclose(buffers[4].read(), self.used(arrays[1]).astype(float) @ arrays[2], rtol=0, atol=1e-3)

    def opencl_peers(self, rig, _alpha, a, x, _beta, y):
        return clblast.gemv(rig, a, x, y, self.is_turned)

    def cpu_peers(self, _alpha, a, x, _beta, y):
        return {"OpenBLAS": on_blas(lambda: np.dot(self.used(a), x, out=y))}

    def gpu_peers(self, _alpha, a, x, _beta, y):
        if not (torch := cuda_torch()):
            return {}
        ta, tx, ty = (torch.from_numpy(v).cuda() for v in (a, x, y))
        return {"cuBLAS": on_torch(lambda: torch.mv(self.used(ta), tx, out=ty))}
