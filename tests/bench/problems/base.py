"""What a problem of the benchmark has."""

import re
from dataclasses import dataclass, field, fields

from rig import HERE


def abbreviated(digits):
    size = int(digits[0])
    return f"{size >> 20}Mi" if size % (1 << 20) == 0 else f"{size / 1e6:g}M" if size % 100_000 == 0 else digits[0]


@dataclass
class Problem:
    """A subclass adds `shape`, `arrays`, `work` (bytes and operations) and `check`."""

    # The least ratio of another's time to kwhet's, by the other's name.
    targets: dict = field(kw_only=True, default_factory=dict)
    bandwidth = "copy"
    has_limit = True

    @classmethod
    def at(cls, shape):
        """The problem of a shape's keys, as far as it has fields for them."""
        return cls(**{each.name: shape[each.name] for each in fields(cls) if each.name in shape})

    def title(self):
        return f"`{self.kernel}` " + re.sub(r"\d{6,}", abbreviated, self.shape()).replace(",", ", ")

    @property
    def kernel(self):
        return type(self).__name__.lower()

    def plain(self):
        path = HERE / "plain" / f"{self.kernel}.lua"
        return path if path.exists() else None

    def rivals(self, _rig, _buffers, _options):
        """Other plans of kwhet's that a target compares with, by name."""
        return {}

    def opencl_peers(self, _rig, *_buffers):
        return {}

    def cpu_peers(self, *_arrays):
        return {}

    def gpu_peers(self, *_arrays):
        return {}
