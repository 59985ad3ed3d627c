"""Runs the fastest known variant of an OpenCL kernel, on PyOpenCL's queues and arrays."""

from .command import tune
from .library import Library
from .native import Error
from .plan import Argument, Plan

__all__ = ["Argument", "Error", "Library", "Plan", "tune"]
