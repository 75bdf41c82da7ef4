"""A short rule that picks a group out: a few levels and thresholds in round numbers, chosen greedily."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from zentroid.analysis.profile.members import Members
from zentroid.analysis.profile.records import Condition, Rule
from zentroid.model.preparation import Preparation
from zentroid.model.variables import Category, Cycle, Flag, Rating, Variable

_COLUMNS_TRIED = 10
_MOST_COLUMNS = 3
_MOST_THRESHOLDS = 4
_WORTH_A_THRESHOLD = 0.02  # gain in the harmonic mean of precision and recall
_LEAST_SCORE = 0.5
_QUANTILES = np.linspace(0, 1, 101)
_ARCS = 24


class _Scale(NamedTuple):
    """A column, or whether it has one level, cut into bins."""

    thresholds: np.ndarray
    bins: np.ndarray  # per member, how many thresholds lie below its value; a missing value has a last bin of its own

    @classmethod
    def of(cls, values: np.ndarray, thresholds: np.ndarray) -> "_Scale":
        return cls(thresholds, np.where(np.isnan(values), len(thresholds) + 1, np.searchsorted(thresholds, values)))


def rules(members: Members, preparation: Preparation, centers_sd: np.ndarray) -> list[Rule | None]:
    """By label. `centers_sd` has a column per scaled coordinate."""
    owners, variables = preparation.owners, preparation.variables
    firsts = np.searchsorted(owners, owners)

    @cache
    def scale(coordinate: int) -> _Scale:
        variable, values = variables[owners[coordinate]], members.values[:, owners[coordinate]]
        if isinstance(variable, Category):
            values = (values == coordinate - firsts[coordinate]) + 0 * values
        if isinstance(variable, Category | Flag):
            return _Scale.of(values, np.zeros(1))
        return _Scale.of(values, _round_thresholds(values[~np.isnan(values)]))

    def rule(label: int) -> Rule | None:
        member, scales, origins = members.labels == label, {}, {}
        for coordinate in np.argsort(-np.abs(centers_sd[label]).round(9), kind="stable")[:_COLUMNS_TRIED].tolist():
            if isinstance(variable := variables[j := owners[coordinate]], Cycle):
                origins[j], scales[firsts[coordinate]] = _unrolled(variable, members.values[:, j], member)
            else:
                scales[coordinate] = scale(coordinate)
        bounds, picked = _search(scales, owners, member, members.frequencies)
        size, hits, chosen = (members.frequencies[rows].sum() for rows in (member, picked[member[picked]], picked))
        if not bounds or 2 * hits < _LEAST_SCORE * (size + chosen):
            return None
        conditions = [
            _condition(
                variables[j], {c - firsts[c]: ends for c, ends in bounds.items() if owners[c] == j}, origins.get(j, 0)
            )
            for j in dict.fromkeys(owners[list(bounds)])
        ]
        accuracy = 1 - (chosen + size - 2 * hits) / members.frequencies.sum()
        return Rule(tuple(conditions), float(hits / chosen), float(hits / size), float(accuracy))

    return [rule(label) if len(centers_sd) > 1 else None for label in range(len(centers_sd))]


def _search(
    scales: dict[int, _Scale], owners: np.ndarray, member: np.ndarray, weights: np.ndarray
) -> tuple[dict[int, list[float | None]], np.ndarray]:
    """The lower and upper bound by coordinate, and the rows within all of them."""
    size, picked, score = weights[member].sum(), np.arange(len(member)), 0.0
    bounds: dict[int, list[float | None]] = {}
    for _ in range(_MOST_THRESHOLDS if size else 0):
        used = set(owners[list(bounds)])
        inside, masses = member[picked], weights[picked]
        cuts = {
            coordinate: _best_cut(len(scale.thresholds), scale.bins[picked], inside, masses, size)
            for coordinate, scale in scales.items()
            if len(used) < _MOST_COLUMNS or owners[coordinate] in used
        }
        coordinate = max(cuts, key=lambda coordinate: cuts[coordinate][0])
        better, upper, position = cuts[coordinate]
        if better < score + _WORTH_A_THRESHOLD:
            break
        (thresholds, bins), score = scales[coordinate], better
        bounds.setdefault(coordinate, [None, None])[upper] = float(thresholds[position])
        below = bins[picked] <= position
        picked = picked[below if upper else ~below & (bins[picked] <= len(thresholds))]
    return bounds, picked


def _condition(variable: Variable, bounds: dict[int, list[float | None]], origin: float) -> Condition:
    """`bounds` are by the variable's own coordinates, and on a cycle they count from `origin`."""
    above, up_to = next(iter(bounds.values()))
    if isinstance(variable, Cycle):
        above, up_to = ((origin + (end or 0)) % variable.period for end in (above, up_to))
    if isinstance(variable, Category | Flag) or (isinstance(variable, Rating) and any(variable.labels)):
        return Condition(variable.name, levels=tuple(_levels_within(variable, bounds)))
    return Condition(variable.name, above, up_to)


def _levels_within(variable: Category | Flag | Rating, bounds: dict[int, list[float | None]]) -> Iterator[str]:
    for position, level in enumerate(variable.level_names):
        terms = [variable.levels[position]] if isinstance(variable, Rating) else variable.terms(position)
        if all(
            (low is None or terms[j] > low) and (high is None or terms[j] <= high) for j, (low, high) in bounds.items()
        ):
            yield level


def _unrolled(cycle: Cycle, values: np.ndarray, member: np.ndarray) -> tuple[float, _Scale]:
    """The cycle cut open opposite the group: where that is, and the values counted from there."""
    step, (cosine, sine) = cycle.period / _ARCS, np.nansum(cycle.terms(values[member]), axis=1)
    origin = round((math.atan2(sine, cosine) / (2 * math.pi) + 0.5) * _ARCS) % _ARCS * step
    return origin, _Scale.of(cycle.period - (origin - values) % cycle.period, np.arange(1, _ARCS) * step)


def _best_cut(
    thresholds: int, bins: np.ndarray, member: np.ndarray, weights: np.ndarray, size: float
) -> tuple[float, bool, int]:
    """The score, whether the threshold is an upper one, and its position."""
    counts = np.bincount(2 * bins + member, weights, 2 * thresholds + 4).reshape(-1, 2)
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
    marks = np.unique(np.sort(column)[(_QUANTILES * (len(column) - 1)).astype(int)]).tolist()
    return np.unique([roundest(low, high) for low, high in pairwise(marks)])


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but without, `high`."""
    coarsest = -math.floor(math.log10(max(abs(low), abs(high))))
    for digits in range(coarsest, coarsest + 16):
        for candidate in (round(low / 2 + high / 2, digits), round(low, digits)):
            if low <= candidate < high:
                return candidate + 0.0  # no "-0"
    return low
