"""The solutions with one or two groups fewer and more, named as the reported one is and set against it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from zentroid.analysis.grouping.numbering import Numbering
from zentroid.analysis.options import Options
from zentroid.analysis.profile.naming import Namer
from zentroid.analysis.profile.records import OtherGroup
from zentroid.analysis.selection.stage import Selection, select
from zentroid.analysis.structure.stage import Structure
from zentroid.metrics.agreement import cross_table
from zentroid.metrics.partition import closed_up, overlaps, ranks_by_size

Labelling = Callable[[np.ndarray], np.ndarray]  # from positions among the distinct rows to their labels

_SAME = 0.85  # Jaccard index


def labellings(structure: Structure, selection: Selection, options: Options) -> dict[int, Labelling]:
    """By k: what the option `k` gives or, where that would search all rows of a large table, the sample's fit.

    Groups that come from a density level have none, unless the method was chosen automatically on a small table.
    """
    path, k = selection.path, selection.clustering.k
    sizes = [size for size in (k - 2, k - 1, k + 1, k + 2) if size > 1 and size in selection.sweep.steps]
    if path.method.finds_k and not (options.method == "auto" and structure.data.is_whole):
        return {}
    if not structure.data.is_whole:
        return {size: partial(path.labels, path.fitted(size)) for size in sizes if size <= path.most_groups}
    found = {
        size: select(structure, replace(options, k=size, k_max=None, height=None), None).clustering for size in sizes
    }
    return {size: clustering.labels.take for size, clustering in found.items() if clustering.k == size}


def other_solution(labels: np.ndarray, namer: Namer, numbering: Numbering) -> tuple[OtherGroup, ...]:
    """Largest first. `labels` are those that it gives the members."""
    members, labels = namer.members, closed_up(labels)
    labels = ranks_by_size(labels, members.frequencies)[labels]
    table = cross_table(labels, members.labels, members.frequencies, (labels.max() + 1, len(numbering.numbers)))
    return tuple(
        OtherGroup(
            name,
            share=float(row.sum() / table.sum()),
            sources={numbering.one(j): float(row[j] / row.sum()) for j in np.argsort(-row, kind="stable") if row[j]},
            same_as=numbering.one(jaccard.argmax()) if jaccard.max() >= _SAME else None,
        )
        for name, row, jaccard in zip(namer.names(labels), table, overlaps(table), strict=True)
    )
