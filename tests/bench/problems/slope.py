from dataclasses import dataclass

import numpy as np

from .base import Problem


@dataclass
class Slope(Problem):
    """A window starts at each sample, and is from half to one and a half times `width` long."""

    n: int
    width: int = 1000
    bandwidth = "read"

    def shape(self):
        return f"n={self.n},windows={self.n}" + f",width={self.width}" * (self.width != 1000)

    def work(self):
        return 32 * self.n, 0

    def arrays(self, random):
        lo = np.arange(self.n)
        hi = np.minimum(lo + random.integers(self.width // 2, 3 * self.width // 2 + 1, self.n) - 1, self.n - 1)
        time = 1.7e9 + 1e-3 * (lo + 0.5 * random.random(self.n))
        return [time, random.random(self.n), np.stack([lo, hi], 1).astype(np.int32), np.full(self.n, np.nan)]

    def check(self, arrays, buffers):
        (time, data, bounds, _), got = arrays, buffers[3].read()
        assert np.isfinite(got[:-1]).all() and np.isnan(got[-1])
        for window in np.linspace(0, self.n - 2, 5000).astype(int):
            lo, hi = bounds[window]
            t, y = (a[lo : hi + 1].astype(np.longdouble) - a[lo] for a in (time, data))
            want = np.mean((t - t.mean()) * (y - y.mean())) / t.var()
            assert abs(got[window] - want) <= 1e-9 * y.std() / t.std()
