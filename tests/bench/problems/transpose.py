from dataclasses import dataclass

import clblast
import numpy as np
from peers import cuda_torch, on_cupy, on_torch, optional, timed

from .base import Problem


@dataclass
class Transpose(Problem):
    rows: int
    cols: int

    def shape(self):
        return f"rows={self.rows},cols={self.cols}"

    def work(self):
        return 8 * self.rows * self.cols, 0

    def arrays(self, random):
        return [random.random((self.rows, self.cols), np.float32), np.zeros((self.cols, self.rows), np.float32)]

    def check(self, arrays, buffers):
        np.testing.assert_array_equal(buffers[1].read(), arrays[0].T)

    def opencl_peers(self, rig, a, out):
        return clblast.transpose(rig, a, out)

    def cpu_peers(self, a, out):
        return {"NumPy": timed(lambda: np.copyto(out, a.T))}

    def gpu_peers(self, *arrays):
        peers = {}
        if torch := cuda_torch():
            ta, tout = (torch.from_numpy(a).cuda() for a in arrays)
            peers["PyTorch"] = on_torch(lambda: tout.copy_(ta.T))
        if cupy := optional("cupy"):
            ca, cout = map(cupy.asarray, arrays)
            peers["CuPy"] = on_cupy(lambda: cupy.copyto(cout, ca.T))
        return peers
