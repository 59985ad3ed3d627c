"""A PyOpenCL program that knows nothing of kwhet. It takes the plain words of tests/fixtures/ordinary.c."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

_, launches, source, name, items, *words = sys.argv[1:]
queue = cl.CommandQueue(cl.create_some_context(False), properties=cl.command_queue_properties.PROFILING_ENABLE)
kernel = cl.Kernel(cl.Program(queue.context, Path(source).read_text()).build(), name)
arrays = {word: np.fromfile(word[1:], np.uint8) for word in words if word[0] == "@"}
buffers = {word: cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=each) for word, each in arrays.items()}
args = [buffers.get(word) or {"i": np.int32, "f": np.float32}[word[0]](word[2:]) for word in words]
times = []
for _ in range(int(launches)):
    event = kernel(queue, tuple(map(int, items.split("x"))), None, *args)
    event.wait()
    times.append(1e-9 * (event.profile.end - event.profile.start))
for word, array in arrays.items():
    cl.enqueue_copy(queue, array, buffers[word])
    array.tofile(word[1:] + ".out")
print(min(times))
