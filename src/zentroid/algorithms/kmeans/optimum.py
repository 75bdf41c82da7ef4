"""The search beyond Lloyd: independent starts, single-row moves, and swaps of centres."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from zentroid.algorithms.kmeans.assignment import Rows, in_blocks
from zentroid.algorithms.kmeans.coreset import representatives, sample_size
from zentroid.algorithms.kmeans.iteration import lloyd
from zentroid.algorithms.kmeans.records import MAX_ITER, Partition, Search
from zentroid.algorithms.kmeans.sample import WORK_PER_CALL, Sample, seeding_draws
from zentroid.blocks.source import Blocks
from zentroid.blocks.threads import map_threads, stop_if_abandoned
from zentroid.kernels.local_search import INERTIA, SETTLED, State, improve

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_NO_DRAWS = np.empty((0, 2))
_CHAINS = 2
_ROUNDS = 2


class End(NamedTuple):
    """Where a descent came to rest, in the sample's own units."""

    inertia: float
    centers: np.ndarray
    sizes: np.ndarray
    passes: int


class Proposal(NamedTuple):
    centers: np.ndarray
    passes: int
    shares: np.ndarray  # the independent starts' inertias over that of these centres


def search(
    X: np.ndarray,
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
    rng = np.random.default_rng(seed)
    proposal = propose(in_blocks(X, weights, k), k, starts, rng, max_iter, effort, warm)
    best = lloyd(X, proposal.centers, weights, max_iter)
    return Search(best.after(proposal.passes, max_iter), proposal.shares * best.inertia)


def refine(
    X: np.ndarray, centers: np.ndarray, weights: np.ndarray | None = None, max_iter: int = MAX_ITER
) -> Partition:
    """From a warm start until neither Lloyd's step nor a single row's move helps. Labels keep the centres' order."""
    if len(X) > sample_size(*centers.shape):  # a single row then shifts no mean to speak of
        return lloyd(X, centers, weights, max_iter)
    proposal = settle(X, centers, weights, max_iter)
    best = lloyd(X, proposal.centers, weights, max_iter)
    return best.after(proposal.passes, max_iter)


def settle(X: np.ndarray, centers: np.ndarray, weights: np.ndarray | None, max_iter: int) -> Proposal:
    sample = Sample.of(X, weights)
    end = _descend(sample, sample.inward(centers), max_iter)
    return Proposal(sample.outward(end.centers), end.passes, np.ones(1))


def propose(
    blocks: Blocks[Rows],
    k: int,
    starts: int,
    rng: np.random.Generator,
    max_iter: int,
    effort: float = 1.0,
    warm: np.ndarray | None = None,
) -> Proposal:
    """`search` up to the point where Lloyd's iteration takes over on all rows."""
    sample = Sample.of(*representatives(blocks, k, rng))
    draws = seeding_draws(rng, starts if k > 1 else min(starts, 1), k)
    ends = _map(
        lambda draw: _descend(sample, sample.seeds(draw[None])[0], max_iter), draws, len(draws) * k * sample.pass_work
    )
    start_inertias = np.resize([end.inertia for end in ends], starts)
    if warm is not None:
        ends += [_descend(sample, sample.inward(centers), max_iter) for centers in np.array(warm, ndmin=3)]
    end = min(ends, key=lambda end: end.inertia)
    if effort > 0 and k > 1:
        end = _swap_centers(sample, end, effort, max_iter, rng)
    order = np.lexsort((*end.centers.T[::-1], -end.sizes))
    return Proposal(
        sample.outward(end.centers[order]), end.passes, start_inertias / (end.inertia if end.inertia > 0 else np.inf)
    )


def plus_plus(blocks: Blocks[Rows], k: int, starts: int, rng: np.random.Generator) -> np.ndarray:
    """For each start, centres by greedy k-means++."""
    sample = Sample.of(*representatives(blocks, k, rng))
    return sample.outward(sample.seeds(seeding_draws(rng, starts, k)))


def _descend(sample: Sample, centers: np.ndarray, max_iter: int) -> End:
    state = State.blank(sample.table, len(centers))
    state.begin(centers)
    return _end(state, _settle(sample, state, max_iter))


def _settle(sample: Sample, state: State, max_iter: int) -> int:
    passes, at_once = 0, max(1, WORK_PER_CALL // (len(state.means) * sample.pass_work))
    while passes < max_iter and not state.tally[SETTLED]:
        stop_if_abandoned()
        passes += improve(sample.table, state, state.memory, _NO_DRAWS, min(at_once, max_iter - passes), 0.0)
    return passes


def _end(state: State, passes: int) -> End:
    return End(state.tally[INERTIA], state.means[:, :-8], state.means[:, -1], passes)


def _swap_centers(sample: Sample, end: End, effort: float, max_iter: int, rng: np.random.Generator) -> End:
    k = len(end.centers)
    swaps = int(np.ceil(effort * 20 * k))
    budget = effort * 1e6 * k

    def chain(draws: np.ndarray) -> End:
        state = State.blank(sample.table, k)
        state.begin(end.centers)
        passes = _settle(sample, state, max_iter)
        improve(sample.table, state, np.empty_like(state.memory), draws, max_iter, budget)
        return _end(state, passes)

    return min([end, *map_threads(chain, rng.random((_CHAINS, swaps, 2)))], key=lambda end: end.inertia)


def _map(function: Callable[[Item], Outcome], items: Sequence[Item] | np.ndarray, work: int) -> list[Outcome]:
    return map_threads(function, items) if work > 50_000 else [function(item) for item in items]
