"""k-means on a table that fits the cache: greedy seeding, single-row moves (Hartigan) and centre swaps.

Vectors screen a tile of rows against the groups that changed since it was last seen; each move that they propose is
then confirmed and carried out in float64.
"""

from typing import Any, NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import (
    LANES,
    SPAN,
    bits,
    convert,
    gather,
    load,
    lowest_bit,
    multiply_add,
    padded,
    repeat,
    store,
    total,
    where,
)
from zentroid.kernels.tiles import aligned_zeros, squares_to

BOUNDLESS = 1e30  # the size of a group that no row can shift
PATIENCE = 6.0  # a swap is given up once this many passes like the last would not make it pay
INERTIA, WORK, SETTLED = range(3)


class Table(NamedTuple):
    rows: np.ndarray  # columns padded to a multiple of SPAN
    tiles: np.ndarray
    weights: np.ndarray  # padded to whole tiles with zeros


class State(NamedTuple):
    """A solution in the making. All arrays are views of `memory`, so that one copy saves or restores it."""

    memory: np.ndarray
    labels: np.ndarray  # k for a row that has no group yet
    own: np.ndarray  # per row: the squared distance from its centre
    rival: np.ndarray  # per row: at most the cost of joining another group
    means: np.ndarray  # per group: the mean, then the size
    shown: np.ndarray  # the same as the screening sees it
    ages: np.ndarray  # per group: 2 if it changed in this pass, 1 if in the last
    lists: np.ndarray  # all groups, the changed groups, and a tile's choices
    tally: np.ndarray  # INERTIA, WORK, SETTLED

    @classmethod
    def blank(cls, table: Table, k: int) -> "State":
        n, width, real = len(table.weights), table.rows.shape[1] + SPAN, table.rows.dtype
        parts = [(n, np.int32), (n, real), (n, real), (k * width, np.float64), ((k + 1) * width, real)]
        parts += [(k, np.int32), (2 * k + LANES, np.int32), (3, np.float64)]
        lengths = [padded(count * np.dtype(dtype).itemsize // 4, LANES) for count, dtype in parts]
        memory, views, at = aligned_zeros(sum(lengths), np.int32), [], 0
        for (count, dtype), length in zip(parts, lengths, strict=True):
            views.append(memory[at : at + length].view(dtype)[:count])
            at += length
        views[3:5] = [view.reshape(-1, width) for view in views[3:5]]
        return cls(memory, *views)

    def begin(self, centers: np.ndarray) -> None:
        """Forget everything; the next pass gives each row to the nearest of these centres."""
        k, d = centers.shape
        self.memory.fill(0)
        self.labels.fill(k)
        self.own.fill(np.inf)
        self.means[:, :d] = self.shown[:k, :d] = centers
        self.shown[:, -1] = BOUNDLESS
        self.ages.fill(2)
        self.lists[:k] = np.arange(k)


@kernel(allocates=False)
def seed(table: Table, draws: np.ndarray, first: int, last: int, closest: np.ndarray, chosen: np.ndarray) -> None:
    """Greedy k-means++ for the centres first to last: of one candidate per draw, the one that helps most.

    `closest` starts as ones and carries each row's squared distance from the centres so far.
    """
    rows, tiles, weights = table
    for center in range(first, last):
        mass, lowest = _mass(weights, closest), np.inf
        for trial in range(draws.shape[1] if center else 1):
            candidate, potential = _draw(weights, closest, draws[center, trial] * mass), repeat(0, rows.dtype, LANES)
            for tile in range(tiles.shape[0]):
                squares, before = squares_to(tiles, tile, rows, candidate), load(closest, tile * LANES, LANES)
                potential = multiply_add(
                    where(squares < before, squares, before), load(weights, tile * LANES, LANES), potential
                )
            if total(potential) < lowest:
                lowest, chosen[center] = total(potential), candidate
        for tile in range(tiles.shape[0]):
            squares, before = squares_to(tiles, tile, rows, chosen[center]), load(closest, tile * LANES, LANES)
            store(closest, tile * LANES, where(squares < before, squares, before) if center else squares)


@kernel(allocates=False)
def improve(table: Table, state: State, saved: np.ndarray, draws: np.ndarray, passes: int, budget: float) -> int:
    """Without draws, move single rows for at most `passes` passes; returns the passes made.

    With them, try a swap per row of draws until WORK reaches `budget`; returns the swaps tried. A swap puts a centre
    on a row drawn by squared distance, lets single rows move, and is undone unless the inertia has fallen.
    """
    tally, swapping, made = state.tally, draws.shape[0] > 0, 0
    if swapping:
        _copy(state.memory, saved)
    for trial in range(max(draws.shape[0], 1)):
        to_beat = tally[INERTIA] - 1e-9 * abs(tally[INERTIA]) if swapping else np.inf
        if swapping:
            _swap(table, state, draws[trial, 0], draws[trial, 1])
        for made in range(1, passes + 1):
            before, placing = tally[INERTIA], made == 1 and (swapping or tally[WORK] == 0)
            tally[SETTLED] = not _pass(table, state, placing)
            if tally[SETTLED] or (not placing and tally[INERTIA] - PATIENCE * (before - tally[INERTIA]) > to_beat):
                break
        if swapping:
            work = tally[WORK]
            if tally[INERTIA] < to_beat:
                _copy(state.memory, saved)
            else:
                _copy(saved, state.memory)
            tally[WORK], made = work, trial + 1
            if work >= budget:
                break
    return made


@step
def _swap(table: Table, state: State, group_draw: float, row_draw: float) -> None:
    shown, width = state.shown, state.shown.shape[1]
    group = int(group_draw * state.ages.size)
    row = _draw(table.weights, state.own, row_draw * _mass(table.weights, state.own))
    for column in range(0, width - SPAN, SPAN):
        store(shown, group * width + column, load(table.rows, row * (width - SPAN) + column, SPAN))
    shown[group, width - 1] = BOUNDLESS
    state.ages[group] = 2


@step
def _pass(table: Table, state: State, placing: bool) -> bool:
    """Move every row that gains by it; False if none did.

    While `placing`, rows go to the nearest of the centres as shown, and those stand still until the pass is over.
    """
    rows, tiles, weights = table
    _, labels, own, rival, means, shown, ages, lists, tally = state
    k, width = means.shape
    changed = compared = moves = 0
    for group in range(k):
        ages[group] -= ages[group] > 0
        lists[k + changed] = group
        changed += ages[group]
    for tile in range(tiles.shape[0]):
        at = tile * LANES
        weight, label = load(weights, at, LANES), load(labels, at, LANES)
        size = gather(shown, width - 1, label * width)
        leaving = where((size > weight) & (weight > 0), size / (size - weight), 0)
        even = bits(weight != weights[at]) == 0
        squares, cheapest, choice = load(own, at, LANES), load(rival, at, LANES), label
        first, last = (k, k + changed) if 2 * changed <= k else (0, k)
        while True:  # the changed groups, and only if that leaves a doubt, all
            if first == 0:
                cheapest = repeat(np.inf, rows.dtype, LANES)
            for position in range(first, last):
                group = lists[np.uintp(position)]
                to_group, joined = squares_to(tiles, tile, shown, group), shown[np.uintp(group), np.uintp(width - 1)]
                cost = to_group * (joined / (joined + weights[at])) if even else to_group * (joined / (weight + joined))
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
            old, new = labels[at + lane], lists[2 * k + lane]
            if _move(rows, at + lane, np.float64(weights[at + lane]), old, new, means, tally, placing):
                labels[at + lane] = new
                moves += 1
                for group in (old, new):
                    if group < k:
                        if ages[group] == 0:
                            lists[k + changed] = group
                            changed += 1
                        ages[group] = 2
                        if not placing:
                            _show(means, shown, group)
    if placing:
        for position in range(k, k + changed):
            _show(means, shown, lists[position])
            ages[lists[position]] = 2
    tally[WORK] += compared * (tiles.shape[1] + 4) + moves * (width + 16)
    return placing or moves > 0


@step
def _move(
    rows: np.ndarray, row: int, weight: float, old: int, new: int, means: np.ndarray, tally: np.ndarray, forced: bool
) -> bool:
    """Move a row if that lowers the inertia, or is forced. The change is exact: both means shift with the row."""
    (k, width), d = means.shape, rows.shape[1]
    source = old if old < k else new
    to_old = to_new = repeat(0, np.float64, SPAN)
    for column in range(0, d, SPAN):
        values = convert(load(rows, row * d + column, SPAN), np.float64)
        from_old = values - load(means, source * width + column, SPAN)
        from_new = values - load(means, new * width + column, SPAN)
        to_old, to_new = multiply_add(from_old, from_old, to_old), multiply_add(from_new, from_new, to_new)
    old_size, new_size = means[source, width - 1], means[new, width - 1]
    remains = old < k and old_size - weight > 1e-9 * old_size
    push, pull = weight / (old_size - weight) if remains else 0.0, weight / (new_size + weight)
    gain, cost = total(to_old) * old_size * push, total(to_new) * new_size * pull
    if not (forced or cost < gain * (1 - 1e-10)):
        return False
    for column in range(0, d, SPAN):
        values = convert(load(rows, row * d + column, SPAN), np.float64)
        mean = load(means, source * width + column, SPAN)
        store(means, source * width + column, multiply_add(mean - values, push, mean))
        mean = load(means, new * width + column, SPAN)
        store(means, new * width + column, multiply_add(values - mean, pull, mean))
    means[source, width - 1] = old_size - weight if remains else 0.0
    means[new, width - 1] = new_size + weight
    tally[INERTIA] += cost - gain
    return True


@step
def _show(means: np.ndarray, shown: np.ndarray, group: int) -> None:
    width = means.shape[1]
    for at in range(group * width, (group + 1) * width - SPAN, SPAN):
        store(shown, at, convert(load(means, at, SPAN), shown.dtype))
    shown[group, width - 1] = means[group, width - 1]


@step
def _mass(weights: np.ndarray, squares: np.ndarray) -> float:
    mass = repeat(0, weights.dtype, LANES)
    for at in range(0, weights.size, LANES):
        mass = multiply_add(load(weights, at, LANES), load(squares, at, LANES), mass)
    return np.float64(total(mass))


@step
def _draw(weights: np.ndarray, squares: np.ndarray, target: float) -> int:
    """The row at which the running sum of weight times square passes the target."""
    at = 0
    while at + LANES < weights.size:
        mass = total(load(weights, at, LANES) * load(squares, at, LANES))
        if mass > target:
            break
        target -= mass
        at += LANES
    row = at
    while row + 1 < at + LANES and weights[row + 1] > 0:
        target -= weights[row] * squares[row]
        if target < 0:
            break
        row += 1
    return row


@step
def _copy(source: np.ndarray, target: np.ndarray) -> Any:
    for at in range(0, source.size, LANES):
        store(target, at, load(source, at, LANES))
