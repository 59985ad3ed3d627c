from dataclasses import dataclass, replace

import clblast
import numpy as np
from peers import cuda_torch, on_blas, on_torch
from rig import Plan, on_device

from .base import Problem


def error_of(c, a, b):
    """Relative to the exact product, in the root of the mean square over 256 rows."""
    rows = np.linspace(0, len(a) - 1, 256).astype(int)
    want = a[rows].astype(float) @ b.astype(float)
    return np.linalg.norm(c[rows] - want) / np.linalg.norm(want)


@dataclass
class Gemm(Problem):
    m: int
    n: int
    k: int
    math: str = "exact"
    error: float = 0

    def shape(self):
        return f"m={self.m},n={self.n},k={self.k}" + f",math={self.math}" * (self.math != "exact")

    @property
    def has_limit(self):
        return self.math == "exact"

    def work(self):
        return 4 * (self.m * self.k + self.k * self.n + self.m * self.n), 2 * self.m * self.n * self.k

    def arrays(self, random):
        a, b = (2 * random.random(size, np.float32) - 1 for size in ((self.m, self.k), (self.k, self.n)))
        return [np.float32(1), a, b, np.float32(0), np.full((self.m, self.n), np.nan, np.float32)]

    def check(self, arrays, buffers):
        c = buffers[4].read()
        self.error = error_of(c, *arrays[1:3])
        print(f"The error with math={self.math} is {self.error:.3g}.")
        assert np.isfinite(c).all() and self.error < (5e-4 if self.math == "tf32" else 3e-6)

    def rivals(self, rig, _buffers, options):
        if "square" not in self.targets:
            return {}
        square = replace(self, m=4096, n=4096, k=4096)
        if rig.command("emit", "gemm", "--shape", square.shape())["origin"] != "tuned":
            rig.tune("gemm", square.shape(), "--time", options.time)
        plan = Plan(rig, "gemm", square.shape(), on_device(rig, square.arrays(np.random.default_rng(1))))
        return {"square": lambda calls: plan(calls) * self.work()[1] / square.work()[1]}

    def opencl_peers(self, rig, _alpha, a, b, _beta, c):
        return clblast.gemm(rig, a, b, c)

    def cpu_peers(self, _alpha, a, b, _beta, c):
        return {"OpenBLAS": on_blas(lambda: np.matmul(a, b, out=c))}

    def gpu_peers(self, _alpha, a, b, _beta, c):
        if not (torch := cuda_torch()):
            return {}
        ta, tb, tc = (torch.from_numpy(x).cuda() for x in (a, b, c))
        theirs = error_of(torch.mm(ta, tb).cpu().numpy(), a, b)
        print(f"That is {self.error / theirs:.3g} times the error of cuBLAS in f32, {theirs:.3g}.")
        assert self.math == "tf32" or self.error <= 4 * theirs
        return {"cuBLAS": on_torch(lambda: torch.mm(ta, tb, out=tc))}
