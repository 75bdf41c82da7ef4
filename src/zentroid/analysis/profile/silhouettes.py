"""The silhouettes of the reported groups (Rousseeuw 1987), in the method's own metric. Noise is left out."""

from dataclasses import dataclass

import numpy as np

from zentroid.analysis.selection.stage import Selection
from zentroid.methods.base import Clustering
from zentroid.methods.data import MOST_SCORED, Sample
from zentroid.metrics.agreement import cross_table


@dataclass(frozen=True)
class Silhouettes:
    sample: Sample
    per_row: np.ndarray  # of the sample
    by_group: np.ndarray  # the mean per label; NaN where there is only one group
    mean: float | None

    @classmethod
    def of(cls, selection: Selection, clustering: Clustering) -> "Silhouettes":
        data, sweep, k = selection.path.data, selection.sweep, clustering.k
        sample = data.scored
        if len(np.setdiff1d(np.arange(k), clustering.labels[sample.rows])):
            sample = data.of_every_group(clustering.labels, MOST_SCORED // 2)
        labels, weights = clustering.labels[sample.rows], sample.weights
        if k == 1:
            return cls(sample, np.full(len(labels), np.nan), np.array([np.nan]), None)
        swept = sample is data.scored and sweep.path is selection.path and k in sweep.steps
        if swept and np.count_nonzero(cross_table(labels, sweep.steps[k].labels)) == k:
            per_row = sweep.silhouettes[k]
        else:
            per_row = selection.path.score(sample, [labels])[0]
        member = labels >= 0
        by_group = np.bincount(labels[member], (per_row * weights)[member]) / np.bincount(
            labels[member], weights[member]
        )
        return cls(sample, per_row, by_group, float(np.average(per_row[member], weights=weights[member])))
