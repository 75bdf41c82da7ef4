"""What could be said of each group in a name: one candidate trait for each number, level and cycle."""

from dataclasses import dataclass

import numpy as np

from zentroid.analysis.profile.members import Members
from zentroid.analysis.profile.records import Answer, Degree, Span, Trait
from zentroid.model.preparation import Preparation
from zentroid.model.variables import OTHER, Category, Cycle, Flag, Number, Rating, Variable

MIDDLING = 0.35  # standard deviations from the overall mean
_VERY = 2.5
_WIDE_APART = 0.75  # groups on one side that are this far apart are told apart by "very"
_MOSTLY, _OFTEN = 0.7, 0.3  # shares of a group
_LIFT = 0.15  # by which a share must differ from that of all rows to be news


@dataclass(frozen=True)
class Candidates:
    """Arrays have a row per label and a column per scaled coordinate."""

    preparation: Preparation
    z: np.ndarray  # the means, in standard deviations from the overall mean
    values: np.ndarray  # the share of a level, the mean of a worded rating or a cycle, or a number's degree
    tolerance: np.ndarray  # per coordinate: a trait also fits a group whose value is this close
    truth: np.ndarray  # how well the trait reads, from 1 down to 0 where there is nothing true to say
    is_news: np.ndarray  # it sets the group off from the average

    @classmethod
    def of(cls, preparation: Preparation, members: Members, labels: np.ndarray, z: np.ndarray) -> "Candidates":
        order, runs = members.runs(labels)
        values, tolerance = degrees(z).astype(float), np.zeros(z.shape[1])
        truth, is_news = np.ones(z.shape), np.abs(z) >= MIDDLING
        for j, variable in enumerate(preparation.variables):
            if isinstance(variable, Number) and not _is_worded(variable, preparation):
                continue
            tally, own = variable.tally(members.values[:, j][order], runs), np.flatnonzero(preparation.owners == j)
            if isinstance(variable, Category | Flag):
                shares, overall = (
                    tally / np.maximum(tally.sum(axis=1, keepdims=True), 1e-300),
                    tally.sum(axis=0) / (tally.sum() or 1),
                )
                shares, overall = shares[:, -len(own) :], overall[-len(own) :]
                values[:, own], tolerance[own] = shares, _OFTEN
                truth[:, own] = _truth_of_levels(variable, shares, overall) * tally.any(axis=1, keepdims=True)
                is_news[:, own] = np.where(shares < _OFTEN, overall - shares, shares - overall) >= _LIFT
                continue
            means = np.array([variable.summary(row).center for row in tally])
            truth[:, own[0]], truth[:, own[1:]] = ~np.isnan(means), 0
            if isinstance(variable, Cycle):
                values[:, own[0]], tolerance[own[0]] = np.nan_to_num(means), variable.period / 24
                is_news[:, own[0]] = np.hypot(*z[:, own].T) >= MIDDLING
            elif isinstance(variable, Rating):
                values[:, own[0]] = np.abs(np.nan_to_num(means)[:, None] - variable.levels).argmin(axis=1)
        return cls(preparation, z, values, tolerance, truth, is_news)

    def merits(self, label: int) -> np.ndarray:
        """Highest where the group is far from the overall mean and from the other groups."""
        z = self.z.clip(-_VERY, _VERY) if self.preparation.nominal else self.z  # or a rare level would always win
        lead = np.abs(np.delete(z, label, axis=0) - z[label]).min(axis=0)
        # What parts all groups reads best side by side, and what a group has says more than what it lacks.
        return np.round((np.abs(z[label]) + lead / 3 + z.std(axis=0) / 3 + z[label] / 20) * self.truth[label], 9)

    def fits(self, label: int, coordinates: list[int] | slice) -> np.ndarray:
        """By label and coordinate: whether this group's trait could be said of the other one too."""
        values = self.values[:, coordinates]
        return np.abs(values - values[label]) <= self.tolerance[coordinates]

    def trait(self, label: int, coordinate: int) -> Trait:
        owners, value = self.preparation.owners, float(self.values[label, coordinate])
        variable = self.preparation.variables[owners[coordinate]]
        if isinstance(variable, Cycle):
            return Span(variable.name, value, value)
        if isinstance(variable, Category | Flag):
            level = variable.level_names[coordinate - int(np.searchsorted(owners, owners[coordinate], side="right"))]
            return Answer(variable.name, level, "mostly" if value >= _MOSTLY else "often" if value >= _OFTEN else "not")
        if _is_worded(variable, self.preparation):
            return Answer(variable.name, variable.level_names[int(value)])
        return Degree(variable.name, int(value))


def degrees(z: np.ndarray) -> np.ndarray:
    """From -2 to 2, for means in standard deviations with a row per group."""
    found = np.where(np.abs(z) < MIDDLING, 0, np.sign(z)).astype(int)
    for side in (-1, 1):
        nearest = np.where(found == side, side * z, _VERY).min(axis=0)
        farthest = np.where(found == side, side * z, 0).max(axis=0)
        very = np.where(farthest - nearest >= _WIDE_APART, np.clip((nearest + farthest) / 2, 1, _VERY), _VERY)
        found[side * z >= very] = 2 * side
    return found


def _is_worded(variable: Variable, preparation: Preparation) -> bool:
    """Its words then say more than "high", which on many scales means disagreement. Row scaling makes it relative."""
    return isinstance(variable, Rating) and bool(variable.labels) and all(variable.labels) and not preparation.row_scale


def _truth_of_levels(variable: Category | Flag, shares: np.ndarray, overall: np.ndarray) -> np.ndarray:
    # Of two levels, the other one says better what "not" would.
    negation = 0.8 if isinstance(variable, Flag) else 0.4 if variable.width > 2 else 0
    often = 0.7 * (shares - overall >= _LIFT)
    truth = np.where(shares >= _MOSTLY, 1, np.where(shares >= _OFTEN, often, negation * (overall > shares)))
    return truth * (np.array(variable.level_names[-shares.shape[1] :]) != OTHER)
