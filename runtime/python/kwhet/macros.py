"""The values that a kernel's macros may take, and the launch that goes with each choice of them."""

from __future__ import annotations

import hashlib
import itertools
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Optional, Union

MOST_CHOICES = 4096

Choice = Mapping[str, Any]
Sizes = Union[int, Sequence[int], Callable[[Choice], Union[int, Sequence[int]]]]
Geometry = tuple[tuple[int, ...], Optional[tuple[int, ...]]]


def _lua(value: object) -> str:
    if isinstance(value, (list, tuple)):
        return "{ " + ", ".join(map(_lua, value)) + " }"
    if isinstance(value, str):
        return '"' + "".join(f"\\{byte:03}" for byte in value.encode()) + '"'
    return "nil" if value is None else str(value)


def _macro_value(value: Any) -> int | str:
    return operator.index(value) if hasattr(value, "__index__") else str(value)


def _sizes(given: Sizes, choice: Choice) -> tuple[int, ...]:
    sizes: Any = given(choice) if callable(given) else given
    return tuple(map(operator.index, sizes if hasattr(sizes, "__len__") else [sizes]))


class Macros:
    """A macro with a list of values is searched, and its first value is the one in the kernel as written."""

    def __init__(self, macros: Mapping[str, Any], items: Sizes, group: Sizes | None) -> None:
        self._items, self._group = items, group
        self._values = {
            name: [_macro_value(each) for each in (value if isinstance(value, (list, tuple, range)) else [value])]
            for name, value in macros.items()
        }
        for name, values in self._values.items():
            if not name.isidentifier() or not values or any("\n" in str(each) for each in values):
                raise ValueError(f"the macro '{name}' must have a C name, and at least one value of one line")
        if math.prod(map(len, self._values.values())) > MOST_CHOICES:
            raise ValueError(f"the macros' values may combine in at most {MOST_CHOICES} ways")
        self._searched = [name for name, values in self._values.items() if len(values) > 1]
        self.first = self.choice({})

    def choice(self, config: Mapping[str, Any]) -> Choice:
        return {
            name: config.get(name, values[0]) if name in self._searched else values[0]
            for name, values in self._values.items()
        }

    def geometry(self, choice: Choice) -> Geometry:
        return _sizes(self._items, choice), None if self._group is None else _sizes(self._group, choice)

    def source(self, source: str) -> str:
        """The source with the first values, which a -D option overrides."""
        lines = [f"#ifndef {name}\n#define {name} {value}\n#endif\n" for name, value in self.first.items()]
        return "".join(lines) + "#line 1\n" + source if lines else source

    def _search_lines(self) -> list[str]:
        choices = itertools.product(*(self._values[name] for name in self._searched))
        geometries = [self.geometry(self.choice(dict(zip(self._searched, values)))) for values in choices]
        params = ", ".join(f"param({_lua(name)}, {_lua(self._values[name])})" for name in self._searched)
        return [
            f"t.params, t.defines = {{ {params} }}, true",
            f"local geometries, launch = {_lua(geometries)}, t.launch",
            "function t.launch(p, s)",
            "  local launches, index = launch(p, s), 0",
            "  for _, own in ipairs(t.params) do",
            "    for i, value in ipairs(own.values) do",
            "      if value == p[own.name] then index = index * #own.values + i - 1 end",
            "    end",
            "  end",
            "  launches[1].items, launches[1].group = geometries[index + 1][1], geometries[index + 1][2]",
            "  return launches",
            "end",
        ]

    def extend(self, name: str, template: str) -> tuple[str, str]:
        """A captured template that also searches the macros, and its name. The layer serves no such name."""
        if not self._searched:
            return name, template
        added = "\n".join(self._search_lines())
        name = f"{name.partition('-')[0]}_{hashlib.sha256((name + added).encode()).hexdigest()[:16]}"
        head = template.replace("\nreturn plain.template {\n", "\nlocal t = {\n")
        return name, f"{head}t.name = {_lua(name)}\n{added}\nreturn plain.template(t)\n"
