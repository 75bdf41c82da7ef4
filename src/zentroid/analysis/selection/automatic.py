"""k-means, unless the shape of the natural groups rules it out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from zentroid.analysis.options import Options
from zentroid.analysis.selection.choice import Proposal
from zentroid.analysis.selection.relevance import groups_matter
from zentroid.analysis.selection.segments import segments, with_far_groups
from zentroid.analysis.selection.sweep import Sweep
from zentroid.analysis.structure.natural import Natural
from zentroid.analysis.structure.stage import Structure
from zentroid.findings import Finding
from zentroid.methods import method_class
from zentroid.methods.spectral import Spectral
from zentroid.metrics.agreement import cross_table
from zentroid.metrics.partition import agreement, overlaps

_ALIKE = 0.75  # adjusted Rand index
_FOUND = 0.5  # Jaccard index


def number_of_groups(structure: Structure, sweep: Sweep, options: Options) -> tuple[int, str]:
    """k, and the code of the reason for it."""
    natural = structure.natural
    if options.k is not None:
        return options.k, "given"
    if not structure.data.has_categories and not groups_matter(natural, sweep):
        return segments(sweep, options.k_max), "segments"
    if options.k_max is not None and natural.k > options.k_max:
        return options.k_max, "k_max"
    if structure.data.has_categories:
        return natural.k, "classes" if natural.is_separated and natural.respects_regions else "likelihood"
    return natural.k, "gaps" if natural.parts == natural.k else "components"


def automatic(structure: Structure, sweep: Sweep, k: int, reason: str, options: Options) -> Proposal:
    """The method for k groups. `sweep` is that of k-means."""
    data, natural, path = structure.data, structure.natural, sweep.path
    plain, may_choose = Proposal(path, path.clustering(k), reason, sweep), options.method == "auto"
    if not groups_matter(natural, sweep):
        return with_far_groups(plain, options) if may_choose else plain
    at_k, at_natural_k = (data.sampled(sweep.steps[size].labels) for size in (k, natural.k))
    own_distances = natural.assigner is not None and options.sets_distances
    if k == 1 or own_distances or _suits(at_natural_k, natural):
        return plain
    ari = agreement(at_natural_k, natural.labels)
    shape = Finding("shape", method=natural.method, k=natural.k, agreement=ari, overruled=may_choose)
    if not may_choose:
        return replace(plain, findings=(shape, *_evened_sizes(at_k, natural)))
    kinds = [method_class(natural.method), *[Spectral] * (k != natural.k)]
    proposals = [
        Proposal(other, other.clustering(k), reason, sweep, (_by(shape, other.method.name),), path.fitted(k))
        for other in (structure.path(kind()) for kind in kinds)
        if k <= other.most_groups
    ]
    return max(
        (proposal for proposal in (plain, *proposals) if proposal is plain or proposal.clustering.k == k),
        key=lambda proposal: agreement(natural.labels, proposal.clustering.labels[data.sample.rows]),
    )


def _by(shape: Finding, method: str) -> Finding:
    return Finding(shape.code, **shape.values | {"method": method})


def _suits(labels: np.ndarray, natural: Natural) -> bool:
    """Whether these are the natural groups, each of them and but for rows on their borders."""
    finds_each = overlaps(cross_table(natural.labels, labels)).max(axis=1).min() >= _FOUND
    return finds_each and agreement(natural.labels, labels) >= _ALIKE and natural.nests_with(labels)


def _evened_sizes(labels: np.ndarray, natural: Natural) -> Iterator[Finding]:
    table = cross_table(natural.labels, labels)
    homes, largest = table.argmax(axis=0), table.sum(axis=1).argmax()
    if (homes == largest).sum() > 1 and len(set(homes)) < min(table.shape):
        yield Finding("even_sizes", groups=np.flatnonzero(homes == largest).tolist())
