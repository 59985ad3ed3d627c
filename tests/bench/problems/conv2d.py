from dataclasses import dataclass

import numpy as np
from peers import by_fft, cuda_torch, on_cupy, on_torch, optional, timed

from .base import Problem

# Beyond this, the peers' direct sums are far behind their FFT.
MOST_DIRECT_SIDE = 31


@dataclass
class Conv2d(Problem):
    """A square image and a square filter."""

    rows: int
    frows: int

    def shape(self):
        return f"rows={self.rows},cols={self.rows},frows={self.frows},fcols={self.frows}"

    def work(self):
        return 8 * self.rows**2, 2 * (self.rows * self.frows) ** 2

    def arrays(self, random):
        image, weights = (2 * random.random((n, n), np.float32) - 1 for n in (self.rows, self.frows))
        return [image, weights, np.full_like(image, np.nan)]

    def check(self, arrays, buffers):
        padded, out = np.pad(arrays[0], self.frows // 2), buffers[2].read()
        assert np.isfinite(out).all()
        for r in np.linspace(0, self.rows - 1, 101).astype(int):
            parts = (np.correlate(padded[r + i], weights.astype(float)) for i, weights in enumerate(arrays[1]))
            np.testing.assert_allclose(out[r], sum(parts), rtol=0, atol=2e-7 * self.frows**2)

    def cpu_peers(self, image, weights, out):
        ndimage = optional("scipy.ndimage")
        return {"SciPy": timed(lambda: ndimage.correlate(image, weights, out, "constant"))} if ndimage else {}

    def gpu_peers(self, *arrays):
        if self.frows > MOST_DIRECT_SIDE:
            return by_fft(*arrays[:2])
        peers = {}
        if torch := cuda_torch():
            ti, tw = (torch.from_numpy(a).cuda()[None, None] for a in arrays[:2])
            peers["cuDNN"] = on_torch(lambda: torch.conv2d(ti, tw, padding=self.frows // 2))
        if ndimage := optional("cupyx.scipy.ndimage"):
            on_gpu = list(map(optional("cupy").asarray, arrays))
            peers["CuPy"] = on_cupy(lambda: ndimage.correlate(*on_gpu, mode="constant"))
        return peers
