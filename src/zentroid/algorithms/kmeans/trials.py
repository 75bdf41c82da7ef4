"""Descents and swaps on a sample, shared out among threads. Their effort depends on sizes, never on the clock."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from zentroid.algorithms.kmeans.sample import WORK_PER_CALL, Sample
from zentroid.blocks.threads import map_threads, stop_if_abandoned, thread_count
from zentroid.kernels.local_search import WORK, State, Trials, improve
from zentroid.kernels.simd import LANES

Outcome = TypeVar("Outcome")

_CHAINS = 2  # of swaps, side by side
_MOST_SWAPS = 10_000
_WORK_PER_GROUP = 5e5  # the most that one chain spends
_CANDIDATES = 4  # rows drawn for an aimed swap
_WORTH_THREADS = 50_000
_NO_DRAWS = np.empty((0, 1))


class Ends(NamedTuple):
    """The best state so far, and where each descent came to rest, in the sample's own units."""

    best: Any  # a `State` or a `Grouping`: it has means, sizes, inertia and passes
    centers: np.ndarray
    inertias: np.ndarray


def descend(sample: Sample, draws: np.ndarray, warm: np.ndarray | None, max_iter: int) -> Ends:
    """First from the seeds that `draws` give, then from the warm starts."""

    def from_centers(centers: np.ndarray) -> Ends:
        state = State.blank(sample.table, centers.shape[1])
        return Ends(state, centers, _try(sample, state, centers, _NO_DRAWS, max_iter, np.inf))

    runs = in_runs(sample, draws, lambda part: from_centers(sample.seeds(part)))
    if warm is not None:
        runs += in_runs(sample, sample.inward(np.array(warm, ndmin=3)), from_centers)
    if len(runs) == 1:
        return runs[0]
    states, centers, inertias = zip(*runs, strict=True)
    return Ends(min(states, key=lambda state: state.inertia), np.concatenate(centers), np.concatenate(inertias))


def swap_centers(
    sample: Sample, ends: Ends, effort: float, budget: float, max_iter: int, rng: np.random.Generator
) -> Ends:
    """Where start after start has ended at the same best, fewer swaps are tried. No chain spends more than `budget`."""
    k, agreeing = len(ends.best.sizes), np.count_nonzero(ends.inertias <= ends.best.inertia * (1 + 1e-7))
    swaps = min(int(np.ceil(effort * k * (k + 16) * max(1.1 - agreeing / 10, 0.2))), _MOST_SWAPS)

    def chain(draws: np.ndarray) -> State:
        state = State.blank(sample.table, k)
        state.memory[:] = ends.best.memory
        _try(sample, state, ends.centers[:0], draws, max_iter, min(budget, effort * _WORK_PER_GROUP * k))
        return state

    draws = rng.random((_CHAINS, swaps, 1 + _CANDIDATES))
    draws[:, max(k, 10) :: 2, 0] *= -1  # aimed swaps mend the gross faults, then blind ones take turns with them
    worth_threads = min(swaps * k * sample.pass_work, budget / 4) > _WORTH_THREADS
    states = map_threads(chain, draws) if worth_threads else map(chain, draws)
    return ends._replace(best=min(states, key=lambda state: state.inertia))


def default_budget(count: int, d: int, k: int) -> float:
    """The work for one thread that keeps a search of few groups about as short as one start of scikit-learn's.

    The number of local optima grows so fast with the groups that many of them get more.
    """
    return max(100_000, 500 * k**3, 40 * k * count * (d + 4) / LANES)


def affordable_starts(sample: Sample, k: int, budget: float) -> int:
    """With many groups, swaps repay their work better than starts do."""
    return 2 * min(max(int(min(200_000, budget / 40)) // (k * sample.pass_work), 1), 5)


def in_runs(sample: Sample, starts: np.ndarray, function: Callable[[np.ndarray], Outcome]) -> list[Outcome]:
    """The outcomes for runs of starts, one run per thread. No start's end depends on the others in its run."""
    count, k = starts.shape[:2]
    runs = min(count, thread_count() if count * k * sample.pass_work > _WORTH_THREADS else 1)
    return map_threads(function, [starts[count * run // runs : count * (run + 1) // runs] for run in range(runs)])


def _try(
    sample: Sample, state: State, centers: np.ndarray, draws: np.ndarray, max_iter: int, budget: float
) -> np.ndarray:
    clock = np.array([0, 0, np.inf if len(centers) else state.inertia, 0], np.float64)
    trials = Trials(centers, draws, np.empty(len(centers)), state.memory.copy(), clock, int(max_iter))
    while not improve(sample.table, state, trials, clock[WORK] + WORK_PER_CALL, budget):
        stop_if_abandoned()
    return trials.inertias
