"""Tunes a kernel that is given as a string, in one call."""

from __future__ import annotations

import contextlib
import os
import pickle
import shlex
import sys
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from . import command, signature, trials
from .launch import Launch, is_array, to_buffer
from .library import Library
from .macros import Geometry, Macros, Sizes
from .native import Error, Name
from .plan import Plan, note_event

# How many roundings of an array's largest number a float may differ by from `expected`.
ROUNDINGS = 2048
HALF_ROUNDINGS = 4


def _outline(value: Any) -> object:
    """What a launch may depend on: the bytes of a scalar, and the size of anything else."""
    if value is None or isinstance(value, (cl.Buffer, cl.LocalMemory)):
        return value and value.size
    return value.nbytes if is_array(value) or isinstance(value, Array) else value.tobytes()


def _first_places(args: Sequence[Any]) -> list[int]:
    """For each argument, the first one that is the same memory."""
    owners = [arg.base_data if isinstance(arg, Array) else arg for arg in args]
    keys = [id(each) if is_array(each) or isinstance(each, cl.Buffer) else -1 - i for i, each in enumerate(owners)]
    return [keys.index(key) for key in keys]


def _array_sizes(args: Sequence[Any]) -> list[object]:
    return [size if isinstance(size, int) else None for size in map(_outline, args)]


class TunedKernel:
    """Call it with the kernel's own arguments. `trials` lists what was measured, the fastest first."""

    def __init__(self, plan: Plan, kernel: cl.Kernel, geometry: Geometry, args: Sequence[Any]) -> None:
        self.plan, self.config, self.trials = plan, plan.config, list[dict[str, Any]]()
        self._kernel, self._geometry = kernel, geometry
        self._parameters = [signature.Parameter(kernel, i) for i in range(kernel.num_args)]
        self._free = {each.name for each in plan.arguments if each.role == "scalar"}
        self._read_only = {each.name for each in plan.arguments if not each.is_written}
        self._assumed, self._sizes = self._facts(args), _array_sizes(args)

    def _facts(self, args: Sequence[Any]) -> object:
        named = zip(self._parameters, args)
        return [_outline(value) for each, value in named if each.name not in self._free], _first_places(args)

    def _geometry_for(self, args: Sequence[Any], items: Sizes | None, group: Sizes | None) -> Geometry:
        if items is not None:
            return Macros({}, items, self._geometry[1] if group is None else group).geometry({})
        if any(size and size != tuned for size, tuned in zip(_array_sizes(args), self._sizes) if tuned):
            raise ValueError("these arrays have other sizes than those that were tuned, so give `items=` too")
        return self._geometry if group is None else Macros({}, self._geometry[0], group).geometry({})

    def _enqueue_winner(self, queue: cl.CommandQueue, values: Sequence[Any], waits: list[cl.Event]) -> cl.Event:
        named = {each.name: value for each, value in zip(self._parameters, values)}
        return self.plan.enqueue(*(named[each.name] for each in self.plan.arguments), queue=queue, wait_for=waits)

    def _enqueue_own(
        self, queue: cl.CommandQueue, values: Sequence[Any], geometry: Geometry, waits: list[cl.Event]
    ) -> cl.Event:
        message = "these sizes or integers are not those that were tuned, so the kernel runs as it is written"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
        for i, value in enumerate(values):
            self._kernel.set_arg(i, value)
        return cl.enqueue_nd_range_kernel(queue, self._kernel, *geometry, wait_for=waits)

    def __call__(
        self,
        *args: Any,
        items: Sizes | None = None,
        group: Sizes | None = None,
        queue: cl.CommandQueue | None = None,
        wait_for: Iterable[cl.Event] | None = None,
    ) -> cl.Event:
        """A NumPy array that is written is changed in place, and the call then waits for that."""
        given, queue = signature.checked_arguments(self._parameters, args), queue or self.plan.queue
        places, geometry = _first_places(given), self._geometry_for(given, items, group)
        fits = geometry == self._geometry and self._facts(given) == self._assumed
        values: list[Any] = []
        for i, arg in enumerate(given):
            there = arg.base_data if isinstance(arg, Array) else arg
            values.append(
                values[places[i]] if places[i] < i else to_buffer(queue.context, arg) if is_array(arg) else there
            )
        waits = [*(wait_for or ()), *(event for arg in given if isinstance(arg, Array) for event in arg.events)]
        event = (
            self._enqueue_winner(queue, values, waits) if fits else self._enqueue_own(queue, values, geometry, waits)
        )
        for each, arg, value in zip(self._parameters, given, values):
            # What the template says holds only for the launch that it was made from.
            is_written = not fits or each.name not in self._read_only
            if isinstance(arg, Array) and is_written:
                note_event(arg, event)
            if is_array(arg) and is_written and arg.flags.writeable:
                cl.enqueue_copy(queue, arg, value, wait_for=[event])
        return event


