"""The search beyond Lloyd: independent starts, single-row moves, and swaps of centres."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from zentroid.algorithms.kmeans.assignment import Rows, in_blocks
from zentroid.algorithms.kmeans.coreset import is_sampled, representatives
from zentroid.algorithms.kmeans.exchange import exchange_centers, is_dear
from zentroid.algorithms.kmeans.intervals import best_intervals, is_solvable
from zentroid.algorithms.kmeans.iteration import finish, lloyd
from zentroid.algorithms.kmeans.prediction import inertia
from zentroid.algorithms.kmeans.records import MAX_ITER, Search
from zentroid.algorithms.kmeans.sample import Sample, seeding_draws
from zentroid.algorithms.kmeans.sparse import Matrix
from zentroid.algorithms.kmeans.trials import Ends, affordable_starts, default_budget, descend, in_runs, swap_centers
from zentroid.algorithms.kmeans.whole_block import tracked
from zentroid.blocks.source import Blocks

_FINALISTS = 4
_SAMPLING_ERROR = 0.015  # ends this near the best on a sample may be the best on all rows
_ALIKE = 2e-4


class Proposal(NamedTuple):
    """Centres for Lloyd's iteration to finish."""

    centers: np.ndarray
    passes: int
    shares: np.ndarray  # the independent starts' inertias over that of these centres


def search(
    X: Matrix,
    k: int,
    weights: np.ndarray | None = None,
    *,
    starts: int,
    seed: int | np.random.Generator,
    max_iter: int = MAX_ITER,
    effort: float = 1.0,
    warm: np.ndarray | None = None,
) -> Search:
    """The best partition found from k-means++ starts and, scaled by `effort`, swaps. Large groups come first.

    `warm` is one more start, or a stack of them; the result is never worse than it.
    """
    blocks = in_blocks(X, weights, k)
    proposal = propose(blocks, X.shape[0], k, starts, np.random.default_rng(seed), max_iter, effort, warm)
    best = lloyd(X, proposal.centers, weights, max_iter, hasten=True).after(proposal.passes, max_iter)
    start_inertias = proposal.shares * best.inertia
    if warm is not None and is_sampled(blocks, k):
        for centers in np.array(warm, ndmin=3):
            if inertia(blocks, centers) < best.inertia:  # the sample has misled
                best = lloyd(X, centers, weights, max_iter)
    return Search(best, start_inertias)


def propose(
    blocks: Blocks[Rows],
    count: int,
    k: int,
    starts: int | None,
    rng: np.random.Generator,
    max_iter: int,
    effort: float = 1.0,
    warm: np.ndarray | None = None,
) -> Proposal:
    """`search` up to the point where all `count` rows are needed. Without `starts`, the size of the job sets them."""
    rows = representatives(blocks, k, rng)
    sampled = rows[0].shape[0] < count
    effort *= min(np.sqrt(count / rows[0].shape[0]), 3)  # a larger job can wait longer
    budget = default_budget(count, rows[0].shape[1], k) if starts is None else np.inf
    sample, ends = _sharply(partial(_explore, k, starts, warm, effort, budget, max_iter, rng), rows, k)
    del rows
    centers, sizes = sample.outward(ends.best.means), ends.best.sizes
    if sampled and (rivals := _rivals(ends)):
        finalists = np.array([centers, *sample.outward(ends.centers[rivals])])
        del sample
        centers, sizes = _best_on_all_rows(blocks, finalists)
    shares = np.resize(ends.inertias, starts or 0) / (ends.best.inertia if ends.best.inertia > 0 else np.inf)
    return Proposal(centers[largest_first(centers, sizes)], ends.best.passes, shares)


def settle(blocks: Blocks[Rows], centers: np.ndarray, max_iter: int) -> Proposal:
    """From a warm start to where plain Lloyd ends, and on by moves of single rows. The centres keep their order.

    Among many rows, a single one shifts no mean to speak of.
    """
    k, rng = len(centers), np.random.default_rng(0)  # nothing is drawn
    if is_sampled(blocks, k) or not (plain := finish(blocks, centers, max_iter)).converged:
        return Proposal(centers, 0, np.ones(1))
    explore = partial(_explore, k, 0, plain.centers, 0, 0, max_iter, rng)
    sample, ends = _sharply(explore, representatives(blocks, k, rng), k)
    return Proposal(sample.outward(ends.best.means), plain.iterations + max(ends.best.passes - 2, 0), np.ones(1))


def plus_plus(blocks: Blocks[Rows], k: int, starts: int, rng: np.random.Generator) -> np.ndarray:
    """For each start, centres by greedy k-means++."""
    sample = Sample.of(*representatives(blocks, k, rng))
    return sample.outward(np.concatenate(in_runs(sample, seeding_draws(rng, starts, k), sample.seeds)))


def largest_first(centers: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The order of the groups by size, and among equals by their first few columns."""
    return np.lexsort((*centers.T[:16][::-1], -sizes))


def _explore(
    k: int,
    starts: int | None,
    warm: np.ndarray | None,
    effort: float,
    budget: float,
    max_iter: int,
    rng: np.random.Generator,
    sample: Sample,
) -> Ends:
    """By the method that suits the sample."""
    if effort > 0 and is_solvable(sample, k):
        return descend(sample, seeding_draws(rng, starts or 0, k), best_intervals(sample, k), max_iter)
    if is_dear(sample, k):
        return exchange_centers(sample, k, 1 if starts is None else starts, warm, effort, max_iter, rng)
    seeded = affordable_starts(sample, k, budget) if starts is None else starts
    ends = descend(sample, seeding_draws(rng, seeded if k > 1 else min(seeded, 1), k), warm, max_iter)
    return swap_centers(sample, ends, effort, budget, max_iter, rng) if effort > 0 and k > 1 else ends


def _sharply(explore: Callable[[Sample], Ends], rows: Rows, k: int) -> tuple[Sample, Ends]:
    """Explore in float32, and again in float64 in the rare case that this blurs the groups."""
    sample = Sample.of(*rows)
    ends = explore(sample)
    if len(sample) > k and sample.blurs(ends.best.inertia):
        sample = Sample.of(*rows, np.float64)
        ends = explore(sample)
    return sample, ends


def _rivals(ends: Ends) -> list[int]:
    """The descents that ended elsewhere than the best, but hardly higher."""
    rivals, last = [], ends.best.inertia
    for descent in np.argsort(ends.inertias, kind="stable"):
        if last * (1 + _ALIKE) < ends.inertias[descent] < ends.best.inertia * (1 + _SAMPLING_ERROR):
            rivals.append(int(descent))
            last = ends.inertias[descent]
    return rivals[: _FINALISTS - 1]


def _best_on_all_rows(blocks: Blocks[Rows], finalists: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centres and sizes of the finalist with the least inertia after one step of Lloyd's."""
    totals = np.concatenate([sum(blocks.map(partial(_totals, centers))) for centers in finalists[:, None]])
    offsets, sizes = totals[..., : finalists.shape[2]], totals[..., -2]
    steps = offsets / np.where(sizes > 0, sizes, 1)[..., None]
    best = np.argmin(totals[..., -1].sum(axis=1) - np.einsum("skd,skd->s", offsets, steps))
    return finalists[best] + steps[best], sizes[best]


def _totals(centers: np.ndarray, rows: Rows) -> np.ndarray:
    return tracked(rows, centers.shape).measure(centers)
