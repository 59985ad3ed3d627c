"""Plans, and enqueueing their calls."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from ctypes import c_size_t, c_void_p
from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from . import images, views
from .arguments import Argument, by_name
from .native import UNSUPPORTED, Arg, Error, check, lib, release_with

LAYOUTS_KEPT = 64


class OffsetError(Error, ValueError):
    """The kernel cannot take an array that starts where this one does."""


def note_event(array: Array, event: cl.Event) -> None:
    """Like `array.add_event`, which waits once there are over 12. The new event follows all the array's others, and so
    stands for them. Those of transfers from the host stay until they are done, since dropping one waits for it."""
    done = cl.command_execution_status.COMPLETE
    pending = [old for old in array.events if isinstance(old, cl.NannyEvent) and old.command_execution_status > done]
    array.events[:] = [*pending, event]


class Plan:
    """The best variant of one kernel at one shape, built and ready. `Library.plan` makes one."""

    def __init__(
        self, handle: c_void_p, queue: cl.CommandQueue, arguments: Sequence[Argument], replan: Callable[[str], Plan]
    ) -> None:
        self._handle, self.queue, self.arguments, self._replan = handle, queue, tuple(arguments), replan
        release_with(self, "kwhet_plan_destroy", handle)
        self.shape = self._info("shape")
        self._read_variant()
        self._keys = dict(entry.split("=") for entry in self.shape.split(",") if entry)
        self._layouts: dict[str, Plan] = {}
        # PoCL 3.1 does not keep a sampler alive for the calls that use it.
        self._samplers = {each.name: images.sampler(queue.context, each) for each in arguments if each.is_sampler}

    def _info(self, key: str) -> str:
        return str(lib().kwhet_plan_info(self._handle, key.encode()), errors="replace")

    def _read_variant(self) -> None:
        self._variant, self.origin, self.why = (self._info(key) for key in ("variant", "origin", "why"))
        self.config: dict[str, Any] = json.loads(self._info("config"))

    @property
    def source(self) -> str:
        return self._info("source")

    @property
    def tuning(self) -> str:
        """How its tuning in the background goes: "off", "waiting", "running", "done", or why it has stopped."""
        return self._info("tuning")

    def refresh(self) -> bool:
        """Takes a better variant, if the database has one by now, and tells whether the variant or origin changed."""
        for plan in (self, *self._layouts.values()):
            check(lib().kwhet_plan_refresh(plan._handle))
        has_changed = (self._info("variant"), self._info("origin")) != (self._variant, self.origin)
        if has_changed:
            self._read_variant()
        return has_changed

    def _pack(self, argument: Argument, value: Any) -> tuple[np.ndarray[Any, Any], object]:
        """The bytes that clSetKernelArg gets, and what must live as long as they are used."""
        if argument.is_sampler:
            sampler = self._samplers[argument.name] if value is None else value
            if not isinstance(sampler, cl.Sampler):
                raise TypeError(f"'{argument.name}' must be a PyOpenCL sampler, or None for the template's")
            return np.array(sampler.int_ptr, np.uintp), sampler
        if argument.role == "scalar":
            is_number = not argument.dtype.names and np.size(value) == 1 and not np.ma.isMaskedArray(value)
            converted = argument.convert(np.asarray(value).item() if is_number else value)
            if converted.size != 1:
                raise TypeError(f"'{argument.name}' must be one {'value' if argument.dtype.names else 'number'}")
            return converted, None
        buffer = value.base_data if isinstance(value, Array) else value
        if buffer is not None and not isinstance(buffer, cl.MemoryObjectHolder):
            raise TypeError(f"'{argument.name}' must be a PyOpenCL array or buffer; Library.run takes NumPy's")
        return np.array(buffer.int_ptr if buffer is not None else 0, np.uintp), buffer

    def _for_layout(self, pitches: Mapping[Argument, int]) -> Plan:
        """This plan, or one like it with the arrays' own leading dimensions."""
        found: dict[str, int] = {}
        for argument, pitch in pitches.items():
            if argument.leading and found.setdefault(argument.leading, pitch) != pitch:
                raise ValueError(
                    f"'{argument.name}' must have its rows as far apart as the others of {argument.leading}"
                )
        if all(pitch == int(self._keys.get(key, 0)) for key, pitch in found.items()):
            return self
        shape = ",".join(f"{key}={value}" for key, value in {**self._keys, **found}.items())
        if shape not in self._layouts:
            if len(self._layouts) == LAYOUTS_KEPT:
                self._layouts.clear()
            self._layouts[shape] = self._replan(shape)
        return self._layouts[shape]

    def _submit(self, plan: Plan, queue: cl.CommandQueue, given: Mapping[str, Any], waits: list[cl.Event]) -> cl.Event:
        values = [(argument, given[argument.name]) for argument in self.arguments]
        packed = [self._pack(argument, value) for argument, value in values]
        c_args = (Arg * len(packed))(*(Arg(data.nbytes, data.ctypes.data) for data, _ in packed))
        offsets = [argument.offset_of(value) if isinstance(value, Array) else 0 for argument, value in values]
        c_offsets = (c_size_t * len(offsets))(*offsets) if any(offsets) else None
        c_waits, done = (c_void_p * len(waits))(*(event.int_ptr for event in waits)), c_void_p()
        status = lib().kwhet_enqueue_at(
            plan._handle, queue.int_ptr, len(packed), c_args, c_offsets, len(waits), c_waits, ctypes.byref(done)
        )
        check(status, OffsetError if status == UNSUPPORTED else Error)
        return cl.Event.from_int_ptr(done.value or 0, retain=False)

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
        arrays = {each: given[each.name] for each in self.arguments if isinstance(given[each.name], Array)}
        waits = [*(wait_for or ()), *(event for array in arrays.values() for event in array.events)]
        queue, pitches, scattered = queue or self.queue, {}, {}
        for argument, array in arrays.items():
            pitch = argument.pitch_of(array)
            pitches[argument] = pitch or 0
            if pitch is None:
                scattered[argument] = given[argument.name] = Array(queue, array.shape, array.dtype)
        waits += [views.copy_rows(queue, arrays[each], dense, False, waits) for each, dense in scattered.items()]
        event = self._submit(self._for_layout(pitches), queue, given, waits)
        for argument in (each for each in scattered if each.is_written):
            event = views.copy_rows(queue, arrays[argument], scattered[argument], True, [event])
        for argument in (each for each in arrays if each.is_written):
            note_event(arrays[argument], event)
        return event
