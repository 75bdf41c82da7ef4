"""Whether the groups that are reported are in the data."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from zentroid.analysis.structure.natural import Natural
from zentroid.findings import Finding
from zentroid.methods.bootstrap import DOUBTFUL, STABLE
from zentroid.metrics.agreement import cross_table
from zentroid.metrics.partition import linked_sets

Verdict = Literal["separated", "reproducible", "arbitrary"]

_LEEWAYS, _SHARED = 2, 0.25  # a group is smaller than the table, so its share of misplaced rows varies more


@dataclass(frozen=True)
class Evidence:
    """Why this verdict."""

    score: float
    threshold: float
    apart: tuple[bool, ...]  # per label: does the data thin out between this group and every other?


def evidence(labels: np.ndarray, k: int, natural: Natural) -> tuple[Evidence, bool]:
    """For the labels of `Data.sample`: the evidence, and whether a density valley runs between the groups.

    A group is tied to each region with which it shares more rows than a border's leeway explains.
    """
    table = cross_table(labels, natural.regions)
    smaller = np.minimum(table.sum(axis=1, keepdims=True), table.sum(axis=0))
    groups, regions = np.nonzero(table > min(_LEEWAYS * natural.leeway, _SHARED) * smaller)
    sides = linked_sets(k + table.shape[1], groups, k + regions)[:k]
    seen = np.isin(np.arange(k), groups)
    separated = len(set(sides[seen])) > 1
    apart = separated & seen & (np.bincount(sides)[sides] == 1)
    score = natural.score if separated or natural.score <= natural.threshold else 0.0
    return Evidence(score, natural.threshold, tuple(apart.tolist())), separated


def verdict(separated: bool, stability: np.ndarray) -> Verdict:
    if separated:
        return "separated"
    firm = len(stability) > 1 and stability.mean() >= STABLE and stability.min() >= DOUBTFUL
    return "reproducible" if firm else "arbitrary"


def qualifications(
    found: Evidence, separated: bool, stability: np.ndarray, natural: Natural, matters: bool
) -> Iterator[Finding]:
    """`matters` says whether the natural groups would be an answer of their own."""
    if separated and not all(found.apart):
        yield Finding("partly_separated", groups=np.flatnonzero(found.apart).tolist())
    if separated and (stability < DOUBTFUL).any():
        yield Finding("unstable_groups", groups=np.flatnonzero(stability < DOUBTFUL).tolist())
    if not separated and natural.is_separated:
        yield Finding("other_groups", k=natural.parts) if matters else Finding("minor_valleys")
