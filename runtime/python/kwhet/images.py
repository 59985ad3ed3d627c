"""The images and samplers that a template describes, as PyOpenCL's."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyopencl as cl

from . import elements
from .arguments import Argument

_ORDERS = {1: "R", 2: "RG", 4: "RGBA"}


def _format(argument: Argument) -> cl.ImageFormat:
    lane, options = argument.element.get("lane", argument.element), argument.image or {}
    if lane["kind"] == "float":
        channel = "FLOAT" if lane["size"] == 4 else "HALF_FLOAT"
    else:
        family = f"{lane['kind'][0]}norm" if options["normalized"] else lane["kind"]
        channel = f"{family.upper()}_INT{8 * lane['size']}"
    order = "BGRA" if options["order"] == "bgra" else _ORDERS[argument.element.get("lanes", 1)]
    return cl.ImageFormat(getattr(cl.channel_order, order), getattr(cl.channel_type, channel))


def create(queue: cl.CommandQueue, argument: Argument, pixels: np.ndarray[Any, Any] | None) -> cl.Image:
    sides = argument.extents[::-1]
    image = cl.create_image(queue.context, cl.mem_flags.READ_WRITE, _format(argument), sides)
    if pixels is not None:
        cl.enqueue_copy(queue, image, pixels, origin=(0,) * len(sides), region=sides)
    return image


def read(queue: cl.CommandQueue, argument: Argument, image: cl.Image) -> np.ndarray[Any, Any]:
    """The pixels, with their channels along a last axis if they have several."""
    lanes = (argument.element["lanes"],) if "lanes" in argument.element else ()
    pixels = np.empty(argument.extents + lanes, elements.dtype_of(argument.element.get("lane", argument.element)))
    cl.enqueue_copy(queue, pixels, image, origin=(0,) * len(argument.extents), region=argument.extents[::-1])
    return pixels


def sampler(context: cl.Context, argument: Argument) -> cl.Sampler:
    about = argument.element
    address = getattr(cl.addressing_mode, about["address"].upper())
    return cl.Sampler(context, about["normalized"], address, getattr(cl.filter_mode, about["filter"].upper()))
