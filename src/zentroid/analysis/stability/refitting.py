"""The whole way to the reported groups, repeated on other rows."""

import numpy as np

from zentroid.analysis.grouping.stage import Grouping
from zentroid.analysis.selection.stage import Selection
from zentroid.methods.bootstrap import Refit
from zentroid.methods.data import Sample
from zentroid.metrics.partition import closed_up, group_means, merged_alike
from zentroid.model.distances import partial_distances


def refitting(selection: Selection, grouping: Grouping) -> Refit:
    """The method's refit, followed by the size limits and the merges that the reported groups went through."""

    def refit(sample: Sample, _: np.ndarray, seed: int) -> np.ndarray:
        unmerged = grouping.unmerged.labels[sample.rows]
        labels = selection.path.refit(grouping.unmerged, sample, unmerged, seed)
        if grouping.limits is not None:
            means = group_means(sample.values, sample.weights, closed_up(labels))[0]
            labels = grouping.limits.among(len(labels), len(means)).met(partial_distances(sample.values, means))[0]
        return labels if grouping.clustering is grouping.unmerged else merged_alike(labels, unmerged, grouping.merged)

    return refit
