from dataclasses import dataclass

import numpy as np
from peers import cuda_torch, on_blas, on_torch

from .base import Problem


@dataclass
class Recurrent(Problem):
    """Sums are exact, so that every contender follows the same states. About half the neurons are active."""

    neurons: int
    steps: int
    has_limit = False

    def shape(self):
        return f"neurons={self.neurons},steps={self.steps}"

    def work(self):
        return 4 * self.neurons**2, 2 * self.steps * self.neurons**2

    def plain(self):
        return super().plain() if self.neurons <= 1024 else None

    def arrays(self, random):
        def on_grid(steps, *size):
            return (random.integers(-steps, steps + 1, size) / steps).astype(np.float32)

        n = self.neurons
        state = random.integers(0, 2, n).astype(np.float32)
        return [on_grid(256, n, n), on_grid(16, n), on_grid(16, n), on_grid(16, self.steps), state]

    @staticmethod
    def run(w, v, threshold, inputs, state):
        state, sums = state.copy(), np.empty_like(state)
        for needed in threshold - np.outer(inputs, v):
            np.greater_equal(np.dot(w, state, out=sums), needed, out=state)
        return state

    def check(self, arrays, buffers):
        want = self.run(*arrays)
        assert 0.35 < want.mean() < 0.65
        np.testing.assert_array_equal(buffers[4].read(), want)

    def cpu_peers(self, *arrays):
        return {"NumPy": on_blas(lambda: self.run(*arrays))}

    def gpu_peers(self, *arrays):
        if not (torch := cuda_torch()):
            return {}
        w, v, threshold, inputs, state = held = [torch.from_numpy(a).cuda() for a in arrays]
        sums = torch.mv(w, state)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            for needed in threshold - torch.outer(inputs, v):
                torch.ge(torch.mv(w, state, out=sums), needed, out=state)
        graph.replay()
        np.testing.assert_array_equal(state.cpu().numpy(), self.run(*arrays))
        # The graph does not keep its tensors alive.
        return {"PyTorch graph": on_torch(lambda _=(held, sums): graph.replay())}
