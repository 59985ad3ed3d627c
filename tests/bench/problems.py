"""The benchmark's problems: their data, their right answers, and their targets."""

from dataclasses import dataclass

import numpy as np
import peers

KI, MI = 1 << 10, 1 << 20


@dataclass
class Fir:
    n: int
    taps: int
    targets: dict
    kernel = "fir"
    bandwidth = "copy"

    def shape(self):
        return f"n={self.n},taps={self.taps}"

    def work(self):
        return 8 * self.n, 2 * self.n * self.taps

    def arrays(self, random):
        x, h = (2 * random.random(size, np.float32) - 1 for size in (self.n, self.taps))
        return [x, h, np.full(self.n, np.nan, np.float32)]

    def peers(self, on_gpu, arrays):
        return peers.fir(on_gpu, *arrays[:2])

    def check(self, arrays, buffers):
        x, h, y = arrays[0], arrays[1].astype(float), buffers[2].read()
        assert np.isfinite(y).all()
        for start in np.linspace(0, self.n - 10000, 50).astype(int):
            first = max(0, start - self.taps)
            want = np.convolve(x[first : start + 10000], h)[start - first :][:10000]
            np.testing.assert_allclose(y[start : start + 10000], want, rtol=0, atol=2e-7 * self.taps)


@dataclass
class Argmin:
    rows: int
    cols: int
    targets: dict
    kernel = "argmin"
    bandwidth = "read"

    def shape(self):
        return f"rows={self.rows},cols={self.cols}"

    def work(self):
        return 8 * self.rows * (self.cols + 2), 0

    def arrays(self, random):
        return [random.random((self.rows, self.cols)), np.full(self.rows, -1, np.int64), np.zeros(self.rows)]

    def peers(self, on_gpu, arrays):
        return peers.argmin(on_gpu, arrays[0])

    def check(self, arrays, buffers):
        np.testing.assert_array_equal(buffers[1].read(), arrays[0].argmin(axis=1))
        np.testing.assert_array_equal(buffers[2].read(), arrays[0].min(axis=1))


# A target is the least ratio of the other's time to kwhet's.
ON_GPU = [
    Fir(1_200_000, 58, {"peer": 7}),
    Fir(64 * MI, 58, {"limit": 0.85}),
    Fir(64 * MI, 256, {"limit": 0.75}),
    Argmin(16 * KI, 4 * KI, {"limit": 0.95}),
    Argmin(64, MI, {"limit": 0.90}),
    Argmin(4 * MI, 16, {"limit": 0.90}),
]
ON_CPU = [
    Fir(1_200_000, 58, {"plain": 25}),
    Argmin(4 * KI, 4 * KI, {"peer": 1.5, "limit": 0.85}),
    Argmin(MI, 16, {"plain": 1}),
]
