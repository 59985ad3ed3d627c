from dataclasses import dataclass

import clblast
import numpy as np
from peers import cuda_torch, on_blas, on_torch

from . import floats
from .base import Problem

ROUNDING = {"f16": 2**-11, "bf16": 2**-8}


@dataclass
class Gemv(Problem):
    m: int
    n: int
    trans: str = "no"
    type: str = "f32"
    bandwidth = "read"

    @property
    def is_turned(self):
        return self.trans == "yes"

    def shape(self):
        return f"m={self.m},n={self.n}" + ",trans=yes" * self.is_turned + f",type={self.type}" * (self.type != "f32")

    def work(self):
        return floats.DTYPES[self.type]().nbytes * (self.m * self.n + self.m + self.n), 2 * self.m * self.n

    def arrays(self, random):
        results, terms = (self.n, self.m) if self.is_turned else (self.m, self.n)
        a, x = (floats.uniform(random, size, self.type) for size in ((self.m, self.n), terms))
        return [floats.scalar(1, self.type), a, x, floats.scalar(0, self.type), floats.unset(results, self.type)]

    def used(self, a):
        return a.T if self.is_turned else a

    def check(self, arrays, buffers):
        a, x, y = map(floats.as_doubles, (*arrays[1:3], buffers[4].read()))
        np.testing.assert_allclose(y, self.used(a) @ x, rtol=ROUNDING.get(self.type, 0), atol=1e-3)

    def opencl_peers(self, rig, _alpha, a, x, _beta, y):
        return clblast.gemv(rig, a, x, y, self.is_turned) if self.type == "f32" else {}

    def cpu_peers(self, _alpha, a, x, _beta, y):
        return {"OpenBLAS": on_blas(lambda: np.dot(self.used(a), x, out=y))}

    def gpu_peers(self, _alpha, a, x, _beta, y):
        if not (torch := cuda_torch()):
            return {}
        ta, tx, ty = (floats.on_cuda(torch, v) for v in (a, x, y))
        return {"cuBLAS": on_torch(lambda: torch.mv(self.used(ta), tx, out=ty))}
