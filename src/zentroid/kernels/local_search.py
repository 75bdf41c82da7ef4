"""k-means on a table that fits the cache: single-row moves (Hartigan and Wong 1979) and swaps (Fränti 2018).

Vectors screen a tile of rows against the groups that changed since it was last seen; each move that they propose is
then confirmed and carried out in float64.
"""

from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.seeding import best_candidate
from zentroid.kernels.simd import (
    LANES,
    SPAN,
    bits,
    convert,
    item,
    load,
    lowest_bit,
    multiply_add,
    padded,
    put,
    repeat,
    store,
    total,
    where,
)
from zentroid.kernels.tiles import Table, aligned_zeros, look_up, squares_to

BOUNDLESS = 1e30  # the size of a group that no row can shift
PATIENCE = 3.0  # a swap is given up once this many passes like the last would not make it pay
INERTIA, PASSES = range(2)
TRIAL, WORK, BEST, UNDER_WAY = range(4)


class State(NamedTuple):
    """A solution in the making. All arrays are views of `memory`, so that one copy saves or restores it."""

    memory: np.ndarray
    labels: np.ndarray  # k for a row that has no group yet
    own: np.ndarray  # per row: the squared distance from its centre
    rival: np.ndarray  # per row: at most the cost of joining another group
    means: np.ndarray
    sizes: np.ndarray
    shown_means: np.ndarray  # as the screening sees them
    shown_sizes: np.ndarray
    odds: np.ndarray  # per group: how easily it is spared
    ages: np.ndarray  # per group: 2 if it changed in this pass, 1 if in the last
    lists: np.ndarray  # all groups, the changed groups, and a tile's choices
    tally: np.ndarray  # INERTIA, PASSES

    @classmethod
    def blank(cls, table: Table, k: int) -> "State":
        size, parts = _layout(len(table.weights), table.rows.shape[1], k, table.rows.dtype)
        memory = aligned_zeros(size // 4, np.int32)
        return cls(memory, *[np.ndarray(shape, dtype, memory, place) for shape, dtype, place in parts])

    @property
    def inertia(self) -> float:
        return self.tally[INERTIA]

    @property
    def passes(self) -> int:
        return int(self.tally[PASSES])


@lru_cache
def _layout(n: int, width: int, k: int, real: np.dtype) -> tuple[int, list[tuple[Any, np.dtype, int]]]:
    """The bytes of a state's memory, and the shape, type and place of each array in it."""
    whole, double = np.dtype(np.int32), np.dtype(np.float64)
    parts: list[tuple[Any, np.dtype]] = [(n, whole), (n, real), (n, real)]
    parts += [((k, width), double), (k, double), ((k, width), real), (padded(k + 1, LANES), real)]
    parts += [(k, double), (k, whole), (2 * k + LANES, whole), (2, double)]
    *places, size = accumulate((padded(int(np.prod(shape)) * dtype.itemsize, 128) for shape, dtype in parts), initial=0)
    return size, [(*part, place) for part, place in zip(parts, places, strict=True)]


class Trials(NamedTuple):
    """What to try: first a descent from each set of centres, then a swap per row of draws."""

    centers: np.ndarray  # overwritten with where the descents end
    draws: np.ndarray  # one for the group to take away (negative for a blind swap), the others for rows to put it on
    inertias: np.ndarray  # at the ends of the descents
    saved: np.ndarray  # the memory of the best state
    clock: np.ndarray  # the TRIAL, WORK done, the BEST inertia, whether a trial is UNDER_WAY
    most_passes: int


@kernel(allocates=False)
def improve(table: Table, state: State, trials: Trials, pause: float, budget: float) -> bool:
    """Run trials, and leave the best in `state`. No swap begins once WORK has reached `budget`.

    Returns False, to be called again, when WORK reaches `pause`. In each trial single rows move until none gains. A
    swap puts a centre on a row drawn by squared distance.
    """
    centers, draws, inertias, saved, clock, most_passes = trials
    tally, descents = state.tally, centers.shape[0]
    while clock[WORK] < pause:
        trial, placing = int(clock[TRIAL]), clock[UNDER_WAY] == 0
        if placing:
            if trial < descents:
                _restart(state, centers, trial)
            elif trial < descents + draws.shape[0] and clock[WORK] < budget:
                _swap(table, state, draws, trial - descents)
            else:
                return True
            tally[PASSES], clock[UNDER_WAY] = 0, 1
        before, to_beat = tally[INERTIA], clock[BEST] - (0.0 if trial < descents else 1e-9 * abs(clock[BEST]))
        moved = _pass(table, state, placing, clock)
        tally[PASSES] += 1
        hopeless = trial >= descents and not placing and tally[INERTIA] - PATIENCE * (before - tally[INERTIA]) > to_beat
        if hopeless or not moved or tally[PASSES] >= most_passes:
            if trial < descents:
                inertias[trial] = tally[INERTIA]
                for at in range(0, state.means.size, SPAN):
                    store(centers, trial * state.means.size + at, load(state.shown_means, at, SPAN))
            if tally[INERTIA] < to_beat:
                clock[BEST] = tally[INERTIA]
                _weigh_groups(table, state)
                _copy(state.memory, saved)
            else:
                _copy(saved, state.memory)
            clock[TRIAL], clock[UNDER_WAY] = trial + 1, 0
    return False


@step
def _restart(state: State, centers: np.ndarray, start: int) -> None:
    """Forget everything; the next pass gives each row to the nearest of these centres."""
    _, k, width = centers.shape
    for at in range(0, state.labels.size, LANES):
        store(state.labels, at, repeat(k, np.int32, LANES))
        store(state.own, at, repeat(np.inf, state.own.dtype, LANES))
    for at in range(0, k * width, SPAN):
        values = load(centers, start * k * width + at, SPAN)
        store(state.shown_means, at, values)
        store(state.means, at, convert(values, np.float64))
    for group in range(k):
        put(state.sizes, group, 0)
        put(state.shown_sizes, group, BOUNDLESS)
        put(state.ages, group, 2)
        put(state.lists, group, group)
    put(state.shown_sizes, k, BOUNDLESS)
    put(state.tally, INERTIA, 0)


@step
def _weigh_groups(table: Table, state: State) -> None:
    """Running odds for being taken away: highest for the groups whose rows lose least by leaving."""
    odds, k = state.odds, state.odds.size
    for group in range(k):
        put(odds, group, 1e-40)
    for row in range(table.rows.shape[0]):
        group, loss = item(state.labels, row), item(state.rival, row) - item(state.own, row)
        put(odds, group, item(odds, group) + item(table.weights, row) * abs(loss))
    ease = running = 0.0
    for group in range(k):
        ease += 1 / (item(odds, group) * item(odds, group))
    for group in range(k):
        running += 1 / (item(odds, group) * item(odds, group) * ease)
        put(odds, group, running)


@step
def _swap(table: Table, state: State, draws: np.ndarray, swap: int) -> None:
    """An aimed swap takes a group that is easily spared to the best of several rows; a blind one, any group to any."""
    k, width, at = state.odds.size, table.rows.shape[1], swap * draws.shape[1]
    aimed = item(draws, at) >= 0
    group = 0 if aimed else min(int(-item(draws, at) * k), k - 1)
    while aimed and group + 1 < k and item(state.odds, group) < item(draws, at):
        group += 1
    row = best_candidate(table, state.own, draws, at + 1, draws.shape[1] - 1 if aimed else np.intp(1))
    for column in range(0, width, SPAN):
        store(state.shown_means, group * width + column, load(table.rows, row * width + column, SPAN))
    put(state.shown_sizes, group, BOUNDLESS)
    put(state.ages, group, 2)


@step
def _pass(table: Table, state: State, placing: bool, clock: np.ndarray) -> bool:
    """Move every row that gains by it; False if none did.

    While `placing`, rows go to the nearest of the centres as shown, and those stand still until the pass is over.
    """
    rows, tiles, weights = table
    labels, own, rival, ages, lists = state.labels, state.own, state.rival, state.ages, state.lists
    k = ages.size
    changed = compared = moves = 0
    group: Any
    for group in range(k):
        put(ages, group, item(ages, group) >> 1)
        put(lists, k + changed, group)
        changed += item(ages, group)
    for tile in range(tiles.shape[0]):
        at = tile * LANES
        weight, label = load(weights, at, LANES), load(labels, at, LANES)
        size = look_up(state.shown_sizes, label)
        leaving = where((size > weight) & (weight > 0), size / (size - weight), 0)
        even = bits((weight != item(weights, at)) & (weight > 0)) == 0
        squares, cheapest, choice = load(own, at, LANES), load(rival, at, LANES), label
        first, last = (k, k + changed) if 2 * changed <= k else (0, k)
        while True:  # the changed groups, and only if that leaves a doubt, all
            if first == 0:
                cheapest = repeat(np.inf, rows.dtype, LANES)
            for position in range(first, last):
                group = np.intp(item(lists, position))
                to_group, joined = squares_to(tiles, tile, state.shown_means, group), item(state.shown_sizes, group)
                cost = (
                    to_group * (joined / (joined + item(weights, at)))
                    if even
                    else to_group * (joined / (weight + joined))
                )
                other = label != group
                cheaper = other & (cost < cheapest)
                squares = where(other, squares, to_group)
                cheapest, choice = where(cheaper, cost, cheapest), where(cheaper, group, choice)
            compared += last - first + 2
            movers = bits(cheapest < squares * leaving)
            if first == 0 or movers == 0:
                break
            first, last = 0, k
        store(own, at, where(weight > 0, squares, 0))
        store(rival, at, cheapest)
        store(lists, 2 * k, choice)
        while movers:
            lane = lowest_bit(movers)
            movers &= movers - 1
            old, new = item(labels, at + lane), item(lists, 2 * k + lane)
            if _move(rows, at + lane, np.float64(item(weights, at + lane)), old, new, state, placing):
                put(labels, at + lane, new)
                moves += 1
                for group in (old, new):
                    if group < k:
                        if item(ages, group) == 0:
                            put(lists, k + changed, group)
                            changed += 1
                        put(ages, group, 2)
                        if not placing:
                            _show(state, group)
    if placing:
        for position in range(k, k + changed):
            _show(state, item(lists, position))
            put(ages, item(lists, position), 2)
    clock[WORK] += compared * (tiles.shape[1] + 4) + moves * (rows.shape[1] + 24)
    return placing or moves > 0


@step
def _move(rows: np.ndarray, row: int, weight: float, old: int, new: int, state: State, forced: bool) -> bool:
    """Move a row if that lowers the inertia, or is forced. The change is exact: both means shift with the row."""
    means, sizes = state.means, state.sizes
    k, d = means.shape
    source = old if old < k else new
    to_old = to_new = repeat(0, np.float64, SPAN)
    for column in range(0, d, SPAN):
        values = convert(load(rows, row * d + column, SPAN), np.float64)
        from_old = values - load(means, source * d + column, SPAN)
        from_new = values - load(means, new * d + column, SPAN)
        to_old, to_new = multiply_add(from_old, from_old, to_old), multiply_add(from_new, from_new, to_new)
    old_size, new_size = item(sizes, source), item(sizes, new)
    remains = old < k and old_size - weight > 1e-9 * old_size
    push, pull = weight / (old_size - weight) if remains else 0.0, weight / (new_size + weight)
    gain, cost = total(to_old) * old_size * push, total(to_new) * new_size * pull
    if not (forced or cost < gain * (1 - 1e-10)):
        return False
    for column in range(0, d, SPAN):
        values = convert(load(rows, row * d + column, SPAN), np.float64)
        if remains:
            mean = load(means, source * d + column, SPAN)
            store(means, source * d + column, multiply_add(mean - values, push, mean))
        mean = load(means, new * d + column, SPAN)
        store(means, new * d + column, multiply_add(values - mean, pull, mean))
    put(sizes, source, old_size - weight if remains else 0.0)
    put(sizes, new, new_size + weight)
    put(state.tally, INERTIA, item(state.tally, INERTIA) + (cost - gain))
    return True


@step
def _show(state: State, group: int) -> None:
    d = state.means.shape[1]
    for at in range(group * d, (group + 1) * d, SPAN):
        store(state.shown_means, at, convert(load(state.means, at, SPAN), state.shown_means.dtype))
    put(state.shown_sizes, group, item(state.sizes, group))


@step
def _copy(source: np.ndarray, target: np.ndarray) -> Any:
    for at in range(0, source.size, LANES):
        store(target, at, load(source, at, LANES))
