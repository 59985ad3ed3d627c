"""Thirty plain kernels in many styles, each at the shape that `kwhet new` chooses for it."""

import re
import statistics

from rig import HERE, print_table

WORTHWHILE = 1.5


def run(rig, options):
    drafts = rig.command("new", options.folder / "a", "--from", HERE / "plain/assorted.cl", "--all")["templates"]
    rows, gains = [["kernel", "shape", "as written, ms", "default", "tuned", "trials", "failed"]], []
    for draft in (each for each in drafts if re.search(options.only, each["kernel"])):
        result = rig.command("tune", draft["template"], "--time", options.time)["results"][0]
        plain = result["reference_ms"]
        gains.append(plain / result["ms"])
        ratios = f"{plain / result['default_ms']:.2f}x", f"{gains[-1]:.2f}x"
        rows.append([draft["kernel"], result["shape"], f"{plain:.3g}", *ratios, result["trials"], result["failed"]])
    print_table(rows)
    print(
        f"\n{sum(gain >= WORTHWHILE for gain in gains)} of {len(gains)} gain {WORTHWHILE}x or more. The least gain is "
        f"{min(gains):.2f}x, and the geometric mean {statistics.geometric_mean(gains):.1f}x."
    )
