"""The solutions with one or two groups fewer and more, named as the reported one is and set against it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from zentroid.analysis.grouping.numbering import Numbering
from zentroid.analysis.profile.naming import Namer
from zentroid.analysis.profile.records import OtherGroup
from zentroid.analysis.selection.stage import Selection
from zentroid.metrics.agreement import cross_table
from zentroid.metrics.partition import closed_up, overlaps, ranks_by_size

Labelling = Callable[[np.ndarray], np.ndarray]  # from positions among the distinct rows to their labels

_SAME = 0.85  # Jaccard index


def labellings(selection: Selection) -> dict[int, Labelling]:
    """By k. There are none where the sweep shows another method than the one that gave the groups."""
    path, k = selection.path, selection.clustering.k
    swept = selection.sweep.steps if selection.sweep.path is path else ()
    sizes = [size for size in (k - 2, k - 1, k + 1, k + 2) if size > 1 and size in swept]
    return {size: partial(path.labels, path.fitted(size)) for size in sizes}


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
