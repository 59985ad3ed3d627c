"""A handle: planning, inferring shapes, running on arrays of either kind, and tuning."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import warnings
import weakref
from collections.abc import Iterable, Mapping
from ctypes import byref, c_size_t, c_void_p, sizeof
from typing import Any, Optional

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

from . import command, elements, images, native
from .arguments import Argument, by_name
from .native import Name, Shape, call_for_text, check, lib, release_with, shape_text
from .plan import Plan

PLANS_KEPT = 64

# The name of an array's type, if it has one, and its extents.
Outline = tuple[Optional[str], tuple[int, ...]]


class WideningWarning(UserWarning):
    """Arrays are converted to a wider type, though the kernel could take their own."""


def _outline(value: Any, argument: Argument | None) -> Outline:
    """A plain array for an argument of vectors has their lanes along its last axis."""
    if isinstance(value, cl.Image):
        return None, tuple(side for side in (value.depth, value.height, value.width) if side)
    if argument and argument.element["kind"] == "struct" and isinstance(value, list):
        return None, (len(value),)
    dtype, extents = getattr(value, "dtype", None), tuple(value.shape if hasattr(value, "shape") else np.shape(value))
    name = None if dtype is None else elements.name_of(dtype)
    if not argument or argument.element["kind"] != "vector" or (dtype is not None and dtype.kind in "Vc"):
        return name, extents
    return name and extents and f"{name}x{extents[-1]}" or None, extents[:-1]


def _is_writable(value: object, element: elements.Element) -> bool:
    """Whether the device's bytes can go back into it."""
    if not isinstance(value, np.ndarray) or not value.flags.writeable:
        return False
    has_lanes = element["kind"] == "vector" and element["lanes"] != 3 and elements.holds(value.dtype, element["lane"])
    return has_lanes or elements.holds(value.dtype, element)


def _cannot_widen(argument: Argument, value: object) -> bool:
    """Whether it is an array of another type that is used where it lies."""
    if isinstance(value, cl_array.Array) or (isinstance(value, np.ndarray) and argument.is_written):
        return not elements.holds(value.dtype, argument.element)
    return False


def _plan_again(
    queue: cl.CommandQueue, db: Name | None, library: weakref.ref[Library], kernel: Name, shape: str
) -> Plan:
    """A plan may outlive its library, and must not keep that alive: the two would form a cycle."""
    return (library() or Library(queue, db)).plan(kernel, shape)


