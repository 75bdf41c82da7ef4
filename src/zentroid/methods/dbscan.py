"""DBSCAN (Ester et al. 1996), with its settings chosen where the user gave none."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.dbscan import dbscan
from zentroid.algorithms.k_distance import Radius, choose_eps
from zentroid.algorithms.neighbours import core_distances
from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.methods.base import Clustering, Density, Guide, Method
from zentroid.methods.data import Data, Sample
from zentroid.methods.path import Path, UnweightedPath
from zentroid.metrics.agreement import cross_table
from zentroid.metrics.partition import agreement, closed_up, overlaps

_CORE = 2  # in `Density.roles`
_CURVE_POINTS = 3000
_CORE_SHARES = (0.95, 0.9, 0.85, 0.8, 0.7, 0.6)
_MANY_COLUMNS = 10
_UNEQUAL = 2.5  # the typical k-distance in the guide's sparsest group over that in its densest


@dataclass(frozen=True)
class DBSCAN(Method):
    metric: str | None = None
    eps: float | None = None
    min_samples: int | None = None

    name = "dbscan"
    takes_k = False
    finds_k = True

    def path(self, data: Data, guide: Guide) -> Path:
        return _DBSCANPath(self, data, guide)


class _DBSCANPath(UnweightedPath):
    method: DBSCAN

    def own_choice(self, k_max: int | None) -> tuple[Clustering, str]:
        X, metric, unit, eps = self.points, self.metric.base, self.metric.unit, self.method.eps
        min_samples = self.method.min_samples or _min_samples(*X.shape)
        if eps is None:
            radius = choose_eps(X, min_samples, metric)
            if radius.knee == 0:  # most rows have many copies
                radius = choose_eps(np.unique(X, axis=0), min_samples, metric)
            eps, curve, weights = self._between_groups(radius, min_samples) * unit, radius.curve, None
            chosen = [Finding("eps_chosen", eps=eps, min_samples=min_samples)]
        else:
            curve, chosen = np.sort(core_distances(X, min_samples, metric)), []
            weights = self.data.as_counts(self.sample.weights).round(9)
        found = dbscan(X, eps / unit, min_samples, metric, weights)
        everyone, reached = self.extended(Clustering(found.labels)), self.stand_ins.distances <= eps
        labels = np.where(reached, everyone.labels, -1)
        if labels.max() < 0:
            raise InputError(
                "With --eps {eps} and --min-samples {min_samples} every row is noise. Raise --eps, or leave it out.",
                eps=eps,
                min_samples=min_samples,
            )
        thinned = curve[np.linspace(0, len(curve) - 1, min(len(curve), _CURVE_POINTS)).round().astype(int)]
        density = Density(eps, min_samples, thinned * unit, np.where(reached, found.roles[self.stand_ins.indices], 0))
        findings = (*everyone.findings, *chosen, *self._poor_fit(labels[self.data.sample.rows]))
        return Clustering(closed_up(labels), findings=findings, density=density), "density"

    def refit(self, like: Clustering, sample: Sample, labels: np.ndarray, seed: int) -> np.ndarray:
        """Fewer rows lie further apart, so the radius grows until the same share of them is core."""
        assert like.density is not None
        min_samples, core_share = like.density.min_samples, np.mean(like.density.roles[self.sample.rows] == _CORE)
        points = self.metric.points(sample.values)
        radii = core_distances(points, min_samples, self.metric.base)
        eps = max(like.density.eps / self.metric.unit, float(np.quantile(radii, core_share)))
        return dbscan(points, eps, min_samples, self.metric.base).labels

    def _between_groups(self, radius: Radius, min_samples: int) -> float:
        """The radius at the curve's knee, or one lower on the curve if the knee's would join the guide's groups."""
        best, best_match = radius.eps, 0.0
        lower = np.quantile(radius.curve, _CORE_SHARES)
        for eps in [best, *lower[(lower > 0) & (lower < best)]] if self.guide.separated else []:
            found = Clustering(dbscan(self.points, eps, min_samples, self.metric.base).labels)
            match = agreement(self.guide.labels, self.labels(found, self.data.sample.rows) + 1)
            if match > max(best_match + 0.05, 0.5):
                best, best_match = float(eps), match
            if best_match > 0.9:
                break
        return best * (1 + 1e-9)  # a point of the curve is some row's own radius, which rounding must not cut off

    def _poor_fit(self, labels: np.ndarray) -> Iterator[Finding]:
        """`labels` are those of the guide's rows."""
        guide, table = self.guide, cross_table(self.guide.labels, labels + 1)
        missed = guide.k > 1 and table.shape[1] > 1 and overlaps(table)[:, 1:].max(axis=1).min() < 0.8
        if missed:
            reach = core_distances(self.metric.points(self.data.sample.values), 5, self.metric.base)
            typical = [np.median(reach[guide.labels == group]) for group in range(guide.k)]
            if max(typical) > _UNEQUAL * min(typical):
                yield Finding("dbscan_poor_fit", cause="densities", alternative="hdbscan")
                return
        if self.data.X.shape[1] >= _MANY_COLUMNS and (missed or guide.k == 1):
            yield Finding("dbscan_poor_fit", cause="columns", alternative="auto")


def _min_samples(rows: int, columns: int) -> int:
    """Twice the columns (Sander et al. 1998); more in a large table, whose fringes hold many chance clumps."""
    return min(max(5, min(2 * columns, 20), min(rows // 1000, 50)), max(2, rows // 6))
