"""Tunes only the typical shapes, and compares what seeded other shapes then get with their own winners."""

import math
import random
import re
import shutil
import statistics

import numpy as np
import problems
from rig import Plan, on_device, print_table, time_in_turn


def draw(source, least, most):
    return round(math.exp(source.uniform(math.log(least), math.log(most))))


def other_fir(source):
    return problems.Fir(draw(source, 1 << 15, 1 << 25), draw(source, 4, 512))


def other_argmin(source):
    elements = draw(source, 1 << 18, 1 << 26)
    cols = draw(source, 4, elements)
    return problems.Argmin(round(elements / cols), cols)


def compare(rig, problem, options):
    # Its own tuning starts from the typical shapes' winners too, so it can only be harder to match.
    own = options.folder / "own.db"
    shutil.copy(rig.database, own)
    rig.tune(problem.kernel, problem.shape(), "--time", options.time, database=own)
    arrays = problem.arrays(np.random.default_rng(1))
    buffers = on_device(rig, arrays)
    plans = {name: Plan(rig, problem.kernel, problem.shape(), buffers, name) for name in (rig.database, own)}
    plans[rig.database](1)
    problem.check(arrays, buffers)
    served, tuned = time_in_turn(plans, options.rounds, 0.01).values()
    return plans[rig.database].info("origin"), served, tuned, [plan.info("config") for plan in plans.values()]


def run(rig, options):
    for kernel, other in {"fir": other_fir, "argmin": other_argmin}.items():
        if not re.search(options.only, kernel):
            continue
        rig.command("tune", kernel)
        source, shares, rows = random.Random(options.seed), [], [["shape", "origin", "ms", "own winner", "share"]]
        for problem in [other(source) for _ in range(12)]:
            origin, served, tuned, configs = compare(rig, problem, options)
            shares.append(tuned / served)
            rows.append([problem.shape(), origin, f"{served:.4g}", f"{tuned:.4g}", f"{shares[-1]:.0%}"])
            if shares[-1] < 0.9:
                print(f"{kernel} {problem.shape()} got {configs[0]}, and its own winner is {configs[1]}", flush=True)
        print_table(rows)
        mean = statistics.geometric_mean(shares)
        print(f"{kernel}: a geometric mean of {mean:.1%} (target: 90%), and at least {min(shares):.1%} (70%).\n")
