"""libkwhet, through ctypes."""

from __future__ import annotations

import ctypes
import functools
import os
import shutil
import weakref
from collections.abc import Mapping
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any, Union

BUNDLED = Path(__file__).resolve().parent / "bundled"
SONAME = "libkwhet.so.0"
UNSUPPORTED = 5  # of kwhet_status

Name = Union[str, "os.PathLike[str]"]
Shape = Union[str, Mapping[str, Union[int, str]], None]


class Error(RuntimeError):
    """A failure of the library or the command. `status` is the kwhet_status, or the exit status."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


class Arg(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("value", c_void_p)]


class Array(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("type", c_char_p), ("rank", c_size_t), ("extents", POINTER(c_size_t))]


class TuneOptions(ctypes.Structure):
    """The start of kwhet_tune_options, whose `size` tells the library how much of it there is."""

    _fields_ = [("size", c_size_t), ("seconds", c_double), ("trials", c_size_t)]


# The result, then the parameters.
SIGNATURES: dict[str, list[Any]] = {
    "kwhet_open": [c_int, c_void_p, c_void_p, c_char_p, c_void_p],
    "kwhet_close": [None, c_void_p],
    "kwhet_plan_create": [c_int, c_void_p, c_char_p, c_char_p, c_void_p],
    "kwhet_plan_refresh": [c_int, c_void_p],
    "kwhet_tune_in_background": [c_int, c_void_p, c_void_p],
    "kwhet_plan_destroy": [None, c_void_p],
    "kwhet_enqueue_at": [c_int, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p, c_uint, c_void_p, c_void_p],
    "kwhet_plan_info": [c_char_p, c_void_p, c_char_p],
    "kwhet_describe": [c_int, c_void_p, c_char_p, c_char_p, c_void_p],
    "kwhet_infer_shape": [c_int, c_void_p, c_char_p, c_char_p, c_size_t, c_void_p, c_void_p],
    "kwhet_infer_shape_keeping_types": [c_int, c_void_p, c_char_p, c_char_p, c_size_t, c_void_p, c_void_p],
    "kwhet_error": [c_char_p],
    "free": [None, c_void_p],
}


def _library_path() -> str:
    places = [BUNDLED]
    if command := shutil.which("kwhet"):
        folder = Path(command).resolve().parent
        places += [folder, *folder.parent.glob("lib*"), *folder.parent.glob("lib/*-linux-*")]
    return next((str(place / SONAME) for place in places if (place / SONAME).exists()), SONAME)


@functools.cache
def lib() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(os.environ.get("KWHET_LIBRARY") or _library_path())
    except OSError as error:
        raise Error(f"cannot load libkwhet: {error}. Install it, or set KWHET_LIBRARY to its path") from error
    for name, (result, *parameters) in SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, parameters
    return loaded


def check(status: int, kind: type[Error] = Error) -> None:
    if status:
        raise kind(lib().kwhet_error().decode(errors="replace"), status)


def release_with(owner: object, function: str, handle: c_void_p) -> None:
    """Releases the handle when its owner goes. At exit, the driver may have gone first."""
    finalizer = weakref.finalize(owner, getattr(lib(), function), handle)
    finalizer.atexit = False  # type: ignore[misc]


def call_for_text(name: str, *arguments: object) -> str:
    """Calls a function whose last parameter receives a string that the caller frees."""
    result = c_void_p()
    check(getattr(lib(), name)(*arguments, ctypes.byref(result)))
    text = ctypes.string_at(result).decode(errors="replace")
    lib().free(result)
    return text


def shape_text(shape: Shape, **more: int | str) -> str:
    given = [shape] if isinstance(shape, str) else [f"{key}={value}" for key, value in (shape or {}).items()]
    return ",".join([*given, *(f"{key}={value}" for key, value in more.items())])