class Library:
    """The kernels of one device and database. `queue` is the one that calls use unless they name another."""

    def __init__(self, queue: cl.CommandQueue, db: Name | None = None) -> None:
        self.queue, self.db = queue, db
        self._handle, path = c_void_p(), None if db is None else os.fsencode(db)
        check(lib().kwhet_open(queue.context.int_ptr, queue.device.int_ptr, path, byref(self._handle)))
        release_with(self, "kwhet_close", self._handle)
        self._prepared: dict[object, tuple[Plan, dict[str, tuple[int, ...]], str]] = {}
        self._arguments: dict[object, dict[str, Argument]] = {}

    def describe(self, kernel: Name, shape: Shape = None, /, **keys: int | str) -> dict[str, Any]:
        """The kernel's shape keys, arguments and parameters. The shape may be partial."""
        text = call_for_text("kwhet_describe", self._handle, os.fsencode(kernel), shape_text(shape, **keys).encode())
        return dict(json.loads(text))

    def plan(self, kernel: Name, shape: Shape = None, /, **keys: int | str) -> Plan:
        """Chooses and builds a variant. The shape is text, a mapping, or keywords."""
        text, handle = shape_text(shape, **keys), c_void_p()
        arguments = [Argument.described(about) for about in self.describe(kernel, text)["args"]]
        check(lib().kwhet_plan_create(self._handle, os.fsencode(kernel), text.encode(), byref(handle)))
        return Plan(
            handle,
            self.queue,
            arguments,
            functools.partial(_plan_again, self.queue, self.db, weakref.ref(self), kernel),
        )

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
        given, outlines = self._name(kernel, shape_text(shape), args, named)
        plan, extents, exact_choices = self._prepare(kernel, shape_text(shape), outlines)
        if exact_choices and any(_cannot_widen(arg, given.get(arg.name)) for arg in plan.arguments):
            exact = ",".join(filter(None, [shape_text(shape), exact_choices]))
            plan, extents, _ = self._prepare(kernel, exact, outlines)
        elif exact_choices:
            message = f'the arrays are converted to a wider type; shape="{exact_choices}" keeps their own'
            warnings.warn(message, WideningWarning, stacklevel=2)
        stays = any(isinstance(given[name], (cl_array.Array, cl.Image)) for name in outlines)
        there = {arg.name: self._place(arg, given, extents[arg.name]) for arg in plan.arguments}
        event = plan.enqueue(*there.values(), wait_for=wait_for)
        results = []
        for arg in (arg for arg in plan.arguments if arg.is_written):
            own = given.get(arg.name)
            if isinstance(own, np.ndarray):
                own[...] = self._fetch(arg, there[arg.name], event).reshape(-1).view(own.dtype).reshape(own.shape)
            elif own is None:
                own = there[arg.name] if stays else self._fetch(arg, there[arg.name], event)
            results.append(own)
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
            self._prepared.clear()
            self._arguments.clear()

    def tune_in_background(self, seconds: float = 0, trials: int = 0) -> None:
        """Has the shapes that are planned or run from now on tuned at low priority. A limit of 0 is the usual one."""
        options = native.TuneOptions(sizeof(native.TuneOptions), seconds, trials)
        check(lib().kwhet_tune_in_background(self._handle, byref(options)))
        self._prepared.clear()

    def _name(
        self, kernel: Name, shape: str, args: tuple[object, ...], named: Mapping[str, object]
    ) -> tuple[dict[str, Any], dict[str, Outline]]:
        """The arguments by name, and the outlines of those that are not scalars."""
        if len(self._arguments) > PLANS_KEPT:
            self._arguments.clear()
        known = self._arguments.get((kernel, shape))
        if known is None:
            known = {about["name"]: Argument.described(about) for about in self.describe(kernel, shape)["args"]}
            self._arguments[kernel, shape] = known
        given = by_name(
            [arg.name for arg in known.values() if arg.role != "output" and not arg.is_sampler], args, named
        )
        scalars = {arg.name for arg in known.values() if arg.role == "scalar"}
        return given, {name: _outline(value, known.get(name)) for name, value in given.items() if name not in scalars}

    def _infer(self, kernel: Name, shape: str, outlines: Mapping[str, Outline], exactly: bool = False) -> str:
        listed = (native.Array * len(outlines))()
        for entry, (name, (type_name, extents)) in zip(listed, outlines.items()):
            entry.name, entry.type = name.encode(), type_name and type_name.encode()
            entry.rank, entry.extents = len(extents), (c_size_t * len(extents))(*extents)
        function = "kwhet_infer_shape_keeping_types" if exactly else "kwhet_infer_shape"
        return call_for_text(function, self._handle, os.fsencode(kernel), shape.encode(), len(outlines), listed)

    def _exact_choices(self, kernel: Name, shape: str, outlines: Mapping[str, Outline], inferred: str) -> str:
        """What `shape` could add so that no array is widened, such as "type=f16"."""
        try:
            exact = self._infer(kernel, shape, outlines, exactly=True)
        except native.Error:
            return ""
        return ",".join(entry for entry in exact.split(",") if entry not in inferred.split(","))

    def _prepare(
        self, kernel: Name, shape: str, outlines: Mapping[str, Outline]
    ) -> tuple[Plan, dict[str, tuple[int, ...]], str]:
        """The plan, each argument's extents without the optional axes that no array has, and the exact choices."""
        signature = (kernel, shape, *outlines.items())
        if prepared := self._prepared.get(signature):
            # A file may have been edited since, which only a new plan notices.
            if os.fsdecode(kernel).lower().endswith(".lua"):
                return self.plan(kernel, prepared[0].shape), *prepared[1:]
            if prepared[0].tuning != "off":
                # After a failure, the plan works as before.
                with contextlib.suppress(native.Error):
                    prepared[0].refresh()
            return prepared
        plan = self.plan(kernel, self._infer(kernel, shape, outlines))
        keys = self.describe(kernel, plan.shape)["shape"]
        choices = {key["name"]: key["value"] for key in keys if key["kind"] == "choice"}
        axes = {arg["name"]: arg["extents"] for arg in self.describe(kernel, choices)["args"]}
        absent = {key["name"] for key in keys if key["default"] == key["value"] == 1}
        for name, (_, own) in outlines.items():
            absent -= set(axes[name]) if len(own) == len(axes[name]) else set()
        extents = {
            arg.name: tuple(size for size, axis in zip(arg.extents, axes[arg.name]) if axis not in absent)
            for arg in plan.arguments
        }
        if len(self._prepared) > PLANS_KEPT:
            self._prepared.clear()
        self._prepared[signature] = plan, extents, self._exact_choices(kernel, shape, outlines, plan.shape)
        return self._prepared[signature]

    def _make_output(self, argument: Argument, given: Mapping[str, Any], extents: tuple[int, ...]) -> Any:
        """One of bf16 gets the type that the caller uses for those."""
        if argument.image:
            return images.create(self.queue, argument, None)
        dtypes = (value.dtype for value in given.values() if isinstance(value, (np.ndarray, cl_array.Array)))
        alike = (dtype for dtype in dtypes if elements.is_bfloat(dtype) and elements.holds(dtype, argument.element))
        return cl_array.Array(self.queue, extents, next(alike, argument.dtype))

    def _place(self, argument: Argument, given: Mapping[str, Any], extents: tuple[int, ...]) -> Any:
        if argument.name not in given and argument.role == "output":
            return self._make_output(argument, given, extents)
        if argument.name not in given and not argument.is_sampler:
            raise TypeError(f"the argument '{argument.name}' is missing")
        value = given.get(argument.name)
        if argument.role == "scalar" or isinstance(value, (cl_array.Array, cl.Image)):
            return value
        if argument.is_written and not _is_writable(value, argument.element):
            raise TypeError(f"'{argument.name}' is written, so it must be a writable array of {argument.dtype}")
        if argument.image:
            return images.create(self.queue, argument, argument.convert(value))
        return cl_array.to_device(self.queue, argument.convert(value))

    def _fetch(self, argument: Argument, there: Any, event: cl.Event) -> Any:
        event.wait()
        return images.read(self.queue, argument, there) if argument.image else there.get()
