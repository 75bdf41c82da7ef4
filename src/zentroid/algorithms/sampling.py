"""Samples that keep every group."""

import numpy as np


def stratified_sample(
    labels: np.ndarray, limit: int, rng: np.random.Generator, per_group: int = 20
) -> tuple[np.ndarray, np.ndarray]:
    """At most `limit` ascending positions, and how many rows each stands for.

    Each label, -1 included, first gets up to `per_group` rows; the rest of the sample is in proportion.
    """
    if len(labels) <= limit:
        return np.arange(len(labels)), np.ones(len(labels))
    slots, sizes = labels + 1, np.bincount(labels + 1)
    spared = np.minimum(sizes, max(1, min(per_group, limit // (2 * len(sizes)))))
    quotas = spared + (sizes - spared) * (limit - spared.sum()) // (len(labels) - spared.sum())
    members = np.split(np.argsort(slots.astype(np.min_scalar_type(len(sizes))), kind="stable"), np.cumsum(sizes)[:-1])
    draws = rng.random(len(labels))
    picks = [rows[np.argpartition(draws[rows], n - 1)[:n]] for rows, n in zip(members, quotas, strict=True) if n]
    kept = np.sort(np.concatenate(picks))
    return kept, sizes[slots[kept]] / quotas[slots[kept]]
