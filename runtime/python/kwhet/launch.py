"""One launch of a kernel as it is written. As a script, it makes the launch that `kwhet capture` records."""

from __future__ import annotations

import pickle
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl


@dataclass(frozen=True)
class LocalBytes:
    """Stands for `pyopencl.LocalMemory`, which cannot be pickled."""

    size: int


@dataclass(frozen=True)
class Launch:
    """`args` are NumPy's arrays and scalars, `LocalBytes`, and None for a null pointer."""

    device: str
    source: str
    options: list[str]
    kernel: str
    items: tuple[int, ...]
    group: tuple[int, ...] | None
    args: Sequence[Any]


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.ndim > 0


def to_buffer(context: cl.Context, array: np.ndarray[Any, Any]) -> cl.Buffer:
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ascontiguousarray(array))


def run(launch: Launch) -> list[Any]:
    """Returns the arguments as the launch leaves them. An array that is given twice is one buffer."""
    devices = (device for platform in cl.get_platforms() for device in platform.get_devices())
    queue = cl.CommandQueue(cl.Context([next(device for device in devices if device.name == launch.device)]))
    kernel = cl.Kernel(cl.Program(queue.context, launch.source).build(launch.options), launch.kernel)
    buffers = {id(arg): to_buffer(queue.context, arg) for arg in launch.args if is_array(arg)}
    for i, arg in enumerate(launch.args):
        value: Any = cl.LocalMemory(arg.size) if isinstance(arg, LocalBytes) else buffers.get(id(arg), arg)
        kernel.set_arg(i, value)
    cl.enqueue_nd_range_kernel(queue, kernel, launch.items, launch.group).wait()
    for arg in filter(is_array, launch.args):
        cl.enqueue_copy(queue, arg, buffers[id(arg)])
    return list(launch.args)


def main() -> None:
    job, results = map(Path, sys.argv[1:])
    results.write_bytes(pickle.dumps(run(pickle.loads(job.read_bytes()))))
