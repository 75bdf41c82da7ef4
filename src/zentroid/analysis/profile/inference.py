"""Whether a group differs by more than chance, and how precisely its mean is known. Arrays have a row per group."""

from statistics import NormalDist

import numpy as np

_ALPHA = 0.05
_FEWEST_ROWS = 5  # below it, the normal approximation is no guide


@np.errstate(invalid="ignore", divide="ignore")
def mean_marks(effects: np.ndarray, spreads: np.ndarray, rows: np.ndarray, tests: int) -> np.ndarray:
    """1 where a group lies above the other rows beyond chance, -1 where below, and else 0.

    `effects` and `spreads` are the groups' distances from the overall mean and their standard deviations, both in
    overall standard deviations. The z-test uses the larger of the group's own variance and the overall one, since
    either alone is too small on one side of a skewed column.
    """
    errors = np.fmax(spreads, 1) * np.sqrt(1 / rows - 1 / rows.sum())
    return _marked(effects / errors, tests) * (rows >= _FEWEST_ROWS) * (rows.sum() - rows >= _FEWEST_ROWS)


@np.errstate(invalid="ignore", divide="ignore")
def share_marks(shares: np.ndarray, rows: np.ndarray, tests: int) -> np.ndarray:
    """Likewise for the share of a level, by the G-test with Yates's correction, which also holds for rare levels."""
    hits, others = np.nan_to_num(shares) * rows, rows.sum() - rows
    overall = hits.sum() / rows.sum()
    excess = np.sign(hits - overall * rows) * np.maximum(np.abs(hits - overall * rows) - 0.5, 0)
    expected = np.array([overall * rows, (1 - overall) * rows, overall * others, (1 - overall) * others])
    observed = expected + np.outer([1, -1, -1, 1], excess)
    g = 2 * np.nansum(observed * np.log(observed / expected), axis=0)
    return _marked(np.sign(excess) * np.sqrt(np.maximum(g, 0)), tests)


def _marked(z: np.ndarray, tests: int) -> np.ndarray:
    """Bonferroni's correction shares the 5 % among the tests."""
    return np.where(np.abs(z) > NormalDist().inv_cdf(1 - _ALPHA / 2 / max(tests, 1)), np.sign(z), 0).astype(int)


@np.errstate(invalid="ignore", divide="ignore")
def rate_intervals(rates: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Wilson's (1927), which stay between 0 and 1 and are not empty at a rate of 0."""
    pull = NormalDist().inv_cdf(1 - _ALPHA / 2) ** 2 / rows
    middle, half = rates + pull / 2, np.sqrt(pull * rates * (1 - rates) + pull**2 / 4)
    return np.column_stack(
        [np.clip((middle - half) / (1 + pull), 0, rates), np.clip((middle + half) / (1 + pull), rates, 1)]
    )


@np.errstate(invalid="ignore", divide="ignore")
def mean_intervals(means: np.ndarray, sds: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Student's, from standard deviations that divide by n. NaN for a single row."""
    from scipy.special import stdtrit

    half = stdtrit(rows - 1, 1 - _ALPHA / 2) * sds / np.sqrt(rows - 1)
    return np.column_stack([means - half, means + half])


def cramers_v(table: np.ndarray, rows: float) -> float:
    """Of a cross table, with Bergsma's (2013) correction for what chance alone gives."""
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return 0.0
    shares = table / table.sum()
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    height, width = table.shape[0] - 1, table.shape[1] - 1
    excess = ((shares - expected) ** 2 / expected).sum() - height * width / max(rows - 1, 1)
    return float(np.sqrt(np.clip(excess / min(height, width), 0, 1)))


def correlation_ratio(separation: float, k: int, rows: float) -> float:
    """From the share of the variance between k groups, less what chance alone gives."""
    return float(np.sqrt(np.clip(separation - (k - 1) / max(rows - 1, 1), 0, 1)))
