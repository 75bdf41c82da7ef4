"""k-means, unless the shape of the natural groups rules it out."""

from collections.abc import Iterator

import numpy as np

from zentroid.algorithms.views import FEW_DIRECTIONS, View
from zentroid.analysis.options import Options
from zentroid.analysis.selection.choice import Proposal, segments
from zentroid.analysis.selection.sweep import Sweep
from zentroid.analysis.structure.natural import Natural
from zentroid.analysis.structure.stage import Structure
from zentroid.findings import Finding
from zentroid.methods import method_class
from zentroid.methods.base import Clustering
from zentroid.methods.density import resized
from zentroid.methods.mixture import mixture_assigner
from zentroid.metrics.agreement import cross_table
from zentroid.metrics.partition import agreement, closed_up, overlaps

_ALIKE = 0.72  # adjusted Rand index
_FOUND = 0.5  # Jaccard index
_BULK = 0.6  # of the rows
_PURE = 0.985
_LEEWAY = 5  # rows that k-means may place otherwise, per row on a border


def automatic(structure: Structure, sweep: Sweep, k: int, reason: str, options: Options) -> Proposal:
    """`sweep` is that of k-means."""
    data, natural, path = structure.data, structure.natural, sweep.path
    fitted, at_natural_k = (data.sampled(sweep.steps[size].labels) for size in (k, natural.k))
    # A mixture would undo the distances that the user has chosen.
    own_distances = natural.mixture is not None and (options.scale == "none" or bool(options.column_weights))
    respects_gaps = k != natural.k and _nested(fitted, natural.labels, natural.crossing)
    if k == 1 or reason == "segments" or own_distances or respects_gaps or _suits(at_natural_k, natural):
        return Proposal(path, path.clustering(k), reason, sweep)
    overruled, ari = options.method == "auto", agreement(at_natural_k, natural.labels)
    shape = Finding("shape", method=natural.method, k=natural.k, agreement=ari, overruled=overruled)
    if not overruled:
        clustering = path.clustering(k)
        uneven = _evened_sizes(clustering.labels[data.sample.rows], natural)
        return Proposal(path, clustering, reason, sweep, (shape, *uneven))
    shaped = _shaped(structure, k)
    if shaped.k != k:  # too few distinct rows within the natural groups
        return Proposal(path, path.clustering(k), reason, sweep)
    return Proposal(structure.path(method_class(natural.method)()), shaped, reason, sweep, (shape,), path.fitted(k))


def _shaped(structure: Structure, k: int) -> Clustering:
    data, natural = structure.data, structure.natural
    assert natural.assign is not None
    found = natural.assign(structure.placed(data.X))
    labels = resized(data, closed_up(found), k)
    if natural.mixture is None or k != found.max() + 1 or not np.array_equal(labels, found):
        return Clustering(labels)
    view, bells, groups = natural.mixture
    unplaced = View(structure.origin + view.origin * structure.unit, view.axes / structure.unit)
    return Clustering(labels, mixture_assigner(data.sample.values, unplaced, bells, groups[: len(bells.counts)]))


def number_of_groups(structure: Structure, sweep: Sweep, options: Options) -> tuple[int, str]:
    """k, and the code of the reason for it."""
    data, natural = structure.data, structure.natural
    if options.k is not None:
        return options.k, "given"
    if natural.k == 1:
        return segments(sweep, options.k_max), "segments"
    if options.k_max is not None and natural.k > options.k_max:
        return options.k_max, "k_max"
    # A few groups apart from a large, varied rest: that rest needs segments as much as any table without gaps.
    is_varied = natural.bell_counts[0] > natural.k and data.X.shape[1] > FEW_DIRECTIONS
    blocs = int(natural.blocs.max()) + 1
    if is_varied and blocs > 1 and np.bincount(natural.labels).max() > _BULK * len(natural.labels):
        k = segments(sweep, options.k_max, fewest=natural.k)
        if k > blocs and _nested(data.sampled(sweep.steps[k].labels), natural.blocs, natural.crossing):
            return k, "segments"
    return natural.k, "gaps" if blocs == natural.k else "components"


def _suits(labels: np.ndarray, natural: Natural) -> bool:
    """Where groups touch their borders are a matter of opinion; where they lie clear of each other they are not."""
    if natural.method == "kmeans":
        return True
    if agreement(natural.labels, labels) < _ALIKE:
        return False
    if natural.method == "density" and natural.crossing_of(labels) < natural.crossing:
        return True  # its borders part fewer neighbours
    table = cross_table(natural.labels, labels)
    return bool(overlaps(table).max(axis=1).min() >= _FOUND and _purity(table) >= _PURE - _LEEWAY * natural.crossing)


def _nested(labels: np.ndarray, others: np.ndarray, crossing: float) -> bool:
    """Whether one partition only joins groups of the other."""
    table = cross_table(others, labels)
    if table.shape[0] > table.shape[1]:
        table = table.T
    return len(set(table.argmax(axis=0))) == len(table) and _purity(table) >= _PURE - _LEEWAY * crossing


def _purity(table: np.ndarray) -> float:
    """The share of rows that belong to the majority of their column."""
    return float(table.max(axis=0).sum() / table.sum())


def _evened_sizes(labels: np.ndarray, natural: Natural) -> Iterator[Finding]:
    table = cross_table(natural.labels, labels)
    homes, largest = table.argmax(axis=0), table.sum(axis=1).argmax()
    if (homes == largest).sum() > 1 and len(set(homes)) < min(table.shape):
        yield Finding("even_sizes", groups=np.flatnonzero(homes == largest).tolist())
