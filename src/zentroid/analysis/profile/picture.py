"""The rows to draw, and the plane to draw them on."""

from collections.abc import Mapping

import numpy as np

from zentroid.algorithms.pca import PrincipalAxes
from zentroid.algorithms.sampling import stratified_sample
from zentroid.analysis.audit.space import Components
from zentroid.analysis.audit.stage import Audit
from zentroid.analysis.grouping.numbering import Numbering
from zentroid.analysis.grouping.stage import Grouping
from zentroid.analysis.profile.groups import has_named_rows
from zentroid.analysis.profile.members import Members
from zentroid.analysis.profile.other_solutions import Labelling
from zentroid.analysis.profile.silhouettes import Silhouettes
from zentroid.analysis.result import Picture
from zentroid.analysis.selection.stage import Selection
from zentroid.methods.data import Data
from zentroid.metrics.agreement import best_pairing, cross_table

_MOST_ROWS = 3000


def picture(
    audit: Audit,
    selection: Selection,
    grouping: Grouping,
    members: Members,
    silhouettes: Silhouettes,
    others: Mapping[int, Labelling],
    known: np.ndarray | None,
) -> Picture:
    """`others` are the solutions at other k, and `known` the compared labels of the screened rows."""
    data, clustering, numbering, totals = audit.data, grouping.clustering, grouping.numbering, grouping.totals
    shown, places = _shown(data, clustering.labels, silhouettes.sample.rows)
    rows, distinct = np.flatnonzero(audit.table.rows.fitted)[shown], data.inverse[shown]
    values, labels = audit.table.rows.values[rows], grouping.labels[rows]
    scaled, components = audit.space.scaled(values), None
    if values.shape[1] > 2 or audit.space.preparation.nominal:
        everyone = PrincipalAxes.of(members.scaled, members.frequencies)
        axes = np.vstack([everyone.axes, np.zeros(scaled.shape[1])])[:2].T  # a single flag has only one
        plane, centers = (scaled - everyone.origin) @ axes, (totals.scaled_centers - everyone.origin) @ axes
        components = Components.of(everyone, audit.space.preparation.coordinate_names, 2)
    else:
        means = np.array([[summary.center for summary in totals.summaries(label)] for label in range(grouping.k)])
        plane, centers = values[:, [0, -1]], means[:, [0, -1]]
    k, overruled = grouping.unmerged.k, selection.overruled
    neighbouring = {size: others[size](distinct) for size in (k - 1, k + 1) if size in others}
    neighbouring[k] = grouping.unmerged.labels[distinct]
    return Picture(
        values=values,
        positions=audit.table.rows.positions[rows],
        keys=tuple(map(audit.table.identify, rows)) if has_named_rows(audit) else (),
        plane=plane,
        plane_centers=centers[numbering.order],
        components=components,
        groups=numbering.of(labels),
        silhouettes=silhouettes.per_row[places],
        neighbouring={size: _matched(neighbouring[size], labels, numbering) for size in sorted(neighbouring)},
        kmeans=None
        if overruled is None
        else _matched(selection.sweep.path.labels(overruled, distinct), labels, numbering),
        known=None if known is None else known[rows],
        roles=None if clustering.density is None else clustering.density.roles[distinct],
    )


def _shown(data: Data, labels: np.ndarray, scored: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fitted rows of every group that have a silhouette, and their places among the `scored` distinct rows."""
    places = np.full(len(data.X), -1)
    places[scored] = np.arange(len(scored))
    candidates = np.flatnonzero(places[data.inverse] >= 0) if data.is_whole else data.firsts[places >= 0]
    rows = candidates[stratified_sample(labels[data.inverse[candidates]], _MOST_ROWS, data.rng("shown"))[0]]
    return rows, places[data.inverse[rows]]


def _matched(others: np.ndarray, labels: np.ndarray, numbering: Numbering) -> np.ndarray:
    """Another partition under the numbers of the groups that it resembles, so that colours carry over."""
    numbers = np.zeros(max(others.max(), 0) + 1, int)
    theirs, ours = best_pairing(cross_table(others, labels))
    numbers[theirs] = numbering.numbers[ours]
    unmatched = np.flatnonzero(numbers == 0)
    numbers[unmatched] = numbering.highest + 1 + np.arange(len(unmatched))
    return np.append(numbers, 0)[others]
