"""The rows of a database table as coordinates, for the assigners to write their costs in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sqlglot import exp

from zentroid.findings import Finding
from zentroid.model.preparation import Preparation, Projection
from zentroid.model.row_scaling import FLAT, RowScale
from zentroid.model.sql.query import Query
from zentroid.model.sql.terms import SqlAlgebra, Term, all_of, call, case, compared, least, total
from zentroid.model.variables.levels import Nominal

Formula = Callable[[int, Any], Any]  # of a coordinate's position and its values, be they a `Term` or an array


@dataclass(frozen=True)
class _Block:
    """The coordinates that are missing together, since they come from one column."""

    positions: Sequence[int]
    terms: Sequence[Term]  # one for each position, or else the one that numbers a category's level
    levels: np.ndarray | None = None  # the coordinates of each level


@dataclass(frozen=True)
class SqlRows:
    query: Query
    blocks: Sequence[_Block]
    drops_missing: bool = True  # from a sum; otherwise they make it NULL
    donors: tuple[Term, np.ndarray] | None = None  # which of these points gives a row its missing coordinates

    @classmethod
    def scaled(cls, query: Query, values: Sequence[Term], preparation: Preparation) -> "SqlRows":
        """As `preparation.scaled` gives them."""
        values, blocks = list(values), []
        if preparation.row_scale is not None and preparation.numeric:
            numbers = _row_scaled(query, [values[j] for j in preparation.numeric], preparation.row_scale)
            for j, number in zip(preparation.numeric, numbers, strict=True):
                values[j] = number
        for j, (variable, value) in enumerate(zip(preparation.variables, values, strict=True)):
            positions = np.flatnonzero(preparation.owners == j).tolist()
            is_nominal, levels = isinstance(variable, Nominal), np.arange(len(variable.level_names), dtype=float)
            terms = variable.terms(levels) if is_nominal else variable.terms(value, SqlAlgebra())
            terms = [(term - variable.center) * (variable.weight / variable.scale) for term in terms]
            blocks.append(_Block(positions, [value], np.array(terms)) if is_nominal else _Block(positions, terms))
        return cls(query, blocks)

    def summed(self, formula: Formula, positions: Any = None) -> Term:
        """The sum of the formula over the coordinates, or over those at which `positions` is true."""
        return total(self._summands(formula, positions))

    def squares(self, point: np.ndarray) -> Term:
        """The squared Euclidean distance."""
        return self.summed(lambda j, x: (x - point[j]) ** 2)

    def manhattan(self, point: np.ndarray, factors: Sequence[float]) -> Term:
        return self.summed(lambda j, x: abs(x - point[j]) * factors[j])

    def gaussian(self, mean: np.ndarray, variances: np.ndarray, weights: np.ndarray) -> Term:
        """Minus the log density where the coordinates are independent, each counted with its weight."""
        factors, constants = weights / (2 * variances), weights * np.log(2 * np.pi * variances) / 2
        return self.summed(lambda j, x: (x - mean[j]) ** 2 * factors[j] + constants[j])

    def correlated_gaussian(self, mean: np.ndarray, covariance: np.ndarray) -> Term:
        """Minus the log density, for rows that are `complete`."""
        whitening = np.tril(np.linalg.inv(np.linalg.cholesky(covariance)))
        squares = total(self._dot(axis, mean) ** 2 for axis in whitening)
        return squares * 0.5 + np.linalg.slogdet(2 * np.pi * covariance)[1] / 2

    def projected(self, projection: Projection) -> "SqlRows":
        """As columns of their own, for rows that are `completed`."""
        return self._as_columns([self._dot(np.array(axis), np.array(projection.origin)) for axis in projection.axes])

    def mapped(self, formula: Formula, positions: Sequence[int]) -> "SqlRows":
        """The formula's values as new coordinates, for these positions. None of them is a category's."""
        terms = {j: term for block in self.blocks for j, term in zip(block.positions, block.terms, strict=False)}
        columns = self.query.add_working({f"z{j + 1}": formula(j, terms[j]) for j in positions}) if positions else []
        return replace(self, blocks=[_Block([i], [column]) for i, column in enumerate(columns)])

    def completed(self, points: np.ndarray) -> "SqlRows":
        """With missing coordinates taken from the nearest of these points, as `Assigner.completed` does."""
        squares = self.query.add_working({f"squares_{i}": self.squares(point) for i, point in enumerate(points, 1)})
        (nearest,) = self.query.add_working({"nearest": cheapest(self.query, squares, range(1, len(points) + 1))})
        return replace(self, donors=(nearest, points))

    def complete(self) -> "SqlRows":
        """As columns of their own. Unless the rows were `completed`, one with a missing value gets no group."""
        if not self.drops_missing:
            return self
        if self.donors is None:
            self.query.findings.append(Finding("sql_complete_rows"))
        strict, width = replace(self, drops_missing=False), sum(len(block.positions) for block in self.blocks)
        return self._as_columns([strict.summed(lambda _, x: x, is_own) for is_own in np.eye(width, dtype=bool)])

    def _dot(self, vector: np.ndarray, origin: np.ndarray) -> Term:
        return self.summed(lambda j, x: (x - origin[j]) * vector[j], vector != 0)

    def _as_columns(self, terms: Sequence[Term]) -> "SqlRows":
        letter = "x" if self.drops_missing else "y"  # a mixture may project principal components once more
        columns = self.query.add_working({f"{letter}{i}": term for i, term in enumerate(terms, 1)})
        return SqlRows(self.query, [_Block([i], [column]) for i, column in enumerate(columns)], drops_missing=False)

    def _summands(self, formula: Formula, wanted: Any) -> Iterator[Term]:
        for block in self.blocks:
            chosen = [(i, j) for i, j in enumerate(block.positions) if wanted is None or wanted[j]]
            if not chosen:
                continue
            if block.levels is None:
                summand = total(formula(j, block.terms[i]) for i, j in chosen)
            else:  # worked out here for each level, which leaves the database one look-up
                summand = picked(block.terms[0], np.sum([formula(j, block.levels[i]) for i, j in chosen], axis=0))
            if self.donors is not None:
                nearest, points = self.donors
                yield summand.otherwise(picked(nearest, np.sum([formula(j, points[:, j]) for _, j in chosen], 0), 1))
            else:
                yield summand.otherwise(0) if self.drops_missing else summand


def picked(position: Term, values: Sequence[float] | np.ndarray, first: int = 0) -> Term:
    return case(enumerate(map(float, values), first), of=position)


def stepped(x: Any, edges: Sequence[float], values: Sequence[float] | np.ndarray) -> Any:
    """The value of the bin that x falls in, for a `Term` or an array. An edge belongs to the bin below it."""
    if not isinstance(x, Term):
        return np.asarray(values)[np.searchsorted(edges, x)]
    below = [(compared(exp.LTE, x, edge), float(value)) for edge, value in zip(edges, values, strict=False)]
    return case([*below, (compared(exp.GT, x, edges[-1]), float(values[-1]))])


def cheapest(query: Query, costs: Sequence[Term], outcomes: Sequence[int]) -> Term:
    """The outcome of the first of the least costs; NULL where the costs are."""
    if query.dialect.has_least:
        return case(zip(costs, outcomes, strict=True), of=least(costs))
    wins = [
        all_of([compared(exp.LTE, cost, other) for other in costs[i + 1 :] or [cost]]) for i, cost in enumerate(costs)
    ]
    return case(zip(wins, outcomes, strict=True))


def _row_scaled(query: Query, values: Sequence[Term], kind: RowScale) -> list[Term]:
    """The twin of `row_scaling.row_scaled`."""
    count = call("NULLIF", total(case([(value.is_missing, 0)], 1) for value in values), 0)
    (mean,) = query.add_working({"row_mean": total(value.otherwise(0) for value in values) / count})
    if kind == "share":
        is_empty = compared(exp.EQ, mean, 0)
        return [case([(is_empty, value * 0.0 + 1)], value / mean) * (1 / len(values)) for value in values]
    if kind == "center":
        return [value - mean for value in values]
    (sd,) = query.add_working({"row_sd": call("SQRT", total(((v - mean) ** 2).otherwise(0) for v in values) / count)})
    factor = case([(compared(exp.GT, sd, abs(mean) * FLAT), total([1.0]) / sd)], 0.0)
    return [(value - mean) * factor for value in values]
