"""Dense copies of the views that no leading dimension describes. They stay on the device, and nothing waits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl.array import Array


def copy_rows(queue: cl.CommandQueue, view: Array, dense: Array, back: bool, waits: Sequence[cl.Event]) -> cl.Event:
    """Copies the view into `dense`, or back."""
    axes = [(size, stride) for size, stride in zip(view.shape, view.strides) if size != 1]
    row = view.dtype.itemsize * (axes.pop()[0] if axes[-1][1] == view.dtype.itemsize else 1)
    *outer, (rows, pitch) = axes
    events = []
    for i, index in enumerate(np.ndindex(*(size for size, _ in outer))):
        start = int(view.offset) + sum(at * stride for at, (_, stride) in zip(index, outer))
        sides: list[Any] = [(view.base_data, divmod(start, pitch)[::-1], pitch), (dense.base_data, (0, i * rows), row)]
        (source, source_at, source_pitch), (target, target_at, target_pitch) = sides[::-1] if back else sides
        places: Any = {"src_origin": source_at, "dst_origin": target_at, "region": (row, rows)}
        places |= {"src_pitches": (source_pitch,), "dst_pitches": (target_pitch,)}
        events.append(cl.enqueue_copy(queue, target, source, wait_for=waits, **places))
    return events[0] if len(events) == 1 else cl.enqueue_marker(queue, wait_for=events)
