"""Latent classes (Lazarsfeld and Henry 1968): the mixture for tables with categories."""

from dataclasses import dataclass, replace

import numpy as np

from zentroid.algorithms import mixture
from zentroid.algorithms.mixture.latent.fitting import PRIORS, refit_classes
from zentroid.methods.base import Clustering, Guide, Method
from zentroid.methods.data import Data, Sample
from zentroid.methods.path import Path
from zentroid.metrics.partition import closed_up, merged_alike
from zentroid.model.assigners import LatentClasses


@dataclass(frozen=True)
class LatentClassModel(Method):
    name = "mixture"
    variant = "latent"

    def path(self, data: Data, guide: Guide) -> Path:
        return _LatentPath(self, data, guide)


class _LatentPath(Path):
    def fit(self, k: int) -> Clustering:
        if isinstance(self.guide.assigner, LatentClasses) and k == self.guide.k:
            return self._assigned(self.guide.assigner)
        fitted = self.data.fitter.finished(self.data.fitter.polished(k))
        return self._assigned(classes(fitted, np.arange(fitted.k), self.data))

    def refit(self, like: Clustering, sample: Sample, labels: np.ndarray, seed: int) -> np.ndarray:
        """As many classes are fitted. Where a group is several classes, their counterparts are joined."""
        assert isinstance(like.assigner, LatentClasses)
        before, rows = like.assigner, self.data.coded.take(sample.rows)
        rows = replace(rows, weights=self.data.as_counts(sample.weights))
        reported = mixture.most_probable(before.parameters, rows)
        found = mixture.most_probable(refit_classes(rows, closed_up(reported), before.parameters, seed), rows)
        return merged_alike(found, reported, before.group_array)

    def continued(self, cells: np.ndarray, groups: np.ndarray) -> Clustering:
        rows, kinds = self.data.coded, list(PRIORS) if len(self.data.coding.numbers) > 1 else list(PRIORS)[:1]
        used = np.unique(cells)
        starts = [mixture.from_labels(rows, closed_up(cells), len(used), kind, PRIORS[kind]) for kind in kinds]
        best = min((mixture.em(rows, start, PRIORS[start.covariance_type]) for start in starts), key=lambda f: f.bic)
        return self.extended(self._assigned(classes(best.mixture, groups[used], self.data)))

    def labels(self, fitted: Clustering, rows: np.ndarray) -> np.ndarray:
        assert isinstance(fitted.assigner, LatentClasses)
        return group_labels(fitted.assigner, self.data.coded.take(rows))

    def _assigned(self, assigner: LatentClasses) -> Clustering:
        return Clustering(group_labels(assigner, self.data.coded.take(self.sample.rows)), assigner)


def classes(fitted: mixture.Mixture, groups: np.ndarray, data: Data) -> LatentClasses:
    """The assigner, without the classes that are no scored row's most probable one."""
    used = np.unique(mixture.most_probable(fitted, data.coded.take(data.scored.rows)))
    return LatentClasses.of_classes(fitted.only(used), data.coding, data.scored.values, closed_up(groups[used]))


def group_labels(assigner: LatentClasses, rows: mixture.Data) -> np.ndarray:
    return assigner.group_array[mixture.most_probable(assigner.parameters, rows)]
