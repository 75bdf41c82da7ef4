"""A usable division of a table whose natural groups, if it has any, are no answer."""

from dataclasses import replace
from math import isqrt

import numpy as np

from zentroid.analysis.options import Options
from zentroid.analysis.selection.choice import Proposal, merits
from zentroid.analysis.selection.sweep import Sweep
from zentroid.analysis.structure.stage import HANDFUL
from zentroid.methods.base import Guide
from zentroid.methods.data import Data
from zentroid.metrics.agreement import cross_table
from zentroid.metrics.partition import overlaps

LARGE = 0.6  # of the rows

_IF_LARGE = 1 / 3  # of its merit is left to a division with a larger segment
_TINY, _FEWEST_ROWS = 0.03, 3  # of the rows, and rows
_SAME = 0.8  # Jaccard index


def segments(sweep: Sweep, k_max: int | None) -> int:
    """The k of most merit among a handful, with no tiny segment if that can be had, and rather no large one."""
    data, merit = sweep.path.data, merits(sweep.rows())
    rows = data.frequencies.sum()
    most = min(HANDFUL, max(2, isqrt(int(rows) // 2)), k_max or HANDFUL)

    def rank(k: int) -> tuple[bool, float, int]:
        shares = np.bincount(sweep.steps[k].labels, data.scored.weights, k) / data.scored.weights.sum()
        return (
            shares.min() >= max(_TINY, _FEWEST_ROWS / rows - 1e-9),
            merit[k] * (_IF_LARGE if shares.max() > LARGE else 1),
            -k,
        )

    return max((k for k in merit if 2 <= k <= most), key=rank, default=2)


def with_far_groups(proposal: Proposal, options: Options) -> Proposal:
    """Segments of the other rows, and a group for each small far one, such as a firm's key accounts.

    k-means on all rows would file such a group with its neighbours, or spend several centres on it. A given k
    includes these groups.
    """
    path, data = proposal.path, proposal.path.data
    far, most = data.far_groups, options.k or options.k_max or HANDFUL
    if not far or most - len(far) < 2:
        return proposal
    labels = np.full(len(data.X), -1)
    for label, rows in enumerate(far):
        labels[rows] = label
    bulk = Data(data.X[labels < 0], data.weights[labels < 0], data.seed)
    of_bulk, k = path.method.path(bulk, Guide(np.zeros(len(bulk.sample.rows), np.intp), False)), most - len(far)
    k = k if options.k else segments(Sweep.of(of_bulk, [], None), k)
    if k > of_bulk.most_groups:
        return proposal
    labels[labels < 0] = len(far) + of_bulk.clustering(k).labels[bulk.inverse]
    clustering = path.continued(labels, np.arange(len(far) + k))
    is_kept = overlaps(cross_table(labels, clustering.labels))[: len(far)].max(axis=1) >= _SAME
    return replace(proposal, clustering=clustering) if is_kept.all() else proposal
