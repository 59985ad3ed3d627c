"""Runs the fastest known variant of an OpenCL kernel, on PyOpenCL's queues and arrays."""

from .arguments import Argument
from .command import tune
from .elements import from_bf16, to_bf16
from .library import Library, WideningWarning
from .native import Error
from .own_kernel import TunedKernel, tune_kernel
from .plan import Plan

__all__ = [
    "Argument",
    "Error",
    "Library",
    "Plan",
    "TunedKernel",
    "WideningWarning",
    "from_bf16",
    "to_bf16",
    "tune",
    "tune_kernel",
]
