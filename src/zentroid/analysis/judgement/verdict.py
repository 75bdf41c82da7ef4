"""Whether the groups that are reported are in the data."""

from collections.abc import Iterator

import numpy as np

from zentroid.analysis.judgement.natural import Natural
from zentroid.analysis.judgement.partition import linked_sets
from zentroid.analysis.judgement.records import DOUBTFUL, STABLE, Evidence, Verdict
from zentroid.findings import Finding
from zentroid.metrics.agreement import cross_table

_SHARED = 0.25


def evidence(labels: np.ndarray, k: int, natural: Natural) -> tuple[Evidence, bool]:
    """For the labels of the cloud: the evidence, and whether a gap runs between the groups.

    A group is tied to each of the blocs between the gaps with which it shares a good part of either's rows.
    """
    table = cross_table(labels, natural.blocs)
    smaller = np.minimum(table.sum(axis=1, keepdims=True), table.sum(axis=0))
    groups, blocs = np.nonzero(table > _SHARED * smaller)
    sides = linked_sets(k + table.shape[1], groups, k + blocs)[:k]
    seen = np.isin(np.arange(k), groups)
    separated = len(set(sides[seen])) > 1
    apart = separated & seen & (np.bincount(sides)[sides] == 1)
    score = natural.score if separated or not natural.is_separated else 0.0
    return Evidence(score, natural.threshold, tuple(apart.tolist())), separated


def verdict(separated: bool, stability: np.ndarray) -> Verdict:
    if separated:
        return "separated"
    firm = len(stability) > 1 and stability.mean() >= STABLE and stability.min() >= DOUBTFUL
    return "reproducible" if firm else "arbitrary"


def qualifications(found: Evidence, separated: bool, stability: np.ndarray, natural: Natural) -> Iterator[Finding]:
    if separated and not all(found.apart):
        yield Finding("partly_separated", groups=np.flatnonzero(found.apart).tolist())
    if separated and (stability < DOUBTFUL).any():
        yield Finding("unstable_groups", groups=np.flatnonzero(stability < DOUBTFUL).tolist())
    if not separated and natural.is_separated:
        yield Finding("other_groups", k=int(natural.blocs.max()) + 1)
