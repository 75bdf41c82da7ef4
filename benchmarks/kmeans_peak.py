"""One pass of the assignment kernel, with no row skipped, against what this machine can compute and read."""

from functools import partial

import numpy as np

from benchmarks.frame import best_time, blobs, print_table
from zentroid.algorithms.kmeans.prediction import classify
from zentroid.blocks.threads import map_threads, thread_count
from zentroid.kernels.jit import kernel
from zentroid.kernels.simd import LANES, load, multiply_add, repeat, total

ROUNDS = 50_000_000


def run() -> None:
    threads = thread_count()
    flops = threads * ROUNDS * 6 * LANES * 2 / best_time(partial(map_threads, multiply_and_add, [0.5] * threads))[0]
    memory = np.ones((threads, 2**27 // threads), np.float32)
    bandwidth = memory.nbytes / best_time(partial(map_threads, read_all, memory))[0]
    rows = []
    for n, d, k in [
        (16_000_000, 2, 8),
        (8_000_000, 8, 8),
        (2_000_000, 32, 32),
        (200_000, 128, 256),
        (200_000, 384, 32),
    ]:
        X = np.tile(blobs(n // 10, d, k, 6)[0].astype(np.float32), (10, 1))
        seconds = best_time(partial(classify, X, X[:k]))[0]
        rows.append(
            {
                "rows x columns": f"{n:,} x {d}",
                "k": k,
                "of peak arithmetic": f"{2 * n * d * k / seconds / flops:.0%}",
                "of peak reading": f"{X.nbytes / seconds / bandwidth:.0%}",
            }
        )
    print_table(f"Share of the measured peak: {flops / 1e9:.0f} GFLOP/s in float32, {bandwidth / 1e9:.0f} GB/s", rows)


@kernel(allocates=False)
def multiply_and_add(factor: float) -> float:
    """Six independent chains of two registers each keep the multipliers busy."""
    one = repeat(1, np.float32, LANES)
    a, b, c, d, e, f = one, one + 1, one + 2, one + 3, one + 4, one + 5
    for _ in range(ROUNDS):
        a, b, c = multiply_add(a, factor, one), multiply_add(b, factor, one), multiply_add(c, factor, one)
        d, e, f = multiply_add(d, factor, one), multiply_add(e, factor, one), multiply_add(f, factor, one)
    return total(a + b + c + d + e + f)


@kernel(allocates=False)
def read_all(values: np.ndarray) -> float:
    sums = repeat(0, np.float32, LANES)
    for at in range(0, values.size - LANES + 1, LANES):
        sums = sums + load(values, at, LANES)
    return total(sums)