def _check_expected(name: str, got: Any, expected: Any) -> None:
    want = np.asarray(expected)
    got = got.view(want.dtype) if got.dtype == np.uint8 and got.nbytes == want.nbytes else got
    if got.size != want.size:
        raise ValueError(f"'{name}' has {got.size} numbers, but {want.size} are expected")
    got, want = got.reshape(-1), want.reshape(-1)
    agrees = got == want
    if got.dtype.kind in "fc":
        largest = np.abs(want[np.isfinite(want)]).max(initial=0)
        allowed = (HALF_ROUNDINGS if got.itemsize == 2 else ROUNDINGS) * np.finfo(got.dtype).eps / 2 * largest
        agrees = np.isclose(got, want, 0, allowed, equal_nan=True)
    if not agrees.all():
        at = int(agrees.argmin())
        raise Error(f"as it is written, the kernel gives {got[at]} for {name}[{at}], where {want[at]} is expected")


def _capture(launch: Launch, folder: Path) -> tuple[Path, list[Any]]:
    """The template for the launch, and the arguments after it. A kernel that crashes ends only another process."""
    job, results = folder / "launch.pickle", folder / "results.pickle"
    job.write_bytes(pickle.dumps(launch))
    room = (1 << 30) + sum(arg.nbytes for arg in launch.args if is_array(arg))
    # PyOpenCL's cache of binaries would hide the source.
    setting = f"import os, sys; os.environ['PYOPENCL_NO_CACHE'] = '1'; sys.path[:] = {sys.path!r}"
    script = f"{setting}; from kwhet.launch import main; main()"
    words = [
        f"--out={folder}",
        f"--record-limit={room}",
        "--json",
        "--",
        sys.executable,
        "-c",
        script,
        str(job),
        str(results),
    ]
    done = command.start("capture", *words)
    if not results.exists():
        raise Error(f"the kernel fails as it is written:\n{done.stderr.strip()[-2000:]}")
    found = command.printed(done)["kinds"][0]
    if found["reason"]:
        raise Error(f"'{launch.kernel}' cannot be tuned: {found['reason']}")
    return Path(found["template"]), pickle.loads(results.read_bytes())


def _stored_plan(library: Library, name: str, shape: str) -> Plan | None:
    with contextlib.suppress(Error):
        plan = library.plan(name, shape)
        return plan if plan.origin == "tuned" else None
    return None


def tune_kernel(
    source: str,
    name: str,
    items: Sizes,
    args: Sequence[Any],
    *,
    group: Sizes | None = None,
    macros: Mapping[str, Any] | None = None,
    expected: Mapping[str, Any] | None = None,
    build_options: str = "",
    queue: cl.CommandQueue | None = None,
    db: Name | None = None,
    progress: bool | None = None,
    **options: Name | float | bool | None,
) -> TunedKernel:
    """Tunes the kernel for these arguments, which it leaves unchanged, unless the database has its winner.

    `macros` gives each a value, or a list to search; `items` and `group` may be functions of a dictionary of those.
    `expected` gives arrays' right contents by name. The other options are those of `kwhet tune`, such as `time="30s"`.
    """
    queues = (arg.queue for arg in args if isinstance(arg, Array) and arg.queue)
    queue = queue or next(queues, None) or cl.CommandQueue(cl.create_some_context(interactive=False))
    space, flags = Macros(macros or {}, items, group), shlex.split(build_options)
    source = space.source(source)
    kernel = signature.build(queue.context, source, flags, name)
    parameters = [signature.Parameter(kernel, i) for i in range(kernel.num_args)]
    given = signature.checked_arguments(parameters, args)
    arrays = {each.name: i for i, each in enumerate(parameters) if isinstance(_outline(given[i]), int)}
    if unknown := set(expected or {}) - set(arrays):
        raise ValueError(f"`expected` names '{unknown.pop()}', but the arrays are {', '.join(arrays)}")
    copies = [signature.on_host(queue, arg) for arg in given]
    copies = [copies[place] for place in _first_places(given)]
    library, device = Library(queue, db), queue.device.name.strip()
    # A report names the database that the command uses, and that of one built-in is quick to make.
    database = command.run("report", *([f"--db={os.fspath(db)}"] if db else []), "builtin:clip")["database"]
    with tempfile.TemporaryDirectory() as folder:
        launch = Launch(queue.device.name, source, flags, name, *space.geometry(space.first), copies)
        path, results = _capture(launch, Path(folder))
        for array, contents in (expected or {}).items():
            _check_expected(array, results[arrays[array]], contents)
        stored_name, text = space.extend(path.stem, path.read_text("utf-8"))
        path.write_text(text, "utf-8")
        shape = library.describe(path)["typical"][0]
        plan = None if options.get("fresh") else _stored_plan(library, stored_name, shape)
        if not plan:
            shows = trials.has_audience() if progress is None else progress
            with trials.shown(name, database, stored_name, device) if shows else contextlib.nullcontext():
                library.tune(path, **options)
            plan = library.plan(stored_name, shape)
    tuned = TunedKernel(plan, kernel, space.geometry(space.first), given)
    tuned.trials = trials.read(database, stored_name, device)
    return tuned
