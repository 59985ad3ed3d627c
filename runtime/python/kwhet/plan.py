"""Plans, and what their arguments may be."""

from __future__ import annotations

import ctypes
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from ctypes import c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from .native import Arg, check, lib, release_with


@dataclass(frozen=True)
class Argument:
    """`role` is "scalar", "input", "output" or "inout"."""

    name: str
    role: str
    dtype: np.dtype[Any]
    extents: tuple[int, ...]

    @property
    def is_written(self) -> bool:
        return self.role in ("output", "inout")

    def convert(self, value: object) -> np.ndarray[Any, Any]:
        """A host value as this type. Python's own floats are rounded, and no other number may change."""
        if isinstance(value, np.ma.MaskedArray):
            raise TypeError(f"'{self.name}' is a masked array, whose mask would be lost; pass its filled() values")
        given = np.asarray(value)
        if given.dtype.kind not in "biuf":
            raise TypeError(f"'{self.name}' must hold real numbers, but holds {given.dtype}")
        with np.errstate(invalid="ignore", over="ignore"):
            converted = given.astype(self.dtype, order="C", copy=False)
            may_round = self.dtype.kind == given.dtype.kind == "f" and not isinstance(value, np.ndarray)
            # NumPy compares an integer with a float as floats, so the way back is checked too.
            is_fit = (
                may_round
                or given.dtype == self.dtype
                or all(
                    np.array_equal(given, other, equal_nan=True) for other in (converted, converted.astype(given.dtype))
                )
            )
        if not is_fit:
            raise TypeError(f"'{self.name}' must be {self.dtype}, and its {given.dtype} values would change")
        return converted

    def buffer_of(self, array: Array) -> Any:
        if array.dtype != self.dtype:
            raise TypeError(f"'{self.name}' must be {self.dtype}, but is {array.dtype}")
        long_axes, wanted = ([size for size in shape if size != 1] for shape in (array.shape, self.extents))
        if long_axes != wanted and array.shape != (math.prod(self.extents),):
            raise ValueError(f"'{self.name}' must have the shape {self.extents}, but has {array.shape}")
        if not array.flags.c_contiguous:
            raise ValueError(f"'{self.name}' must be contiguous, in C order")
        whole: Any = array.base_data
        try:
            return whole.get_sub_region(array.offset, array.nbytes) if array.offset and array.size else whole
        except cl.Error as error:
            raise ValueError(f"'{self.name}' starts at an offset that the device cannot use; copy it") from error


def by_name(names: Sequence[str], args: Sequence[object], named: Mapping[str, object]) -> dict[str, Any]:
    """Gives the positional arguments the first of `names`."""
    if len(args) > len(names):
        raise TypeError(f"expected at most {len(names)} arguments ({', '.join(names)}), but got {len(args)}")
    if twice := set(names[: len(args)]) & set(named):
        raise TypeError(f"'{twice.pop()}' is given twice")
    return {**dict(zip(names, args)), **named}


class Plan:
    """The best variant of one kernel at one shape, built and ready. `Library.plan` makes one."""

    def __init__(self, handle: c_void_p, queue: cl.CommandQueue, arguments: Sequence[Argument]) -> None:
        self._handle, self.queue, self.arguments = handle, queue, tuple(arguments)
        release_with(self, "kwhet_plan_destroy", handle)
        self.shape, self.origin, self.why = (self._info(key) for key in ("shape", "origin", "why"))
        self.config: dict[str, Any] = json.loads(self._info("config"))

    def _info(self, key: str) -> str:
        return str(lib().kwhet_plan_info(self._handle, key.encode()), errors="replace")

    @property
    def source(self) -> str:
        return self._info("source")

    def _pack(self, argument: Argument, value: Any) -> tuple[np.ndarray[Any, Any], object]:
        """The bytes that clSetKernelArg gets, and what must live as long as they are used."""
        if argument.role == "scalar":
            if np.size(value) != 1:
                raise TypeError(f"'{argument.name}' must be one number")
            return argument.convert(value if np.ma.isMaskedArray(value) else np.asarray(value).item()), None
        buffer = argument.buffer_of(value) if isinstance(value, Array) else value
        if buffer is not None and not isinstance(buffer, cl.MemoryObjectHolder):
            raise TypeError(f"'{argument.name}' must be a PyOpenCL array or buffer; Library.run takes NumPy's")
        return np.array(buffer.int_ptr if buffer is not None else 0, np.uintp), buffer

    def enqueue(
        self,
        /,
        *args: object,
        queue: cl.CommandQueue | None = None,
        wait_for: Iterable[cl.Event] | None = None,
        **named: object,
    ) -> cl.Event:
        """Enqueues one call, and waits for nothing. Every argument is given, in order or by name.

        The call follows `wait_for` and the arrays' own events, and its event is added to the arrays that it writes.
        """
        names = [argument.name for argument in self.arguments]
        given = by_name(names, args, named)
        if set(given) != set(names):
            raise TypeError(f"expected the arguments {', '.join(names)}, but got {', '.join(given) or 'none'}")
        packed = [self._pack(argument, given[argument.name]) for argument in self.arguments]
        c_args = (Arg * len(packed))(*(Arg(data.nbytes, data.ctypes.data) for data, _ in packed))
        arrays = {name: value for name, value in given.items() if isinstance(value, Array)}
        waits = [*(wait_for or ()), *(event for array in arrays.values() for event in array.events)]
        c_waits, done = (c_void_p * len(waits))(*(event.int_ptr for event in waits)), c_void_p()
        on = (queue or self.queue).int_ptr
        check(lib().kwhet_enqueue(self._handle, on, len(packed), c_args, len(waits), c_waits, ctypes.byref(done)))
        event = cl.Event.from_int_ptr(done.value or 0, retain=False)
        for argument in self.arguments:
            if argument.is_written and argument.name in arrays:
                arrays[argument.name].add_event(event)
        return event
