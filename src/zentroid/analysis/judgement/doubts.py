"""Findings that call a result into question, whatever the method."""

from collections.abc import Iterator, Sequence

import numpy as np

from zentroid.analysis.judgement.partition import agreement, group_means
from zentroid.analysis.judgement.records import Refit
from zentroid.analysis.judgement.survey import Sample, Survey
from zentroid.findings import Finding

_MANY_COLUMNS = 20
_NO_CONTRAST = 0.65
_FEW_ROWS = 50
_DECIDES = 0.75  # of the sum of squares between the groups
_CHANGED = 0.5  # adjusted Rand index


def about_sizes(survey: Survey, labels: np.ndarray) -> Iterator[Finding]:
    sizes = np.bincount(labels + 1, survey.frequencies.clip(survey.counts)).round().astype(int)
    if noise := int(survey.counts[labels < 0].sum()):
        yield Finding("noise", count=noise, share=noise / len(survey.inverse))
    if len(tiny := np.flatnonzero(sizes[1:] <= 2)):
        yield Finding("tiny_groups", groups=tiny.tolist(), sizes=sizes[1:][tiny].tolist())


def about_table(survey: Survey, separated: bool) -> Iterator[Finding]:
    n, d = survey.points.shape
    if n < _FEW_ROWS and not separated:
        yield Finding("few_rows", rows=len(survey.inverse), columns=d)
    if d >= _MANY_COLUMNS and n > 2:
        few = survey.points[:: n // 500 + 1]
        lengths = (few**2).sum(axis=1)
        distances = np.sqrt(np.sort(lengths[:, None] + lengths - 2 * few @ few.T, axis=1)[:, 1:].clip(0))
        contrast = float(np.median(distances[:, 0]) / (np.median(distances) or 1))
        if contrast > _NO_CONTRAST:
            yield Finding("many_columns", columns=d, contrast=round(contrast, 4))


def about_columns(
    sample: Sample, labels: np.ndarray, refit: Refit, names: Sequence[str], seed: int
) -> Iterator[Finding]:
    """Refits without the column that sets the groups apart most, if one does nearly alone."""
    means, masses = group_means(sample.values, sample.weights, labels)
    between = masses @ (means - masses @ means / masses.sum()) ** 2
    column = int(between.argmax())
    totals = sample.weights @ (sample.values - masses @ means / masses.sum()) ** 2
    if len(names) > 1 and between[column] > max(_DECIDES * between.sum(), totals[column] / 2):
        ari = agreement(labels, refit(np.delete(sample.values, column, axis=1), sample.weights, labels, seed))
        if ari < _CHANGED:
            yield Finding("hangs_on_column", column=names[column], ari=ari)
