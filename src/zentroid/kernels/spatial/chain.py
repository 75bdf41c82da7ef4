"""The nearest-neighbour chain, in SciPy's order and with its arithmetic, so that ties fall as there."""

import math
from typing import Any, NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.spatial.centres import Centres, move_centre, nearest_centre
from zentroid.kernels.spatial.table import first_lowest

WARD, COMPLETE, AVERAGE, WEIGHTED = range(4)


class Chain(NamedTuple):
    """The higher of two merged clusters stands for both; the lower gets size 0."""

    links: np.ndarray  # the chain's length, its clusters, and at the very end where the next chain starts
    linked: np.ndarray  # per cluster, whether it is among them
    sizes: np.ndarray
    seen: np.ndarray  # per cluster, the merges that its row of the table reflects
    pairs: np.ndarray  # per merge, the lower and the higher cluster
    details: np.ndarray  # per merge, their sizes and their distance


@kernel(allocates=False)
def follow_chain(table: Any, centres: Centres | None, method: int, chain: Chain, made: int, steps: int) -> int:
    """Take some steps on a table of distances or else on Ward's centres, and count the merges so far.

    Each has its own test for None, since Numba drops only a branch whose argument is missing.
    """
    links, linked, sizes, _, pairs, details = chain
    length, first = links[0], links[-1]
    while steps and made < len(pairs):
        steps -= 1
        if not length:
            while not sizes[first]:
                first = first + 1 if first + 1 < len(sizes) else 0
            length, links[1], linked[first] = 1, first, True
        tip = links[length]
        previous = links[length - 1] if length > 1 else tip
        if table is not None:
            _catch_up(table, tip, method, chain, made)
            best = first_lowest(table, tip)
            least, between = table[tip, best], table[tip, previous]
        if centres is not None:
            best, least, between = nearest_centre(centres, sizes, tip, previous)
        if least < between and not linked[best]:  # only rounding could lead back to an earlier link
            length += 1
            links[length], linked[best] = best, True
            continue
        low, high = (tip, previous) if tip < previous else (previous, tip)
        x, y = sizes[low], sizes[high]
        if table is not None:
            _catch_up(table, previous, method, chain, made)
            _merge_rows(table[low], table[high], method, x, y, between, sizes)
            chain.seen[high] = made + 1
        if centres is not None:
            move_centre(centres, high, low, x / (x + y))
        pairs[made, 0], pairs[made, 1], details[made, 0], details[made, 1], details[made, 2] = low, high, x, y, between
        sizes[low], sizes[high], linked[high] = 0.0, x + y, False
        length, made = length - 2, made + 1
        if centres is not None and length <= 1:  # move on: one cluster far ahead of the others is dear to search from
            linked[links[1]], length, first = False, 0, (first + 1) % len(sizes)
    links[0], links[-1] = length, first
    return made


@step
def _catch_up(table: np.ndarray, row: int, method: int, chain: Chain, made: int) -> None:
    """Apply the merges that a row has missed. Writing each into all rows at once would miss the cache every time."""
    pairs, details, size, own = chain.pairs, chain.details, chain.sizes[row], np.uintp(row)
    for merge in range(chain.seen[row], made):
        at = np.uintp(merge)
        low, high, x, y = np.uintp(pairs[at, 0]), np.uintp(pairs[at, 1]), details[at, 0], details[at, 1]
        table[own, high] = _to_merged(method, table[own, low], table[own, high], x, y, details[at, 2], size)
        table[own, low] = np.inf
    chain.seen[row] = made


@step
def _merge_rows(
    low: np.ndarray, high: np.ndarray, method: int, x: float, y: float, between: float, sizes: np.ndarray
) -> None:
    for other in range(len(sizes)):
        high[other] = _to_merged(method, low[other], high[other], x, y, between, sizes[other])


@step
def _to_merged(method: int, to_x: float, to_y: float, x: float, y: float, between: float, size: float) -> float:
    """Lance and Williams's distance from a cluster of some size to the union of two with sizes x and y."""
    if method == WARD:
        share = 1 / (x + y + size)
        sides = (size + x) * share * to_x * to_x + (size + y) * share * to_y * to_y
        return math.sqrt(sides - size * share * between * between)
    if method == COMPLETE:
        return to_x if to_x > to_y else to_y
    return (x * to_x + y * to_y) / (x + y) if method == AVERAGE else 0.5 * (to_x + to_y)
