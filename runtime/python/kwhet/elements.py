"""kwhet's types as NumPy's, and host values as arrays of them."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

# A type as `kwhet_describe` gives it.
Element = Mapping[str, Any]

_LETTERS = {"float": "f", "signed": "i", "unsigned": "u", "bool": "b", "complex": "c", "sampler": "u"}


def to_bf16(values: object) -> np.ndarray[Any, Any]:
    """The bits of the nearest bf16 numbers, as uint16. NumPy itself has no such type."""
    wide = np.asarray(values, np.float32)
    bits = wide.view(np.uint32).astype(np.uint64)
    return np.where(np.isnan(wide), 0x7FC0, (bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)


def from_bf16(bits: object) -> np.ndarray[Any, Any]:
    """The float32 numbers that those bits stand for."""
    return np.asarray(np.asarray(bits).view(np.uint16).astype(np.uint32) << np.uint32(16)).view(np.float32)


def is_bfloat(dtype: np.dtype[Any]) -> bool:
    """Whether it is the type that ml_dtypes adds to NumPy."""
    return dtype.name == "bfloat16"


def dtype_of(element: Element) -> np.dtype[Any]:
    """A vector's is that of `pyopencl.cltypes`, and bf16 is held as uint16."""
    if element["kind"] == "vector":
        lanes = element["lanes"]
        names = [f"s{i}" for i in range(lanes)] + ["padding0"] * (lanes == 3)
        titles = [*"xyzw"[:lanes], *[None] * len(names)][: len(names)]
        layout: Any = {"names": names, "formats": [dtype_of(element["lane"])] * len(names), "titles": titles}
    elif element["kind"] == "struct":
        fields = element["fields"]
        layout = {
            "names": [field["name"] for field in fields],
            "formats": [(dtype_of(field["type"]), (field["count"],) if field["count"] else ()) for field in fields],
            "offsets": [field["offset"] for field in fields],
            "itemsize": element["size"],
        }
    else:
        layout = "u2" if element["name"] == "bf16" else f"{_LETTERS[element['kind']]}{element['size']}"
    dtype: np.dtype[Any] = np.dtype(layout)
    return dtype


def _lanes(dtype: np.dtype[Any]) -> list[str]:
    return [name for name in dtype.names or () if name != "padding0"]


def name_of(dtype: np.dtype[Any]) -> str | None:
    """The name that kwhet infers a shape from. A struct has none that NumPy knows."""
    if dtype.names:
        return f"{name_of(dtype[0])}x{len(_lanes(dtype))}" if dtype.names[0] == "s0" else None
    if is_bfloat(dtype) or dtype.kind == "b":
        return "bool" if dtype.kind == "b" else "bf16"
    return f"{dtype.kind}{(4 if dtype.kind == 'c' else 8) * dtype.itemsize}"


def holds(dtype: np.dtype[Any], element: Element) -> bool:
    """Whether an array of `dtype` lies in memory just as one of `element` does."""
    if dtype.itemsize != element["size"]:
        return False
    if element["kind"] != "struct":
        return dtype == dtype_of(element) or (element["name"] == "bf16" and is_bfloat(dtype))
    own: Mapping[str, Any] = dtype.fields or {}
    return all(
        field["name"] in own
        and own[field["name"]][1] == field["offset"]
        and own[field["name"]][0].shape == ((field["count"],) if field["count"] else ())
        and holds(own[field["name"]][0].base, field["type"])
        for field in element["fields"]
    )


def _convert_numbers(value: object, element: Element, name: str) -> np.ndarray[Any, Any]:
    given, dtype, is_bf16 = np.asarray(value), dtype_of(element), element["name"] == "bf16"
    if is_bfloat(given.dtype):
        given = from_bf16(given)
    if given.dtype.kind not in ("biufc" if dtype.kind == "c" else "biuf"):
        raise TypeError(f"'{name}' must hold {'' if dtype.kind == 'c' else 'real '}numbers, but holds {given.dtype}")
    with np.errstate(invalid="ignore", over="ignore"):
        converted = to_bf16(given) if is_bf16 else given.astype(dtype, order="C", copy=False)
        numbers = from_bf16(converted) if is_bf16 else converted
        may_round = numbers.dtype.kind in "fc" and not isinstance(value, np.ndarray)
        if may_round and given.dtype.kind in "fc":
            return converted
        # NumPy compares an integer with a float as floats, so the way back is checked too.
        back = (numbers if given.dtype.kind == "c" else numbers.real).astype(given.dtype)
        changes = not all(np.array_equal(given, other, equal_nan=True) for other in (numbers, back))
    wanted = "bf16" if is_bf16 else dtype
    if changes and not may_round:
        raise TypeError(f"'{name}' must be {wanted}, and its {given.dtype} values would change")
    if changes:
        warnings.warn(f"'{name}' has whole numbers that are rounded to fit {wanted}", stacklevel=2)
    return converted


def _split_lanes(value: Any, count: int, name: str) -> list[Any]:
    given = np.asarray(value)
    if given.dtype.names:
        lanes = [given[lane] for lane in _lanes(given.dtype)]
    elif given.dtype.kind == "c":
        lanes = [np.asarray(given.real), np.asarray(given.imag)]
    else:
        lanes = [given[..., i] for i in range(given.shape[-1] if given.ndim else 0)]
    if len(lanes) != count:
        raise TypeError(f"'{name}' must have {count} numbers in each element, as fields or along its last axis")
    return lanes if isinstance(value, np.ndarray) else [lane.tolist() for lane in lanes]


def _split_fields(value: Any, names: list[str], name: str) -> list[Any]:
    if isinstance(value, tuple) and len(value) == len(names):
        return list(value)
    if isinstance(value, list) and value:
        return [list(column) for column in zip(*(_split_fields(each, names, name) for each in value))]
    known = list(value) if isinstance(value, Mapping) else np.asarray(value).dtype.names or ()
    if lacking := [field for field in names if field not in known]:
        raise TypeError(f"'{name}' lacks the field '{lacking[0]}'")
    return [value[field] for field in names]


def convert(value: Any, element: Element, name: str) -> np.ndarray[Any, Any]:
    """A host value as a dense array of `element`. Lists and scalars may be rounded, and arrays may not."""
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"'{name}' is a masked array, whose mask would be lost; pass its filled() values")
    if isinstance(value, (np.ndarray, np.generic)) and holds(value.dtype, element):
        return np.asarray(value, order="C")
    dtype = dtype_of(element)
    if not dtype.names:
        return np.asarray(_convert_numbers(value, element, name), order="C")
    if element["kind"] == "vector":
        given, types = _split_lanes(value, element["lanes"], name), [element["lane"]] * element["lanes"]
    else:
        given, types = _split_fields(value, [*dtype.names], name), [field["type"] for field in element["fields"]]
    parts = {field: convert(*pair, f"{name}.{field}") for field, pair in zip(dtype.names, zip(given, types))}
    first = parts[dtype.names[0]]
    result = np.zeros(first.shape[: first.ndim - dtype[0].ndim], dtype)
    for field, part in parts.items():
        if part.shape != result[field].shape:
            raise TypeError(f"'{name}.{field}' must have the shape {result[field].shape}, but has {part.shape}")
        result[field] = part.view(dtype[field].base)
    return result
