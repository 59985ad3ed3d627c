"""Smooths a signal with the kernel `fir`: on NumPy arrays, then after tuning, then without leaving the device."""

import kwhet
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
library = kwhet.Library(queue)

x = np.random.default_rng(1).random(100_000, np.float32)
h = np.full(32, 1 / 32, np.float32)
y = library.run("fir", x, h)
np.testing.assert_allclose(y, np.convolve(x, h)[: len(x)], atol=1e-5)

shape = library.infer("fir", x, h)
library.tune("fir", shape, trials=4)
plan = library.plan("fir", shape)
print(f"fir at {plan.shape}: {plan.origin} {plan.config}")

x_there, h_there = cl_array.to_device(queue, x), cl_array.to_device(queue, h)
y_there = cl_array.empty_like(x_there)
plan.enqueue(x_there, h_there, y_there).wait()
np.testing.assert_allclose(y_there.get(), y, atol=1e-5)
