"""A kernel's arguments, and where a PyOpenCL array lies in its buffer."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pyopencl.array import Array

from . import elements


@dataclass(frozen=True)
class Argument:
    """`role` is "scalar", "input", "output" or "inout". The last three are as in the kernel's description."""

    name: str
    role: str
    dtype: np.dtype[Any]
    extents: tuple[int, ...]
    element: elements.Element = field(default_factory=dict, compare=False, repr=False)
    leading: str | None = None
    image: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)

    @classmethod
    def described(cls, about: Mapping[str, Any]) -> Argument:
        element = about["element"]
        dtype, extents = elements.dtype_of(element), tuple(about["extents"])
        return cls(about["name"], about["role"], dtype, extents, element, about["leading"], about["image"])

    @property
    def is_written(self) -> bool:
        return self.role in ("output", "inout")

    @property
    def is_sampler(self) -> bool:
        return bool(self.element["kind"] == "sampler")

    def convert(self, value: object) -> np.ndarray[Any, Any]:
        """A host value as this type. Lists and scalars are rounded to floats, and no other number may change."""
        return elements.convert(value, self.element, self.name)

    def offset_of(self, array: Array) -> int:
        """Where the array starts in its buffer, in elements."""
        if array.offset % self.dtype.itemsize:
            raise ValueError(f"'{self.name}' must start a whole number of elements into its buffer; copy it")
        return int(array.offset) // self.dtype.itemsize if array.size else 0

    def pitch_of(self, array: Array) -> int | None:
        """The array's leading dimension: 0 if it is dense, and None if the kernel has none that describes it."""
        if self.image:
            raise TypeError(f"'{self.name}' must be an image")
        if not elements.holds(array.dtype, self.element):
            raise TypeError(f"'{self.name}' must be {self.dtype}, but is {array.dtype}")
        axes = [(size, stride) for size, stride in zip(array.shape, array.strides) if size != 1]
        is_flat = array.shape == (math.prod(self.extents),)
        if [size for size, _ in axes] != [size for size in self.extents if size != 1] and not is_flat:
            raise ValueError(f"'{self.name}' must have the shape {self.extents}, but has {array.shape}")
        if not array.size or _follow_on(axes, self.dtype.itemsize):
            return 0
        length = self.extents[-1]
        rows, row = (axes, []) if length == 1 else (axes[:-1], axes[-1:])
        if not _follow_on(row, self.dtype.itemsize) or any(step < length * self.dtype.itemsize for _, step in rows):
            raise ValueError(
                f"'{self.name}' must be contiguous within its rows, and have those in ascending order,"
                f" but has the strides {array.strides}"
            )
        pitch, rest = divmod(rows[-1][1], self.dtype.itemsize)
        return int(pitch) if self.leading and not rest and _follow_on(rows, rows[-1][1]) else None


def _follow_on(axes: Sequence[tuple[int, int]], step: int) -> bool:
    """Whether going through axes of these sizes and strides, in C order, moves `step` bytes each time."""
    return all(stride == step * math.prod(size for size, _ in axes[i + 1 :]) for i, (_, stride) in enumerate(axes))


def by_name(names: Sequence[str], args: Sequence[object], named: Mapping[str, object]) -> dict[str, Any]:
    """Gives the positional arguments the first of `names`."""
    if len(args) > len(names):
        raise TypeError(f"expected at most {len(names)} arguments ({', '.join(names)}), but got {len(args)}")
    if twice := set(names[: len(args)]) & set(named):
        raise TypeError(f"'{twice.pop()}' is given twice")
    return {**dict(zip(names, args)), **named}
