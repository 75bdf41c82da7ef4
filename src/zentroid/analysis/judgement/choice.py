"""What the sweep says about k."""

from collections.abc import Sequence
from math import log

import numpy as np

from zentroid.analysis.judgement.natural import Natural
from zentroid.analysis.judgement.records import Choice, Request, SweepRow
from zentroid.analysis.judgement.solution import Solution
from zentroid.analysis.judgement.sweep import ALWAYS, Sweep
from zentroid.metrics.agreement import cross_table

_HANDFUL = 8
_FIRST_CUT = 0.6  # halving any long cloud scores well on both criteria, so 2 has to win clearly
_TINY = 0.03  # of the rows


def segments(sweep: Sweep, request: Request, fewest: int = 2) -> int:
    """The best division of data that has no natural groups: a handful of parts, none tiny if that can be had."""
    merits = _merits(sweep.rows())
    offered = [k for k in merits if fewest <= k <= min(_HANDFUL, request.k_max or _HANDFUL)]
    return max(offered, key=lambda k: (smallest_share(sweep, k) >= _TINY, merits[k], -k), default=fewest)


def explained(solution: Solution, natural: Natural, request: Request) -> Choice:
    """The sweep's runners-up are offered only where its fits resemble the reported groups in kind."""
    k, sweep = solution.k, solution.sweep
    labels = solution.labels[sweep.scored.rows]
    rows = [row for row in sweep.rows() if row.k <= max(ALWAYS, k + 2, natural.k + 2)]
    merits, elbows = _merits(rows), _elbows(rows)
    favourites = {
        "gaps": natural.blocs.max() + 1,
        "mixture": natural.bell_counts[0],
        "silhouette": max(rows[1:], key=lambda row: row.silhouette or 0, default=rows[0]).k,
        "elbow": max(elbows, key=lambda k: elbows[k], default=1),
        "starts": max((row.k for row in rows if 2 * (row.starts_at_best or 0) >= request.starts), default=1),
    }
    criteria = {name: int(value) for name, value in (favourites | solution.criteria).items() if value > 1}
    bells = natural.bell_counts[:2] if natural.bell_counts[0] <= natural.k + 1 and natural.k > 1 else ()
    swept = sorted(merits, key=lambda k: -merits[k]) if solution.method in (sweep.method, "mixture") else []
    ranked = [natural.k, natural.blocs.max() + 1, *bells, *swept]
    allowed = [int(other) for other in dict.fromkeys(ranked) if other != k and 1 < other <= (request.k_max or other)]
    return Choice(solution.reason, criteria, tuple(allowed[:3]), _splits_next(labels, k, sweep))


def smallest_share(sweep: Sweep, k: int) -> float:
    masses = np.bincount(sweep.steps[k].labels, sweep.scored.weights, k)
    return float(masses.min() / masses.sum())


def _elbows(rows: Sequence[SweepRow]) -> dict[int, float]:
    """The fall of log withinss into each k over the fall after it."""
    logs = {row.k: log(row.withinss + 1e-9 * rows[0].withinss or 1) for row in rows}
    inner = [k for k in logs if k - 1 in logs and k + 1 in logs]
    return {k: round((logs[k - 1] - logs[k]) / max(logs[k] - logs[k + 1], 1e-3), 5) for k in inner}


def _merits(rows: Sequence[SweepRow]) -> dict[int, float]:
    elbows = _elbows(rows)
    merits = {row.k: max(row.silhouette or 0, 0) ** 2 * elbows[row.k] for row in rows if row.k in elbows}
    return {k: round(merit * (_FIRST_CUT if k == 2 else 1), 5) for k, merit in merits.items()}


def _splits_next(labels: np.ndarray, k: int, sweep: Sweep) -> int | None:
    """The group that the fit with one more group divides most evenly."""
    if k + 1 not in sweep.steps:
        return None
    table = np.sort(cross_table(labels, sweep.steps[k + 1].labels, sweep.scored.weights), axis=1)
    if table.shape[1] < 2 or not table[:, -2].any():
        return None
    return int(np.argmax(table[:, -2] / np.maximum(table.sum(axis=1), 1e-300)))
