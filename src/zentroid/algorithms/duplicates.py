"""Identical rows, which the searches treat as one row of greater weight."""

from dataclasses import dataclass
from typing import Any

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


def distinct_rows(X: Any, hashes: np.ndarray | None = None) -> Distinct:
    """Sorts by `row_hashes`, or by others that are the same for equal rows; sparse rows need those.

    A collision can leave copies unmerged, which costs time only; it never merges unequal rows.
    """
    n, hashes = X.shape[0], row_hashes(X) if hashes is None else hashes
    everyone, shift = np.arange(n), np.uint64(n.bit_length())
    keys = np.sort(hashes >> shift << shift | everyone.view(np.uint64))  # faster than argsort, and stable
    suspects = np.flatnonzero((keys[1:] ^ keys[:-1]) >> shift == 0)
    if not len(suspects):
        return Distinct(X, everyone, everyone, np.ones(n, np.intp))
    order = (keys - (keys >> shift << shift)).astype(np.intp)
    leads = np.ones(n, bool)
    leads[suspects + 1] = (take_rows(X, order[suspects]) != take_rows(X, order[suspects + 1])).sum(axis=1) > 0
    originals = np.empty_like(order)
    originals[order] = order[leads][np.cumsum(leads) - 1]
    is_first = originals == everyone
    inverse = (np.cumsum(is_first) - 1)[originals]
    firsts = everyone[is_first]
    return Distinct(take_rows(X, firsts), firsts, inverse, np.bincount(inverse))


def take_rows(X: Any, rows: np.ndarray) -> Any:
    """`X[rows]` for an array or a sparse matrix. On few columns, `take` is several times as fast as indexing."""
    return X.take(rows, axis=0) if isinstance(X, np.ndarray) and X.flags.c_contiguous else X[rows]


def row_hashes(X: np.ndarray) -> np.ndarray:
    bits = (X + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
    bits ^= bits >> np.uint64(32)
    return bits @ np.cumprod(np.full(X.shape[1], 0x9E3779B97F4A7C15, np.uint64))
