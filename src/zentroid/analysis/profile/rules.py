"""A short rule that picks a group out: a few thresholds in round numbers, chosen greedily."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from zentroid.analysis.profile.members import Members
from zentroid.analysis.result import Condition, Rule

_COLUMNS_TRIED = 10
_MOST_COLUMNS = 3
_MOST_THRESHOLDS = 4
_WORTH_A_THRESHOLD = 0.02  # gain in the harmonic mean of precision and recall
_LEAST_SCORE = 0.5
_QUANTILES = np.linspace(0, 1, 101)


def rules(members: Members, names: Sequence[str], centers_sd: np.ndarray) -> list[Rule | None]:
    @cache
    def binned(j: int) -> tuple[np.ndarray, np.ndarray]:
        """Thresholds, and for each row how many lie below its value; a gap gets a bin of its own."""
        column = members.values[:, j]
        thresholds = _round_thresholds(column[~np.isnan(column)])
        return thresholds, np.where(np.isnan(column), len(thresholds) + 1, np.searchsorted(thresholds, column))

    def rule(label: int) -> Rule | None:
        tried = np.argsort(-np.abs(centers_sd[label]).round(9), kind="stable")[:_COLUMNS_TRIED]
        return _rule({names[j]: binned(j) for j in tried}, members.labels == label, members.frequencies)

    return [rule(label) if len(centers_sd) > 1 else None for label in range(len(centers_sd))]


def _rule(columns: dict[str, tuple[np.ndarray, np.ndarray]], member: np.ndarray, weights: np.ndarray) -> Rule | None:
    size, picked = weights[member].sum(), np.arange(len(member))
    if not size:
        return None
    bounds: dict[str, list[float | None]] = {}
    score = 0.0
    for _ in range(_MOST_THRESHOLDS):
        open_columns = columns if len(bounds) < _MOST_COLUMNS else bounds
        cuts = {name: _best_cut(*columns[name], picked, member, weights, size) for name in open_columns}
        name = max(cuts, key=lambda name: cuts[name][0])
        better, upper, position = cuts[name]
        if better < score + _WORTH_A_THRESHOLD:
            break
        (thresholds, bins), score = columns[name], better
        bounds.setdefault(name, [None, None])[upper] = float(thresholds[position])
        below = bins[picked] <= position
        picked = picked[below if upper else ~below & (bins[picked] <= len(thresholds))]
    if score < _LEAST_SCORE:
        return None
    hits, chosen = weights[picked[member[picked]]].sum(), weights[picked].sum()
    return Rule(
        tuple(Condition(name, *limits) for name, limits in bounds.items()),
        precision=float(hits / chosen),
        recall=float(hits / size),
        accuracy=float(1 - (chosen + size - 2 * hits) / weights.sum()),
    )


def _best_cut(
    thresholds: np.ndarray, bins: np.ndarray, picked: np.ndarray, member: np.ndarray, weights: np.ndarray, size: float
) -> tuple[float, bool, int]:
    """The score, whether the threshold is an upper one, and its position."""
    counts = np.bincount(2 * bins[picked] + member[picked], weights[picked], 2 * len(thresholds) + 4).reshape(-1, 2)
    running = counts[:-1].cumsum(axis=0)
    sides = np.stack([running[-1] - running[:-1], running[:-1]])
    scores = np.round(2 * sides[..., 1] / (sides.sum(axis=-1) + size), 9)
    if not scores.size:
        return 0.0, False, 0
    upper = bool(scores[1].max() > scores[0].max())
    equally_good = np.flatnonzero(scores[int(upper)] == scores.max())
    return float(scores.max()), upper, int(equally_good[len(equally_good) // 2])


def _round_thresholds(column: np.ndarray) -> np.ndarray:
    """The roundest number between each two neighbouring percentiles, and those values that repeat."""
    if not len(column):
        return np.empty(0)
    marks = np.unique(np.quantile(column, _QUANTILES, method="lower")).tolist()
    return np.unique([_roundest(low, high) for low, high in pairwise(marks)])


def _roundest(low: float, high: float) -> float:
    """In [low, high)."""
    coarsest = -math.floor(math.log10(max(abs(low), abs(high))))
    for digits in range(coarsest, coarsest + 16):
        for candidate in (round(low / 2 + high / 2, digits), round(low, digits)):
            if low <= candidate < high:
                return candidate + 0.0  # no "-0"
    return low
