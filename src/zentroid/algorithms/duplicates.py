"""Identical rows, which the searches treat as one row of greater weight."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Distinct:
    rows: np.ndarray  # in order of first appearance
    firsts: np.ndarray  # where each first appears
    inverse: np.ndarray  # rows[inverse] is the table
    counts: np.ndarray

    def copies(self) -> tuple[np.ndarray, np.ndarray]:
        """Each later appearance of a row, after its first one."""
        originals = self.firsts[self.inverse]
        later = np.flatnonzero(originals != np.arange(len(originals)))
        return originals[later], later


def distinct_rows(X: np.ndarray) -> Distinct:
    """Sorts by a hash. A collision can leave copies unmerged, which costs time only; it never merges unequal rows."""
    everyone = np.arange(len(X))
    shift = np.uint64(len(X).bit_length())
    keys = np.sort(row_hashes(X) >> shift << shift | everyone.view(np.uint64))  # faster than argsort, and stable
    suspects = np.flatnonzero((keys[1:] ^ keys[:-1]) >> shift == 0)
    if not len(suspects):
        return Distinct(X, everyone, everyone, np.ones(len(X), np.intp))
    order = (keys - (keys >> shift << shift)).astype(np.intp)
    leads = np.ones(len(X), bool)
    leads[suspects + 1] = (X.take(order[suspects], axis=0) != X.take(order[suspects + 1], axis=0)).any(axis=1)
    originals = np.empty_like(order)
    originals[order] = order[leads][np.cumsum(leads) - 1]
    is_first = originals == everyone
    inverse = (np.cumsum(is_first) - 1)[originals]
    return Distinct(X[is_first], everyone[is_first], inverse, np.bincount(inverse))


def row_hashes(X: np.ndarray) -> np.ndarray:
    bits = (X + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
    bits ^= bits >> np.uint64(32)
    return bits @ np.cumprod(np.full(X.shape[1], 0x9E3779B97F4A7C15, np.uint64))
