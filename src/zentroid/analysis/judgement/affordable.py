"""The rows that a tree or a density method is fitted on: all of them, or as many as it can take."""

import numpy as np

from zentroid.algorithms.limits import affordable_rows
from zentroid.algorithms.neighbours import nearest_among
from zentroid.analysis.judgement.records import Request
from zentroid.analysis.judgement.survey import Survey
from zentroid.findings import Finding


class Affordable:
    """These methods know no weights, so a row appears as often as it weighs."""

    def __init__(self, survey: Survey, request: Request) -> None:
        limit = affordable_rows(request.method, request.metric, survey.X.shape[1])
        copies = survey.frequencies
        if len(copies) <= limit:
            extra = np.maximum(copies - 1, 0)
            room = min(limit - len(copies), 50_000)
            copies = 1 + extra * min(1, 0.999 * room / extra.sum()) if extra.sum() > room else 1 + extra
        self.sample = survey.draw(copies, limit)
        self.nearest = np.full(len(survey.X), -1)  # per distinct row, its place in the sample or that of its stand-in
        self.nearest[self.sample.rows] = np.arange(len(self.sample.rows))
        self.distances = np.zeros(len(survey.X))
        self.findings: tuple[Finding, ...] = ()
        if (left := self.nearest < 0).any():
            found = nearest_among(survey.X[left], self.sample.values, 1, request.metric)
            self.nearest[left], self.distances[left] = found.indices[:, 0], found.distances[:, 0]
            rows, total = int(survey.counts[~left].sum()), len(survey.inverse)
            self.findings = (Finding("fitted_sample", method=request.method, rows=rows, total=total),)
