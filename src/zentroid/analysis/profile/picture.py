"""The rows to draw, and the plane to draw them on."""

import numpy as np

from zentroid.analysis.components import PrincipalAxes
from zentroid.analysis.fit import Fit
from zentroid.analysis.result import Picture
from zentroid.analysis.succession import Numbering
from zentroid.metrics.agreement import best_pairing, cross_table


def picture(
    fit: Fit, numbering: Numbering, known: np.ndarray | None, members: np.ndarray, frequencies: np.ndarray
) -> Picture:
    """`known` are the compared labels of all sample rows; `members` are scaled rows that set the plane."""
    shown, density = fit.judgement.shown, fit.judgement.density
    rows = np.flatnonzero(fit.extent.rows.fitted)[shown.rows]
    values, labels = fit.extent.rows.values[rows], fit.labels[rows]
    scaled = fit.space.scaled(values)
    plane, centers, components = values, fit.totals.centers, None
    if values.shape[1] > 2:
        everyone = PrincipalAxes.of(members, frequencies)
        plane = (scaled - everyone.origin) @ everyone.axes[:2].T
        centers = (fit.totals.scaled_centers - everyone.origin) @ everyone.axes[:2].T
        components = everyone.described(fit.space.preparation.names, 2)
    elif values.shape[1] == 1:
        plane, centers = np.repeat(plane, 2, axis=1), np.repeat(centers, 2, axis=1)
    return Picture(
        values=values,
        scaled=scaled,
        plane=plane,
        plane_centers=centers[numbering.order],
        components=components,
        groups=numbering.of(labels),
        silhouettes=shown.silhouettes,
        neighbouring={k: _matched(others, labels, numbering) for k, others in shown.neighbouring.items()},
        kmeans=None if shown.kmeans is None else _matched(shown.kmeans, labels, numbering),
        known=None if known is None else known[rows],
        roles=None if density is None else density.roles[shown.rows],
    )


def _matched(others: np.ndarray, labels: np.ndarray, numbering: Numbering) -> np.ndarray:
    """Another partition under the numbers of the groups that it resembles, so that colours carry over."""
    numbers = np.zeros(max(others.max(), 0) + 1, int)
    theirs, ours = best_pairing(cross_table(others, labels))
    numbers[theirs] = numbering.numbers[ours]
    unmatched = np.flatnonzero(numbers == 0)
    numbers[unmatched] = numbering.highest + 1 + np.arange(len(unmatched))
    return np.append(numbers, 0)[others]
