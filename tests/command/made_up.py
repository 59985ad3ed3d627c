"""Made-up results for reports, whose right explanation is known."""

import itertools
import json

from harness import CommandTest

HOSTILE = '=</script><img src=x onerror="document.title=1">\x1b[31m\'); DROP TABLE trial; --'


def results(device="Card A", device_id="a" * 16, speed=1.0, kernel="mine"):
    """`tile` matters most, `group` less, and `idle` not at all."""
    problem = {"kernel": kernel, "shape": "n=8", "shape_json": {"n": 8}, "builtin": False, "device": device}
    common = problem | {
        "device_id": device_id,
        "driver": "1.0",
        "conditions": "warm,generated",
        "edition": "",
        "spread": 0.01,
    }
    trials = []
    for i, (idle, group, tile) in enumerate(itertools.product((0, 1), (32, 64), (1, 2, 4, 8))):
        trial = common | {"config": {"idle": idle, "group": group, "tile": tile}, "variant": f"{i:016x}", "basis": ""}
        trial |= {"tuned_at": f"2030-01-01T00:00:{i:02}Z", "run_limit": None, "build_limit": None}
        if tile < 8:
            trial |= {"status": "ok", "detail": "", "ms": 4 / tile * (1.5 if group == 32 else 1) / speed}
        else:
            detail = HOSTILE if i == 3 else f"y[{i}] is {-i}e-07, but should be {'nan' if idle else 2}"
            trial |= {"status": "build_error" if i == 3 else "wrong", "detail": detail, "ms": None}
        trials.append(trial)
    winner = trials[6] | {"default_ms": 6, "reference_ms": 9, "flops": 2e6, "bytes": 5e7}
    limits = {
        "device_id": device_id,
        "driver": "1.0",
        "measured_at": winner["tuned_at"],
        "gbps": 100,
        "launch_ms": 0.01,
    }
    limits |= {"gflops": 1000 if speed == 1 else 2, "gflops_f64": None}
    return {
        "format": "kwhet-export",
        "version": 1,
        "limits": [limits],
        "templates": [],
        "winners": [winner],
        "trials": trials,
    }


class ReportTest(CommandTest):
    def load(self, *exports):
        self.kwhet("db", "import", *(self.write(f"{i}.json", json.dumps(each)) for i, each in enumerate(exports)))
