"""Values that come in steps, such as counts and survey answers. Left as they are, every step looks like a gap."""

import numpy as np

_FEW_LEVELS = 7
_WIDEST_STEP = 2.5  # times its neighbours: logs stretch the first steps of a count this much, and more is a real gap


def is_stepped(column: np.ndarray) -> bool:
    """Whether the values lie on a grid, or on the logarithm of one."""
    steps = np.diff(np.unique(column))
    return len(steps) < _FEW_LEVELS or bool(np.median(np.abs(np.diff(np.log(steps)))) < 0.3)


def spread(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each repeated value moved at random within its own step."""
    return np.column_stack([_spread_column(column, rng.random(len(X))) for column in X.T])


def _spread_column(column: np.ndarray, draws: np.ndarray) -> np.ndarray:
    levels, level, counts = np.unique(column, return_inverse=True, return_counts=True)
    steps = np.diff(levels)
    if not len(steps) or len(levels) == len(column):
        return column
    if len(steps) > 1:
        around = np.pad(steps, 1)
        beside = np.maximum(around[:-2], around[2:])
        steps = np.where(steps > _WIDEST_STEP * beside, beside, steps)
    halves = np.pad(steps, 1, mode="edge") / 2
    below, above = halves[level], halves[level + 1]
    return np.where(counts[level] > 1, column - below + draws * (below + above), column)
