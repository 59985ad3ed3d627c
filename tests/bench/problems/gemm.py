from dataclasses import dataclass, replace

import clblast
import numpy as np
from peers import cuda_torch, on_blas, on_torch
from rig import Plan, on_device

from . import floats
from .base import Problem

MOST_ERROR = {"f16": 3e-4, "bf16": 2.4e-3, "tf32": 5e-4, "tf32x3": 3e-6, "f32": 3e-6, "f64": 1e-14}


def error_of(c, a, b):
    """Relative to the exact product, in the root of the mean square over 256 rows; for f64, over 256 elements."""
    rows = np.linspace(0, len(a) - 1, 256).astype(int)
    if a.dtype == np.float64:
        cols = rows % b.shape[1]
        got, want = c[rows, cols], (a[rows].astype(np.longdouble) * b[:, cols].T).sum(1)
    else:
        got, want = floats.as_doubles(c[rows]), floats.as_doubles(a[rows]) @ floats.as_doubles(b)
    return float(np.linalg.norm(got - want) / np.linalg.norm(want))


@dataclass
class Gemm(Problem):
    m: int
    n: int
    k: int
    math: str = "exact"
    type: str = "f32"
    error: float = 0

    def shape(self):
        more = f",math={self.math}" * (self.math != "exact") + f",type={self.type}" * (self.type != "f32")
        return f"m={self.m},n={self.n},k={self.k}{more}"

    @property
    def mode(self):
        return self.type if self.math == "exact" else self.math

    @property
    def has_limit(self):
        return self.mode == "f32"

    def work(self):
        return 4 * (self.m * self.k + self.k * self.n + self.m * self.n), 2 * self.m * self.n * self.k

    def arrays(self, random):
        a, b = (floats.uniform(random, size, self.type) for size in ((self.m, self.k), (self.k, self.n)))
        c = floats.unset((self.m, self.n), self.type)
        return [floats.scalar(1, self.type), a, b, floats.scalar(0, self.type), c]

    def check(self, arrays, buffers):
        c = buffers[4].read()
        self.error = error_of(c, *arrays[1:3])
        print(f"The error in {self.mode} is {self.error:.3g}.")
        assert np.isfinite(floats.as_doubles(c)).all() and self.error < MOST_ERROR[self.mode]

    def rivals(self, rig, _buffers, options):
        if "square" not in self.targets:
            return {}
        square = replace(self, m=4096, n=4096, k=4096)
        if rig.command("emit", "gemm", "--shape", square.shape())["origin"] != "tuned":
            rig.tune("gemm", square.shape(), "--time", options.time)
        plan = Plan(rig, "gemm", square.shape(), on_device(rig, square.arrays(np.random.default_rng(1))))
        return {"square": lambda calls: plan(calls) * self.work()[1] / square.work()[1]}

    def opencl_peers(self, rig, _alpha, a, b, _beta, c):
        return clblast.gemm(rig, a, b, c) if self.type == "f32" else {}

    def cpu_peers(self, _alpha, a, b, _beta, c):
        return {"OpenBLAS": on_blas(lambda: np.matmul(a, b, out=c))}

    def gpu_peers(self, _alpha, a, b, _beta, c):
        """cuBLAS has no tf32x3, whose like in accuracy is f32."""
        if not (torch := cuda_torch()):
            return {}
        torch.backends.cuda.matmul.allow_tf32 = self.mode == "tf32"
        ta, tb, tc = (floats.on_cuda(torch, x) for x in (a, b, c))
        theirs = error_of(torch.mm(ta, tb).double().cpu().numpy(), a, b)
        print(f"That is {self.error / theirs:.3g} times the error of cuBLAS, {theirs:.3g}.")
        assert self.error <= (1 if self.mode == "tf32x3" else 4) * theirs
        return {"cuBLAS": on_torch(lambda: torch.mm(ta, tb, out=tc))}
