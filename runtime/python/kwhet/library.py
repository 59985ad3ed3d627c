"""A handle: planning, inferring shapes, running on arrays of either kind, and tuning."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from ctypes import byref, c_size_t, c_void_p
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

from . import command, native
from .native import Name, Shape, call_for_text, check, lib, release_with, shape_text
from .plan import Argument, Plan, by_name

PLANS_KEPT = 64


def _type_name(value: object) -> bytes | None:
    dtype = getattr(value, "dtype", None)
    return None if dtype is None else f"{dtype.kind}{8 * dtype.itemsize}".encode()


def _extents(value: Any) -> tuple[int, ...]:
    return tuple(value.shape if hasattr(value, "shape") else np.shape(value))


class Library:
    """The kernels of one device and database. `queue` is the one that calls use unless they name another."""

    def __init__(self, queue: cl.CommandQueue, db: Name | None = None) -> None:
        self.queue, self.db = queue, db
        self._open()

    def _open(self) -> None:
        """Starts afresh, with templates as they are now. Older plans keep their own handle alive."""
        self._handle, path = c_void_p(), None if self.db is None else os.fsencode(self.db)
        check(lib().kwhet_open(self.queue.context.int_ptr, self.queue.device.int_ptr, path, byref(self._handle)))
        self._close = release_with(self, "kwhet_close", self._handle)
        self._prepared: dict[object, tuple[Plan, dict[str, tuple[int, ...]]]] = {}
        self._roles: dict[object, dict[str, str]] = {}

    def describe(self, kernel: Name, shape: Shape = None, /, **keys: int | str) -> dict[str, Any]:
        """The kernel's shape keys, arguments and parameters. The shape may be partial."""
        text = call_for_text("kwhet_describe", self._handle, os.fsencode(kernel), shape_text(shape, **keys).encode())
        return dict(json.loads(text))

    def plan(self, kernel: Name, shape: Shape = None, /, **keys: int | str) -> Plan:
        """Chooses and builds a variant. The shape is text, a mapping, or keywords."""
        text, handle = shape_text(shape, **keys), c_void_p()
        arguments = [
            Argument(
                arg["name"], arg["role"], np.dtype(f"{arg['type'][0]}{int(arg['type'][1:]) // 8}"), (*arg["extents"],)
            )
            for arg in self.describe(kernel, text)["args"]
        ]
        check(lib().kwhet_plan_create(self._handle, os.fsencode(kernel), text.encode(), byref(handle)))
        return Plan(handle, self.queue, arguments)

    def infer(self, kernel: Name, /, *args: object, shape: Shape = None, **named: object) -> str:
        """The shape that suits arguments as `run` takes them. `shape` gives what they cannot tell."""
        return self._infer(kernel, shape_text(shape), self._name(kernel, shape_text(shape), args, named)[1])

    def run(
        self,
        kernel: Name,
        /,
        *args: object,
        shape: Shape = None,
        wait_for: Iterable[cl.Event] | None = None,
        **named: object,
    ) -> Any:
        """Runs a kernel at the shape that `infer` gives, and returns the array that it writes, or a tuple of them.

        The arguments other than outputs come in order or by name, and an output is made unless it is named. With a
        PyOpenCL array among them, new outputs stay on the device. A NumPy array that is written is changed in place.
        """
        given, arrays = self._name(kernel, shape_text(shape), args, named)
        plan, extents = self._prepare(kernel, shape_text(shape), arrays)
        stays = any(isinstance(value, cl_array.Array) for value in arrays.values())
        there = {arg.name: self._place(arg, given, extents[arg.name]) for arg in plan.arguments}
        plan.enqueue(*there.values(), wait_for=wait_for)
        results = []
        for name in (arg.name for arg in plan.arguments if arg.is_written):
            if isinstance(given.get(name), np.ndarray):
                given[name][...] = there[name].get()
            results.append(given[name] if name in given else there[name] if stays else there[name].get())
        return results[0] if len(results) == 1 else tuple(results)

    def tune(self, kernel: Name, *shapes: Shape, **options: Name | float | bool | None) -> list[dict[str, Any]]:
        """`kwhet.tune`, on this device and database. Plans that are made after it get the winners."""
        wanted = (self.queue.device.name.strip(), self.queue.device.driver_version.strip())
        devices = command.run("devices")["devices"]
        indices = [each["index"] for each in devices if (each["name"].strip(), each["driver"].strip()) == wanted]
        if not indices:
            raise native.Error(f"the kwhet command does not see {wanted[0]}; `kwhet devices` lists what it sees")
        try:
            return command.tune(kernel, *shapes, **{"db": self.db, "device": indices[0], **options})
        finally:
            close_old = self._close
            self._open()
            close_old()

    def _name(
        self, kernel: Name, shape: str, args: tuple[object, ...], named: Mapping[str, object]
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """The arguments by name: all of them, and those that are not scalars."""
        if len(self._roles) > PLANS_KEPT:
            self._roles.clear()
        roles = self._roles.get((kernel, shape))
        if roles is None:
            roles = {arg["name"]: arg["role"] for arg in self.describe(kernel, shape)["args"]}
            self._roles[kernel, shape] = roles
        given = by_name([name for name, role in roles.items() if role != "output"], args, named)
        return given, {name: value for name, value in given.items() if roles.get(name) != "scalar"}

    def _infer(self, kernel: Name, shape: str, arrays: Mapping[str, object]) -> str:
        listed = (native.Array * len(arrays))()
        for entry, (name, value) in zip(listed, arrays.items()):
            extents = _extents(value)
            entry.name, entry.type = name.encode(), _type_name(value)
            entry.rank, entry.extents = len(extents), (c_size_t * len(extents))(*extents)
        return call_for_text(
            "kwhet_infer_shape", self._handle, os.fsencode(kernel), shape.encode(), len(arrays), listed
        )

    def _prepare(
        self, kernel: Name, shape: str, arrays: Mapping[str, object]
    ) -> tuple[Plan, dict[str, tuple[int, ...]]]:
        """The plan, and each argument's extents without the optional axes, such as a batch, that no array has."""
        signature = (kernel, shape, *((name, _type_name(value), _extents(value)) for name, value in arrays.items()))
        if prepared := self._prepared.get(signature):
            # A file may have been edited since, which only a new plan notices.
            is_file = os.fsdecode(kernel).lower().endswith(".lua")
            return (self.plan(kernel, prepared[0].shape), prepared[1]) if is_file else prepared
        plan = self.plan(kernel, self._infer(kernel, shape, arrays))
        keys = self.describe(kernel, plan.shape)["shape"]
        choices = {key["name"]: key["value"] for key in keys if key["kind"] == "choice"}
        axes = {arg["name"]: arg["extents"] for arg in self.describe(kernel, choices)["args"]}
        absent = {key["name"] for key in keys if key["default"] == key["value"] == 1}
        for name, value in arrays.items():
            absent -= set(axes[name]) if len(_extents(value)) == len(axes[name]) else set()
        extents = {
            arg.name: tuple(size for size, axis in zip(arg.extents, axes[arg.name]) if axis not in absent)
            for arg in plan.arguments
        }
        if len(self._prepared) > PLANS_KEPT:
            self._prepared.clear()
        self._prepared[signature] = plan, extents
        return plan, extents

    def _place(self, argument: Argument, given: Mapping[str, Any], extents: tuple[int, ...]) -> Any:
        if argument.name not in given and argument.role != "output":
            raise TypeError(f"the argument '{argument.name}' is missing")
        if argument.name not in given:
            return cl_array.Array(self.queue, extents, argument.dtype)
        value = given[argument.name]
        if argument.role == "scalar" or isinstance(value, cl_array.Array):
            return value
        writable = isinstance(value, np.ndarray) and value.flags.writeable and value.dtype == argument.dtype
        if argument.is_written and not writable:
            raise TypeError(f"'{argument.name}' is written, so it must be a writable array of {argument.dtype}")
        return cl_array.to_device(self.queue, argument.convert(value))
