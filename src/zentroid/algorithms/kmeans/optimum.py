"""The search beyond Lloyd: independent starts, single-row moves, and swaps of centres."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from zentroid.algorithms.kmeans.assignment import Rows, in_blocks
from zentroid.algorithms.kmeans.coreset import representatives, sample_size
from zentroid.algorithms.kmeans.iteration import lloyd
from zentroid.algorithms.kmeans.prediction import inertia
from zentroid.algorithms.kmeans.records import MAX_ITER, Partition, Search
from zentroid.algorithms.kmeans.sample import WORK_PER_CALL, Sample, seeding_draws
from zentroid.blocks.source import Blocks
from zentroid.blocks.threads import map_threads, stop_if_abandoned, thread_count
from zentroid.kernels.local_search import INERTIA, PASSES, WORK, State, Trials, improve

Outcome = TypeVar("Outcome")

_CHAINS = 2  # of swaps, side by side
_SWAPS_PER_GROUP = 20
_WORK_PER_GROUP = 4e5  # the most that one chain spends
_CANDIDATES = 2  # rows drawn for each swap
_WORTH_THREADS = 50_000
_NO_DRAWS = np.empty((0, 1))


class Proposal(NamedTuple):
    """Centres for Lloyd's iteration to finish."""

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
    blocks = in_blocks(X, weights, k)
    proposal = propose(blocks, k, starts, np.random.default_rng(seed), max_iter, effort, warm)
    best = lloyd(X, proposal.centers, weights, max_iter, hasten=True).after(proposal.passes, max_iter)
    start_inertias = proposal.shares * best.inertia
    if warm is not None and len(X) > sample_size(len(X), X.shape[1], k):
        for centers in np.array(warm, ndmin=3):
            if inertia(blocks, centers) < best.inertia:  # the sample has misled
                best = lloyd(X, centers, weights, max_iter)
    return Search(best, start_inertias)


def refine(
    X: np.ndarray, centers: np.ndarray, weights: np.ndarray | None = None, max_iter: int = MAX_ITER
) -> Partition:
    """From a warm start until neither Lloyd's step nor a single row's move helps. Labels keep the centres' order."""
    proposal = settle(in_blocks(X, weights, len(centers)), len(X), centers, max_iter)
    return lloyd(X, proposal.centers, weights, max_iter).after(proposal.passes, max_iter)


def propose(
    blocks: Blocks[Rows],
    k: int,
    starts: int | None,
    rng: np.random.Generator,
    max_iter: int,
    effort: float = 1.0,
    warm: np.ndarray | None = None,
) -> Proposal:
    """`search` up to the point where all rows are needed. Without a number of starts, the size of the job sets it."""
    rows = representatives(blocks, k, rng)

    def explore(sample: Sample) -> tuple[State, np.ndarray]:
        count = _affordable_starts(sample, k) if starts is None else starts
        draws = seeding_draws(rng, count if k > 1 else min(count, 1), k)
        state, inertias = _descend(sample, draws, warm, max_iter)
        inertias = np.resize(inertias[: len(draws)], count)
        if effort > 0 and k > 1:
            state = _swap_centers(sample, state, effort * _doubt(inertias, state.tally[INERTIA]), max_iter, rng)
        return state, inertias

    sample, state, inertias = _sharply(explore, rows, k)
    order, lowest = np.lexsort((*state.means.T[::-1], -state.sizes)), state.tally[INERTIA]
    return Proposal(
        sample.outward(state.means[order]), int(state.tally[PASSES]), inertias / (lowest if lowest > 0 else np.inf)
    )


def settle(blocks: Blocks[Rows], count: int, centers: np.ndarray, max_iter: int) -> Proposal:
    """`refine` up to the same point. Among many rows, a single one shifts no mean to speak of."""
    if count > sample_size(count, centers.shape[1], len(centers)):
        return Proposal(centers, 0, np.ones(1))
    k, rng = len(centers), np.random.default_rng(0)
    rows, draws = representatives(blocks, k, rng), seeding_draws(rng, 0, k)
    sample, state, _ = _sharply(lambda sample: _descend(sample, draws, centers, max_iter), rows, k)
    return Proposal(sample.outward(state.means), int(state.tally[PASSES]), np.ones(1))


