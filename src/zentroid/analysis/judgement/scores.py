"""The silhouettes of the reported groups. Noise is left out."""

import numpy as np

from zentroid.analysis.judgement.solution import Solution
from zentroid.analysis.judgement.survey import MOST_SCORED, Survey
from zentroid.metrics.silhouette import silhouettes


class Scores:
    def __init__(self, survey: Survey, solution: Solution) -> None:
        k, sweep = solution.k, solution.sweep
        self.sample = survey.scored
        if len(np.setdiff1d(np.arange(k), solution.labels[self.sample.rows])):
            self.sample = survey.of_every_group(solution.labels, MOST_SCORED // 2)
        labels, weights = solution.labels[self.sample.rows], self.sample.weights
        if self.sample is survey.scored and sweep.method == solution.method:
            self.per_row = sweep.silhouettes[k]
        else:
            self.per_row = silhouettes(self.sample.values, [labels], survey.as_counts(weights))[0]
        if k == 1:
            self.per_row, self.mean, self.by_group = np.full(len(labels), np.nan), None, np.array([np.nan])
            return
        member = labels >= 0
        masses = np.bincount(labels[member], weights[member])
        self.by_group = np.bincount(labels[member], (self.per_row * weights)[member]) / masses
        self.mean = float(np.average(self.per_row[member], weights=weights[member]))
