"""Every column group by group: the clustered ones on the fitted rows, and the others on all rows that have a group."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from zentroid.analysis.audit.screen import Rows
from zentroid.analysis.grouping.numbering import Numbering
from zentroid.analysis.grouping.stage import Grouping
from zentroid.analysis.profile import inference
from zentroid.analysis.profile.records import Measure, Outcome, Profile, Role
from zentroid.analysis.profile.tabulation import Tabulation
from zentroid.analysis.result import Column
from zentroid.model.variables import Cycle, Flag, Number, Variable

_EVEN = 0.1  # the length of a cycle's mean vector, below which its direction is mere chance


def clustered_profiles(grouping: Grouping, rows: Rows, columns: Sequence[Column]) -> Iterator[Profile]:
    """They have no marks: the groups were made to differ in these columns, so a test would say nothing."""
    totals, preparation = grouping.totals, grouping.model.preparation
    bases = _bases(grouping, rows)
    for j, (variable, tally) in enumerate(zip(preparation.variables, totals.sums.variables, strict=True)):
        effects = totals.centers_sd[:, preparation.owners == j]
        effects = effects[:, 0] if isinstance(variable, Number) else np.sqrt((effects**2).mean(axis=1))
        figures = _Figures(variable, tally, totals.sums.weight, bases[:, j], effects, None)
        yield figures.profile("clustered", bases[:, j], columns[j].decimals, grouping.numbering)


def other_profile(variable: Variable, tabulation: Tabulation, role: Role, numbering: Numbering) -> Profile:
    shares = tabulation.weight / (tabulation.weight.sum() or 1)
    mean = float(shares @ tabulation.mean)
    sd = math.hypot(*np.sqrt(shares) * np.hypot(tabulation.sd, tabulation.mean - mean))
    effects, spreads = (tabulation.mean - mean) / (sd or 1), tabulation.sd / (sd or 1)
    if isinstance(variable, Cycle):  # its tally sums cosines and sines, and it has no above or below to mark
        points = tabulation.tally / np.maximum(tabulation.weight, 1e-300)[:, None]
        middle = shares @ points
        effects = np.linalg.norm(points - middle, axis=1) / math.sqrt(max(1 - middle @ middle, 1e-12))
        spreads = np.full(len(shares), np.inf)
    effects = np.where(shares > 0, effects, np.nan)
    figures = _Figures(variable, tabulation.tally, tabulation.weight, tabulation.effective_rows, effects, spreads)
    return figures.profile(role, tabulation.rows, decimals(min(sd, abs(mean) or sd)), numbering)


def outcomes(profile: Profile, tabulation: Tabulation, numbering: Numbering) -> Iterator[Outcome]:
    """One for a number, rating or flag, and one for each level of a category."""
    for measure in profile.headlines:
        values, rows = np.array([measure.values[number] for number in numbering.numbers]), tabulation.effective_rows
        if isinstance(profile.variable, Cycle):
            intervals, parts = np.full((len(values), 2), np.nan), np.zeros(len(values))
        else:
            is_rate = measure.level is not None
            intervals = (
                inference.rate_intervals(values, rows)
                if is_rate
                else inference.mean_intervals(values, tabulation.sd, rows)
            )
            parts = np.nan_to_num(values) * (tabulation.weight / (tabulation.weight.sum() or 1))
        bounds = {number: (low, high) for number, (low, high) in _by_number(intervals, numbering).items()}
        yield Outcome(measure, bounds, _by_number(parts / (parts.sum() or np.nan), numbering))


def decimals(spread: float) -> int:
    """Enough to show a twentieth of a column's spread."""
    return max(0, -math.floor(math.log10(spread / 20))) if spread > 0 else 0


@dataclass(frozen=True)
class _Figures:
    """A variable's, with a row per label."""

    variable: Variable
    tally: np.ndarray
    weight: np.ndarray
    rows: np.ndarray  # that tests count
    effects: np.ndarray  # of its mean
    spreads: np.ndarray | None  # within the groups, in overall standard deviations; None where nothing is to be tested

    def profile(self, role: Role, bases: np.ndarray, decimals: int, numbering: Numbering) -> Profile:
        variable, overall = self.variable, self.variable.summary(self.tally.sum(axis=0))
        summaries = [variable.summary(row) for row in self.tally]
        shares = np.array([summary.shares for summary in summaries])
        measures = []
        if isinstance(variable, Number | Cycle):
            means = np.array([summary.center for summary in summaries])
            is_even = isinstance(variable, Cycle) and np.hypot(*self.tally.sum(axis=0)) < _EVEN * self.weight.sum()
            marks = (
                None
                if self.spreads is None
                else inference.mean_marks(self.effects, self.spreads, self.rows, self._tests)
            )
            measures.append(
                self._measure(None, means, np.nan if is_even else overall.center, self.effects, marks, numbering)
            )
            strength = inference.correlation_ratio(measures[0].separation, len(means), self.rows.sum())
        else:
            strength = inference.cramers_v(self.tally, self.rows.sum())
        for j in [1] if isinstance(variable, Flag) else range(len(variable.level_names)):
            own, all_rows = shares[:, j], overall.shares[j]
            sd = math.sqrt(all_rows * (1 - all_rows)) or 1
            marks = None if self.spreads is None else inference.share_marks(own, self.rows, self._tests)
            level = variable.level_names[j]
            measures.append(self._measure(level, own, all_rows, (own - all_rows) / sd, marks, numbering))
        return Profile(variable, role, tuple(measures), _by_number(bases, numbering), strength, decimals)

    def _measure(
        self,
        level: str | None,
        values: np.ndarray,
        overall: Any,
        effects: np.ndarray,
        marks: np.ndarray | None,
        numbering: Numbering,
    ) -> Measure:
        effects = np.nan_to_num(effects)
        separation = min(float(self.weight @ effects**2 / (self.weight.sum() or 1)), 1.0)
        return Measure(
            self.variable.name,
            level,
            _by_number(values, numbering),
            overall,
            _by_number(effects, numbering),
            separation,
            {} if marks is None else _by_number(marks, numbering),
        )

    @cached_property
    def _tests(self) -> int:
        """In this column. Of two groups or two levels, the second only repeats the first."""
        groups, levels = len(self.rows), len(self.variable.level_names)
        return (groups if groups > 2 else 1) * (
            (levels if levels > 2 else min(levels, 1)) + isinstance(self.variable, Number)
        )


def _bases(grouping: Grouping, rows: Rows) -> np.ndarray:
    """Fitted rows with a value, by label and column. Of a streamed table, the missing values are the sample's share."""
    labels, k = grouping.labels, grouping.k
    grouped = rows.fitted & (labels >= 0)
    incomplete = np.flatnonzero(grouped & (rows.missing > 0))
    sizes = grouping.tally.fitted[1:, None]
    missing = np.zeros((k, rows.values.shape[1]))
    if len(incomplete):
        np.add.at(missing, labels[incomplete], np.isnan(rows.values[incomplete]))
        missing *= sizes / np.maximum(np.bincount(labels[grouped], minlength=k), 1)[:, None]
    return (sizes - missing).round().astype(int)


def _by_number(by_label: np.ndarray, numbering: Numbering) -> dict[int, Any]:
    return dict(sorted(zip(numbering.numbers.tolist(), by_label.tolist(), strict=True)))
