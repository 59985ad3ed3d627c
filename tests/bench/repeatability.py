"""Tunes one shape with five seeds, then times the five winners as an application would."""

import numpy as np
import problems
from rig import Buffer, Plan, print_table, time_in_turn


def run(rig, options):
    problem = problems.Fir(1_200_000, 58, targets={})
    buffers = [Buffer(rig, array) for array in problem.arrays(np.random.default_rng(1))]
    tuned, plans = {}, {}
    for seed in range(1, 6):
        database = options.folder / f"seed{seed}.db"
        tuned[seed] = rig.tune(problem.kernel, problem.shape(), "--seed", seed, database=database)
        plans[seed] = Plan(rig, problem.kernel, problem.shape(), buffers, database=database)
    ms = time_in_turn(plans, options.rounds)
    rows = [["seed", "trials", "seconds", "reported ms", "application's ms", "winner"]]
    for seed, result in tuned.items():
        config = " ".join(map(str, result["config"].values()))
        rows.append(
            [seed, result["trials"], f"{result['seconds']:.0f}", f"{result['ms']:.4g}", f"{ms[seed]:.4g}", config]
        )
    print_table(rows)
    misreported = max(abs(tuned[seed]["ms"] / ms[seed] - 1) for seed in ms)
    print(f"\nThe winners are within {max(ms.values()) / min(ms.values()) - 1:.1%} of each other.")
    print(f"The reported times are within {misreported:.1%} of the application's.")
