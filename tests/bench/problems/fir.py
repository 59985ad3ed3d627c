from dataclasses import dataclass

import numpy as np
from peers import by_fft, cuda_torch, on_cupy, on_torch, optional, timed

from .base import Problem

# Beyond this, the peers' direct sums are far behind their FFT.
MOST_DIRECT_TAPS = 1024


@dataclass
class Fir(Problem):
    n: int
    taps: int

    def shape(self):
        return f"n={self.n},taps={self.taps}"

    def work(self):
        return 8 * self.n, 2 * self.n * self.taps

    def arrays(self, random):
        x, h = (2 * random.random(size, np.float32) - 1 for size in (self.n, self.taps))
        return [x, h, np.full(self.n, np.nan, np.float32)]

    def check(self, arrays, buffers):
        x, h, y = arrays[0], arrays[1].astype(float), buffers[2].read()
        assert np.isfinite(y).all()
        for start in np.linspace(0, self.n - 10000, 50).astype(int):
            first = max(0, start - self.taps)
            want = np.convolve(x[first : start + 10000], h)[start - first :][:10000]
            np.testing.assert_allclose(y[start : start + 10000], want, rtol=0, atol=2e-7 * self.taps)

    def cpu_peers(self, x, h, _y):
        peers = {"NumPy convolve": timed(lambda: np.convolve(x, h))}
        if signal := optional("scipy.signal"):
            peers["SciPy lfilter"] = timed(lambda: signal.lfilter(h, np.ones(1, h.dtype), x))
            peers["SciPy oaconvolve"] = timed(lambda: signal.oaconvolve(x, h))
        return peers

    def gpu_peers(self, x, h, _y):
        if self.taps > MOST_DIRECT_TAPS:
            return by_fft(x, h)
        peers = {}
        if torch := cuda_torch():
            tx, th = (torch.from_numpy(a).cuda().view(1, 1, -1) for a in (x, h[::-1].copy()))
            peers["cuDNN"] = on_torch(lambda: torch.conv1d(tx, th, padding=len(h) - 1))
        if cupy := optional("cupy"):
            cx, ch = cupy.asarray(x), cupy.asarray(h)
            peers["CuPy convolve"] = on_cupy(lambda: cupy.convolve(cx, ch))
            if ndimage := optional("cupyx.scipy.ndimage"):
                peers["CuPy convolve1d"] = on_cupy(lambda: ndimage.convolve1d(cx, ch, mode="constant"))
        return peers
