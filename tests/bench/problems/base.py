"""What a problem of the benchmark has."""

from dataclasses import dataclass, field

from rig import HERE


@dataclass
class Problem:
    """A subclass adds `shape`, `arrays`, `work` (bytes and operations) and `check`."""

    # The least ratio of another's time to kwhet's, by the other's name.
    targets: dict = field(kw_only=True)
    bandwidth = "copy"
    has_limit = True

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
