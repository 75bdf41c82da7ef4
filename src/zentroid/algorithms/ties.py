"""Values that come in steps, such as counts and survey answers. Left as they are, every step looks like a valley."""

import zlib

import numpy as np

_FULLY_SPREAD = 16  # columns
_FEW_LEVELS = 7
_HEAP = 2.5  # times as frequent as the values round it
_PILE = 0.02  # of the rows
_WIDEST_STEP = 2.5  # times its neighbours: logs stretch the first steps of a count this much, and more is a real gap


def spread(X: np.ndarray, seed: int) -> np.ndarray:
    """Each repeated value moved at random within its own step, or as far as it takes to level a heap.

    In a wide table values move less: the noise adds up over the columns, while a single column counts for little.
    """
    moved = np.column_stack([_spread_column(column, seed) for column in X.T])
    return X + (moved - X) * min(1, _FULLY_SPREAD / X.shape[1])


def _spread_column(column: np.ndarray, seed: int) -> np.ndarray:
    levels, level, counts = np.unique(column, return_inverse=True, return_counts=True)
    if len(levels) in (1, len(column)):
        return column
    halves = np.pad(_steps(levels), 1, mode="edge") / 2
    below, above = halves[:-1].copy(), halves[1:].copy()
    if len(levels) > _FEW_LEVELS:
        around = np.lib.stride_tricks.sliding_window_view(np.pad(counts, 2, mode="reflect"), 5)
        heaped = counts / np.median(around, axis=1)
        heaped[heaped < _HEAP] = 1
        widest = np.maximum(below, above).clip(column.std() / 2)
        below, above = np.minimum(below * heaped, widest), np.minimum(above * heaped, widest)
        for end, inward, outward in ((0, above, below), (-1, below, above)):
            if heaped[end] > 1 and counts[end] > _PILE * len(column):
                inward[end], outward[end] = _pile_reach(np.abs(column - levels[end])) or inward[end], halves[end]
    # The draws depend on the column's own pattern of ties, and not on its place in the table.
    draws = np.random.default_rng([seed, zlib.crc32(level.astype(np.int32).tobytes())]).random(len(column))
    return np.where(counts[level] > 1, column - below[level] + draws * (below + above)[level], column)


def _steps(levels: np.ndarray) -> np.ndarray:
    """The distances between neighbouring values, with real gaps taken as no wider than the steps beside them."""
    steps = np.diff(levels)
    around = np.pad(steps, 1)
    beside = np.maximum(around[:-2], around[2:])
    return np.where((steps > _WIDEST_STEP * beside) & (beside > 0), beside, steps)


def _pile_reach(distances: np.ndarray) -> float:
    """A pile at a column's end, such as the zeros of a spending column, is its tail cut short, and reaches to the
    middle of the other values. Only a pile well clear of them is something else, and reaches nowhere.
    """
    first, middle, last = np.quantile(distances[distances > 0], [0.05, 0.5, 0.95])
    return float(middle) if first < 0.75 * (last - first) else 0.0
