"""How much of a result survives when the rows are drawn again (Hennig 2007)."""

from collections.abc import Callable

import numpy as np

from zentroid.blocks.threads import map_threads
from zentroid.methods.data import Sample
from zentroid.metrics.agreement import cross_table
from zentroid.metrics.partition import overlaps

STABLE, DOUBTFUL = 0.75, 0.6  # mean Jaccard indices

Refit = Callable[[Sample, np.ndarray, int], np.ndarray]  # (rows, their reported labels, seed) -> labels


def bootstrap(
    sample: Sample, labels: np.ndarray, refit: Refit, refits: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Per group, the mean Jaccard index with its best match in a refit, and its mean share of rows in it."""
    k, n = labels.max() + 1, len(labels)

    def once(draw: tuple[np.ndarray, int]) -> np.ndarray:
        times, seed = draw
        rows = np.flatnonzero(times)
        weights = sample.weights[rows] * times[rows]
        drawn = Sample(sample.rows[rows], sample.values[rows], weights)
        others = refit(drawn, labels[rows], seed) if len(rows) > 2 else labels[rows]
        shape = (k + 1, max(others.max(), 0) + 2)  # noise comes first on both sides
        table = cross_table(labels[rows] + 1, others + 1, weights, shape)
        jaccard, masses = overlaps(table)[1:, 1:], table[1:].sum(axis=1)
        shared = table[1:, 1:][np.arange(k), jaccard.argmax(axis=1)]
        return np.array([jaccard.max(axis=1), shared / np.where(masses > 0, masses, 1), masses > 0])

    draws = [(np.bincount(rng.integers(n, size=n), minlength=n), int(rng.integers(2**32))) for _ in range(refits)]
    jaccard, kept, present = np.sum(map_threads(once, draws), axis=0)
    return jaccard / np.maximum(present, 1), kept / np.maximum(present, 1)
