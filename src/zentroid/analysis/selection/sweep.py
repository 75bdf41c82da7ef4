"""The table of a method's figures for each k."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from zentroid.methods.base import Clustering
from zentroid.methods.path import Path, Step
from zentroid.metrics.partition import within_sum_of_squares

ALWAYS = 10

_MOST_IN_A_ROW = 40
_SAME_END = 1e-3  # starts whose withinss differs by less have found the same solution, but for a few border rows


@dataclass(frozen=True)
class SweepRow:
    k: int
    withinss: float
    drop: float | None  # share of the previous k's withinss that this k removes
    explained: float
    silhouette: float | None
    smallest: int  # rows
    starts_at_best: int | None = None
    distinct_solutions: int | None = None
    worst_start: float | None = None  # share by which the worst start's withinss exceeds the best


@dataclass(frozen=True)
class Sweep:
    path: Path
    steps: dict[int, Step]  # by ascending k
    silhouettes: dict[int, np.ndarray]  # of the scored rows

    @classmethod
    def of(cls, path: Path, wanted: Iterable[int], k_max: int | None) -> "Sweep":
        """Over 1 to 10, all round each wanted k, and in growing strides between them."""
        near = {k + shift for k in wanted for shift in (-2, -1, 0, 1, 2)}
        top = max(ALWAYS, k_max or 0, *near)
        unbroken = max(ALWAYS, min(k_max or 0, _MOST_IN_A_ROW), top if top <= 2 * ALWAYS else 0)
        strides = np.geomspace(unbroken, top, 5).round().astype(int).tolist()
        most = path.most_groups
        ks = [k for k in sorted({*range(1, unbroken + 1), *strides, *near}) if 1 <= k <= most]
        steps = path.steps(ks)
        # The first ten are scored apart from the rest, so that their figures are the same in every sweep.
        return cls(path, steps, path.silhouettes(ks[:ALWAYS]) | path.silhouettes(ks[ALWAYS:]))

    def through(self, clustering: Clustering) -> "Sweep":
        """With the figures of the reported groups in the place of their k's, which may rest on a sample."""
        data, k = self.path.data, clustering.k
        labels = clustering.labels[data.scored.rows]
        if k not in self.steps or (data.is_whole and np.array_equal(labels, self.steps[k].labels)):
            return self
        withinss = within_sum_of_squares(data.X, data.weights, clustering.labels)
        step = Step(labels, withinss, int(np.bincount(clustering.labels, data.counts).min()), self.steps[k].starts)
        return Sweep(
            self.path, self.steps | {k: step}, self.silhouettes | {k: self.path.score(data.scored, [labels])[0]}
        )

    def rows(self) -> tuple[SweepRow, ...]:
        rows: list[SweepRow] = []
        weights = self.path.data.scored.weights
        for k, step in self.steps.items():
            before = rows[-1] if rows else None
            withinss = min(step.withinss, before.withinss) if before else step.withinss
            row = SweepRow(
                k=k,
                withinss=withinss,
                drop=1 - withinss / before.withinss if before and before.k == k - 1 and before.withinss else None,
                explained=1 - withinss / rows[0].withinss if rows and rows[0].withinss else 0.0,
                silhouette=float(np.average(self.silhouettes[k], weights=weights)) if k > 1 else None,
                smallest=step.smallest,
            )
            rows.append(row if step.starts is None else _with_starts(row, np.sort(step.starts)))
        return tuple(rows)


def _with_starts(row: SweepRow, ends: np.ndarray) -> SweepRow:
    distinct, level = 0, 0.0
    for end in ends:
        if end > level * (1 + _SAME_END):
            distinct, level = distinct + 1, end
    at_best = int((ends <= 1 + _SAME_END).sum())
    return replace(row, starts_at_best=at_best, distinct_solutions=distinct, worst_start=max(0.0, float(ends[-1] - 1)))
