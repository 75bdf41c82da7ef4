"""What the sweep says about k."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np

from zentroid.analysis.options import Options
from zentroid.analysis.selection.sweep import ALWAYS, Sweep, SweepRow
from zentroid.analysis.structure.natural import Natural
from zentroid.findings import Finding
from zentroid.methods.base import Clustering
from zentroid.methods.path import Path
from zentroid.metrics.agreement import cross_table

_FIRST_CUT = 0.5  # halving any long cloud scores well on both criteria, so 2 has to win clearly


@dataclass(frozen=True)
class Proposal:
    """Groups to report, and where they come from."""

    path: Path
    clustering: Clustering  # of the distinct rows
    reason: str  # for its k
    sweep: Sweep
    findings: tuple[Finding, ...] = ()
    overruled: Clustering | None = None  # what k-means gave, where the groups' shape ruled it out


@dataclass(frozen=True)
class Choice:
    """Why this k."""

    k: int  # before any merges
    reason: str  # a code, such as "given"
    criteria: dict[str, int]  # a criterion's code, and the k that it favours
    alternatives: tuple[int, ...]  # best first
    splits_next: int | None  # label


def explained(proposal: Proposal, natural: Natural, options: Options) -> Choice:
    """The sweep's runners-up are offered only where its fits resemble the reported groups in kind."""
    k, sweep = proposal.clustering.k, proposal.sweep
    labels = proposal.clustering.labels[sweep.path.data.scored.rows]
    rows = [row for row in sweep.rows() if row.k <= max(ALWAYS, k + 2, natural.k + 2)]
    merit, elbows = merits(rows), _elbows(rows)
    favourites = {
        "gaps": natural.parts,
        "mixture": natural.component_counts[0],
        "silhouette": max(rows[1:], key=lambda row: row.silhouette or 0, default=rows[0]).k,
        "elbow": max(elbows, key=lambda k: elbows[k], default=1),
        "starts": max((row.k for row in rows if 2 * (row.starts_at_best or 0) >= options.starts), default=1),
    }
    criteria = {
        name: int(value) for name, value in (favourites | proposal.path.criteria(options.k_max)).items() if value > 1
    }
    mixtures = natural.component_counts[:2] if natural.component_counts[0] <= natural.k + 1 and natural.k > 1 else ()
    swept = sorted(merit, key=lambda k: -merit[k]) if not proposal.path.method.finds_k else []
    ranked = [natural.k, natural.parts, *mixtures, *swept]
    allowed = [int(other) for other in dict.fromkeys(ranked) if other != k and 1 < other <= (options.k_max or other)]
    return Choice(k, proposal.reason, criteria, tuple(allowed[:3]), _splits_next(labels, k, sweep))


def _elbows(rows: Sequence[SweepRow]) -> dict[int, float]:
    """The fall of log withinss into each k over the fall after it."""
    logs = {row.k: log(row.withinss + 1e-9 * rows[0].withinss or 1) for row in rows}
    inner = [k for k in logs if k - 1 in logs and k + 1 in logs]
    return {k: round((logs[k - 1] - logs[k]) / max(logs[k] - logs[k + 1], 1e-3), 5) for k in inner}


def merits(rows: Sequence[SweepRow], first_cut: float = _FIRST_CUT) -> dict[int, float]:
    """Per k, the squared silhouette times the elbow ratio. That of k = 2 is multiplied by `first_cut`."""
    elbows = _elbows(rows)
    products = {row.k: max(row.silhouette or 0, 0) ** 2 * elbows[row.k] for row in rows if row.k in elbows}
    return {k: round(merit * (first_cut if k == 2 else 1), 5) for k, merit in products.items()}


def _splits_next(labels: np.ndarray, k: int, sweep: Sweep) -> int | None:
    """The group that the fit with one more group divides most evenly."""
    if k + 1 not in sweep.steps:
        return None
    table = np.sort(cross_table(labels, sweep.steps[k + 1].labels, sweep.path.data.scored.weights), axis=1)
    if table.shape[1] < 2 or not table[:, -2].any():
        return None
    return int(np.argmax(table[:, -2] / np.maximum(table.sum(axis=1), 1e-300)))
