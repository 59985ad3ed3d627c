"""Runs a bare `kwhet tune` without presets, and compares its winners with what an empty database gives."""

import os
import statistics
import time

import numpy as np
import problems
from rig import Plan, on_device, print_table, time_in_turn


def compare(rig, problem, shape, rounds):
    arrays = problem.arrays(np.random.default_rng(1))
    buffers, absent = on_device(rig, arrays), rig.database + ".absent"
    plans = {
        "tuned": Plan(rig, problem.kernel, shape, buffers),
        "default": Plan(rig, problem.kernel, shape, buffers, absent),
    }
    del os.environ["KWHET_PRESETS"]
    plans["first"] = Plan(rig, problem.kernel, shape, buffers, absent)
    os.environ["KWHET_PRESETS"] = "off"
    assert [plans[name].info("origin") for name in ("tuned", "default")] == ["tuned", "default"]
    plans["first"](1)
    problem.check(arrays, buffers)
    return plans["first"].info("origin"), time_in_turn(plans, rounds)


def run(rig, options):
    if not rig.command("report")["winners"]:
        start = time.monotonic()
        results = rig.command("tune", "--seed", options.seed)["results"]
        trials = sum(result["trials"] for result in results)
        print(
            f"A bare tuning took {time.monotonic() - start:.0f} s, for {trials} trials at {len(results)} shapes.",
            flush=True,
        )
    rows, shares = [["problem", "tuned, ms", "origin", "first run", "default"]], []
    for winner in rig.command("report")["winners"]:
        problem = problems.BY_KERNEL[winner["kernel"]].at(winner["shape_json"])
        origin, ms = compare(rig, problem, winner["shape"], options.rounds)
        shares.append([ms["tuned"] / ms[name] for name in ("first", "default")])
        rows.append([problem.title(), f"{ms['tuned']:.3g}", origin, *(f"{share:.0%}" for share in shares[-1])])
    print_table(rows)
    for name, column in zip(("With presets", "Without"), zip(*shares)):
        print(f"{name}: a geometric mean of {statistics.geometric_mean(column):.1%}, and at least {min(column):.1%}.")
