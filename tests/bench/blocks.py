"""gemm on blocks of larger matrices, beside the same product of dense ones."""

import numpy as np
from rig import Buffer, Plan, Scalar, print_table, time_in_turn


def run(rig, options):
    side = 4096 if rig.is_gpu else 1024
    dense, source = f"m={side},n={side},k={side}", np.random.default_rng(1)
    rig.tune("gemm", dense, "--time", options.time)
    layouts = {
        "dense": (0, 0),
        "aligned offsets": (2 * side, 2 * side * 64 + 64),
        "aligned offsets, rows 4 further apart": (side + 4, 4),
        "odd offsets": (2 * side, 2 * side * 64 + 65),
        "odd offsets, and odd leading dimensions": (side + 905, 1),
    }
    plans = {}
    for name, (pitch, offset) in layouts.items():
        wholes = [2 * source.random(offset + side * (pitch or side), np.float32) - 1 for _ in "abc"]
        a, b, c = (Buffer(rig, whole) for whole in wholes)
        shape = f"{dense},lda={pitch},ldb={pitch},ldc={pitch}"
        plan = plans[name] = Plan(rig, "gemm", shape, [Scalar(np.float32(1)), a, b, Scalar(np.float32(0)), c])
        plan.start_at([0, offset, offset, 0, offset] if offset else None)
        plan(1)
        left, right, old, got = (whole[offset:].reshape(side, -1) for whole in (*wholes, c.read()))
        np.testing.assert_allclose(got[::97, :side], left[::97, :side].astype(float) @ right[:, :side], atol=2e-3)
        np.testing.assert_array_equal(got[:, side:], old[:, side:])
    ms = time_in_turn(plans, options.rounds)
    rows = [[name, f"{time:.3f}", f"{ms['dense'] / time:.1%}"] for name, time in ms.items()]
    print_table([[f"gemm at {side}", "ms", "of the dense speed"], *rows])
