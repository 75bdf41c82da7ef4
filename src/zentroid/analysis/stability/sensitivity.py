"""Whether the groups hang on one column or on the scaling."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from zentroid.algorithms.distribution import Distribution
from zentroid.findings import Finding
from zentroid.methods.bootstrap import Refit
from zentroid.methods.data import Sample
from zentroid.metrics.partition import agreement, group_means
from zentroid.model.preparation import Preparation

_DECIDES = 0.75  # of the sum of squares between the groups
_CHANGED, _SAME = 0.5, 0.7  # adjusted Rand indices


@dataclass(frozen=True)
class Refits:
    """The same method and k once more, on the same rows in other coordinates."""

    sample: Sample
    labels: np.ndarray
    refit: Refit
    seed: int

    def on(self, X: np.ndarray) -> np.ndarray:
        return self.refit(replace(self.sample, values=X), self.labels, self.seed)

    def without_deciding_column(self, preparation: Preparation) -> Iterator[Finding]:
        """Refits without the column that sets the groups apart most, if one does nearly alone."""
        X, weights, owners = self.sample.values, self.sample.weights, preparation.owners
        means, masses = group_means(X, weights, self.labels)
        mean = masses @ means / masses.sum()
        between, totals = (
            np.bincount(owners, masses @ (means - mean) ** 2),
            np.bincount(owners, weights @ (X - mean) ** 2),
        )
        column = int(between.argmax())
        decides = len(between) > 1 and between[column] > max(_DECIDES * between.sum(), totals[column] / 2)
        if decides and (ari := self._agreement_on(X[:, owners != column])) < _CHANGED:
            yield Finding("hangs_on_column", column=preparation.names[column], ari=ari)

    def under_other_scaling(self, preparation: Preparation, scale: str) -> Iterator[Finding]:
        """Refits by quartiles instead of standard deviations, or the other way round."""
        X, other = self.sample.values, "robust" if scale in ("z", "z-sample") else "z"
        if X.shape[1] < 2 or scale == "common":
            return
        spreads = np.array([Distribution.of(c).robust_scale() for c in X.T]) if other == "robust" else X.std(axis=0)
        weights = np.array([variable.weight for variable in preparation.variables])[preparation.owners]
        ari = self._agreement_on(X / np.where(spreads > 0, spreads, 1) * weights)
        if ari < _SAME <= self._agreement_on(X):
            yield Finding("hangs_on_scaling", scale=other, ari=ari)

    def _agreement_on(self, X: np.ndarray) -> float:
        return agreement(self.labels, self.on(X))