def plus_plus(blocks: Blocks[Rows], k: int, starts: int, rng: np.random.Generator) -> np.ndarray:
    """For each start, centres by greedy k-means++."""
    sample = Sample.of(*representatives(blocks, k, rng))
    return sample.outward(np.concatenate(_shared(sample, seeding_draws(rng, starts, k), sample.seeds)))


def _sharply(
    explore: Callable[[Sample], tuple[State, np.ndarray]], rows: Rows, k: int
) -> tuple[Sample, State, np.ndarray]:
    """Explore in float32, and again in float64 in the rare case that this blurs the groups."""
    sample = Sample.of(*rows)
    state, inertias = explore(sample)
    if len(sample.table.rows) > k and sample.blurs(state.tally[INERTIA]):
        sample = Sample.of(*rows, np.float64)
        state, inertias = explore(sample)
    return sample, state, inertias


def _affordable_starts(sample: Sample, k: int) -> int:
    """With many groups, swaps repay their work better than starts do."""
    return 2 * int(np.clip(2e5 // (k * sample.pass_work), 1, 5))


def _doubt(inertias: np.ndarray, lowest: float) -> float:
    """The share of the swaps worth trying: where start after start ends at the same best, few are."""
    return max(1 - np.count_nonzero(inertias <= lowest * (1 + 1e-7)) / 10, 0.15)


def _descend(sample: Sample, draws: np.ndarray, warm: np.ndarray | None, max_iter: int) -> tuple[State, np.ndarray]:
    """The best end, and the inertias at all ends: first of the seeded starts, then of the warm ones."""

    def descend(centers: np.ndarray) -> tuple[State, np.ndarray]:
        state = State.blank(sample.table, centers.shape[1])
        return state, _try(sample, state, centers, _NO_DRAWS, max_iter, np.inf)

    ends = _shared(sample, draws, lambda part: descend(sample.seeds(part)))
    if warm is not None:
        ends += _shared(sample, sample.inward(np.array(warm, ndmin=3)), descend)
    return min((state for state, _ in ends), key=_inertia), np.concatenate([inertias for _, inertias in ends])


def _swap_centers(sample: Sample, start: State, effort: float, max_iter: int, rng: np.random.Generator) -> State:
    k = len(start.sizes)

    def chain(draws: np.ndarray) -> State:
        state = State.blank(sample.table, k)
        state.memory[:] = start.memory
        _try(sample, state, state.shown_means[None][:0], draws, max_iter, effort * _WORK_PER_GROUP * k)
        return state

    draws = rng.random((_CHAINS, int(np.ceil(effort * _SWAPS_PER_GROUP * k)), 1 + _CANDIDATES))
    worth_threads = draws.shape[1] * k * sample.pass_work > _WORTH_THREADS
    return min(map_threads(chain, draws) if worth_threads else map(chain, draws), key=_inertia)


def _try(
    sample: Sample, state: State, centers: np.ndarray, draws: np.ndarray, max_iter: int, budget: float
) -> np.ndarray:
    clock = np.array([0, 0, np.inf if len(centers) else _inertia(state), 0], np.float64)
    trials = Trials(centers, draws, np.empty(len(centers)), state.memory.copy(), clock, int(max_iter))
    while not improve(sample.table, state, trials, clock[WORK] + WORK_PER_CALL, budget):
        stop_if_abandoned()
    return trials.inertias


def _shared(sample: Sample, starts: np.ndarray, function: Callable[[np.ndarray], Outcome]) -> list[Outcome]:
    """The outcomes for runs of starts, one run per thread. No start's end depends on the others in its run."""
    count, k = starts.shape[:2]
    runs = min(count, thread_count() if count * k * sample.pass_work > _WORTH_THREADS else 1)
    return map_threads(function, [starts[count * run // runs : count * (run + 1) // runs] for run in range(runs)])


def _inertia(state: State) -> float:
    return state.tally[INERTIA]
