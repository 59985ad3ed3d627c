"""A user's own kernel as it is written, and values for its parameters."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl import cltypes
from pyopencl.array import Array

from .launch import LocalBytes, is_array
from .native import Error


def build(context: cl.Context, source: str, options: Sequence[str], name: str) -> cl.Kernel:
    """With a cache of its own, since a program that PyOpenCL makes from a cached binary may not name its parameters."""
    try:
        with tempfile.TemporaryDirectory() as cache:
            program = cl.Program(context, source).build([*options, "-cl-kernel-arg-info"], cache_dir=cache)
    except cl.Error as error:
        raise Error(str(error)) from None
    if name not in program.kernel_names.split(";"):
        raise ValueError(f"the source has no kernel '{name}', but {program.kernel_names.replace(';', ', ') or 'none'}")
    return cl.Kernel(program, name)


class Parameter:
    def __init__(self, kernel: cl.Kernel, index: int) -> None:
        self.name = str(kernel.get_arg_info(index, cl.kernel_arg_info.NAME))
        self._type = str(kernel.get_arg_info(index, cl.kernel_arg_info.TYPE_NAME))
        self._is_pointer = self._type.endswith("*")
        # None for a struct or a name of the user's own.
        known = getattr(cltypes, self._type.rstrip("* ").replace("unsigned ", "u"), None)
        self._dtype = None if known is None else np.dtype(known)

    def checked(self, value: Any) -> Any:
        """The value, with a Python number as the parameter's type. Another type of number would be misread."""
        if isinstance(value, (cl.Image, cl.Sampler)):
            raise TypeError(f"'{self.name}' is an image or a sampler; tune this program with `kwhet tune --`")
        has_elements = is_array(value) or isinstance(value, Array)
        is_memory = has_elements or value is None or isinstance(value, (cl.Buffer, cl.LocalMemory))
        if is_memory != self._is_pointer:
            raise TypeError(f"'{self.name}' must be {'an array' if self._is_pointer else 'a scalar'} ({self._type})")
        if has_elements:
            self._check_array(value)
        return value if is_memory else self._scalar(value)

    def _check_array(self, array: Any) -> None:
        wanted, given = (
            dtype[0] if dtype is not None and dtype.names else dtype for dtype in (self._dtype, array.dtype)
        )
        if wanted is not None and wanted.itemsize > 1 and given != wanted:
            raise TypeError(f"'{self.name}' must hold {wanted}, but holds {array.dtype}")
        if not array.size or not array.flags.c_contiguous or (isinstance(array, Array) and array.offset):
            raise ValueError(f"'{self.name}' must be contiguous in C order, start its buffer and not be empty; copy it")

    def _scalar(self, value: Any) -> Any:
        if self._dtype is None or self._dtype.names:
            if not isinstance(value, (np.generic, np.ndarray)):
                raise TypeError(f"'{self.name}' must be a NumPy scalar with the layout of {self._type}")
            return value
        converted = np.asarray(value).astype(self._dtype)[()]
        if self._dtype.kind != "f" and converted != value:
            raise ValueError(f"'{self.name}' is {value}, which {self._type} cannot hold")
        return converted


def checked_arguments(parameters: Sequence[Parameter], args: Sequence[Any]) -> list[Any]:
    if len(args) != len(parameters):
        names = ", ".join(each.name for each in parameters)
        raise TypeError(f"expected {len(parameters)} arguments ({names}), but got {len(args)}")
    return [parameter.checked(value) for parameter, value in zip(parameters, args)]


def on_host(queue: cl.CommandQueue, value: Any) -> Any:
    """The argument as a `Launch` takes it."""
    if isinstance(value, cl.Buffer):
        copy = np.empty(value.size, np.uint8)
        cl.enqueue_copy(queue, copy, value)
        return copy
    if isinstance(value, cl.LocalMemory):
        return LocalBytes(value.size)
    return value.get(queue) if isinstance(value, Array) else np.array(value) if is_array(value) else value
