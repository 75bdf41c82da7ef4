"""The cheapest link out of a group: a round of Borůvka's or of Ward's method, and a border row's way to a core row."""

import math
from typing import NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import bits, load, lowest_bit
from zentroid.kernels.spatial.norms import distance
from zentroid.kernels.spatial.tree import LEAF, Tree
from zentroid.kernels.spatial.walk import MARGIN, Targets, Walk, advance

UNKNOWN = -1
PLAIN = 0.5  # the rarity at which a link costs its length


class Prices(NamedTuple):
    """Per position. A link costs its reduced length over the sum of its ends' rarities, and at least their cores."""

    rarity: np.ndarray
    cores: np.ndarray
    tags: np.ndarray  # ties go to the lowest XOR of the two, on which both ends agree


class Links(NamedTuple):
    starts: np.ndarray
    ends: np.ndarray
    costs: np.ndarray


@kernel(allocates=False)
def search_links(
    tree: Tree,
    targets: Targets,
    lanes: np.ndarray,
    leaves: tuple,
    walk: Walk,
    prices: Prices,
    cheapest: np.ndarray,
    ends: np.ndarray,
    floors: np.ndarray,
) -> None:
    """Find the cheapest link of each given lane to another group, unless it is dearer than its own group's `cheapest`.

    `ends` start as UNKNOWN. No link of a row costs less than its floor, which rises to the cost of the one found.
    Threads race on `cheapest`, which is harmless: every value is a true upper bound, and ties are searched in full.
    """
    rarity, cores, tags = prices
    stack, limits, groups, hits = walk
    rows, slack, parents = tree.rows, tree.slack, targets.parents
    finest = (2.0**13 if limits.itemsize == 4 else 2.0**42) / (rows.shape[1] + 8)  # left by the rounding of a sum
    for home in range(leaves[0], leaves[1]):
        active = pending = lanes[home]
        while pending:
            lane = lowest_bit(pending)
            pending &= pending - 1
            row = np.uintp(home * LEAF + lane)
            groups[lane], best = parents[row], cheapest[parents[row]]
            if floors[row] > best:
                active ^= 1 << lane
            else:
                floors[row] = best
                _limit(limits, lane, best, rarity[row], slack[row], finest)
        stack[0] = stack[1] = 1
        while True:
            start, pending = advance(tree, targets, tree, home, active, len(rows), walk)
            if not pending:
                break
            while pending:
                lane = lowest_bit(pending)
                pending &= pending - 1
                near = hits[lane] & bits(load(parents, start, LEAF) != groups[lane])
                if not near:
                    continue
                row, own = np.uintp(home * LEAF + lane), np.uintp(groups[lane])
                best, end = (cheapest[own], UNKNOWN) if cheapest[own] < floors[row] else (floors[row], ends[row])
                while near:
                    other = start + lowest_bit(near)
                    near &= near - 1
                    at = np.uintp(other)
                    cost = distance(rows, home * LEAF + lane, rows, other, tree.norm) / (rarity[row] + rarity[at])
                    cost = cores[at] if cores[at] > cost else cost
                    cost = cores[row] if cores[row] > cost else cost
                    if cost < best or (cost == best and (end < 0 or tags[at] ^ tags[row] < tags[end] ^ tags[row])):
                        best, end = cost, other
                floors[row], ends[row] = best, end
                _limit(limits, lane, best, rarity[row], slack[row], finest)
                if best < cheapest[own]:
                    cheapest[own] = best


@step
def _limit(limits: np.ndarray, lane: int, cost: float, rarity: float, slack: float, finest: float) -> None:
    """Margin can be traded for slack. Across a wide gap that pays: the usual margin would take in whole groups."""
    trade = math.sqrt(cost * (MARGIN - 1) / slack)
    trade = finest if trade > finest else trade if trade > 1 else 1.0
    reach = cost * (1 + (MARGIN - 1) / trade)
    limits[0, lane], limits[1, lane] = reach * rarity + slack * trade, reach


@kernel(allocates=False)
def sift_links(links: Links, groups: np.ndarray, cores: np.ndarray, exits: Links) -> int:
    """Move the links between groups to the front and count them. `exits` keeps each group's cheapest, at its root."""
    starts, ends, costs = links
    kept = 0
    for link in range(len(starts)):
        start, end, place = starts[link], ends[link], np.uintp(kept)
        starts[place], ends[place], costs[place] = start, end, costs[link]
        kept += groups[np.uintp(start)] != groups[np.uintp(end)]
    for link in range(kept):
        start, end, cost = starts[link], ends[link], costs[link]
        own, near, far = np.uintp(groups[np.uintp(start)]), cores[np.uintp(start)], cores[np.uintp(end)]
        cost = near if near > cost else cost
        cost = far if far > cost else cost
        if cost < exits.costs[own]:
            exits.starts[own], exits.ends[own], exits.costs[own] = start, end, cost
    return kept
