"""One round of Borůvka's algorithm: the cheapest edge out of each component.

An edge costs the largest of its length and its ends' core distances, all reduced.
"""

from typing import NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel
from zentroid.kernels.spatial.lanes import LANES, distance, first_lane
from zentroid.kernels.spatial.tree import MARGIN, Targets, Tree, Walk, advance

UNKNOWN = -1


class Exits(NamedTuple):
    """What is known, per position, of the cheapest edge to another component. It carries over between rounds."""

    ends: np.ndarray  # where it leads, or UNKNOWN
    costs: np.ndarray  # its cost; a lower bound if its end is unknown
    cheapest: np.ndarray  # at a component's root: the cheapest exit seen so far


@kernel(allocates=False)
def exits_among_neighbours(
    components: np.ndarray, cores: np.ndarray, neighbours: np.ndarray, distances: np.ndarray, exits: Exits
) -> None:
    """Settle the exits that the lists of nearest rows prove cheapest, which spares most rows a search."""
    ends, costs, cheapest = exits
    for row in range(len(cores)):
        own, core, radius = components[row], cores[row], distances[row, -1]
        floor = core if core > radius else radius  # what an edge to any row off the list costs at least
        if ends[row] != UNKNOWN and components[ends[row]] == own:
            ends[row] = UNKNOWN
        best, end = np.inf, UNKNOWN
        if costs[row] <= floor:
            for rank in range(neighbours.shape[1]):
                other = np.uintp(neighbours[row, rank])
                cost = cores[other] if cores[other] > core else core
                cost = distances[row, rank] if distances[row, rank] > cost else cost
                cost = np.inf if components[other] == own else cost
                best, end = (cost, neighbours[row, rank]) if cost < best else (best, end)
            if best <= floor:
                ends[row], costs[row] = end, best
            elif ends[row] == UNKNOWN:
                costs[row] = floor
        best = best if ends[row] == UNKNOWN else costs[row]
        cheapest[own] = best if best < cheapest[own] else cheapest[own]


@kernel(allocates=False)
def search_exits(
    tree: Tree, targets: Targets, lanes: np.ndarray, leaves: tuple, walk: Walk, cores: np.ndarray, exits: Exits
) -> None:
    """Search the tree for the exits of the given lanes, as far as they could be their component's cheapest.

    Threads race on `cheapest`, which is harmless: every value is a true upper bound, and ties are searched in full.
    """
    ends, costs, cheapest = exits
    rows, slack, norm, components = tree.rows, tree.slack, tree.norm, targets.parents
    stack, limits, groups, hits = walk
    for home in range(leaves[0], leaves[1]):
        active = pending = lanes[home]
        while pending:
            lane = first_lane(pending)
            pending &= pending - 1
            row = home * LANES + lane
            groups[lane] = components[row]
            if costs[row] > cheapest[components[row]]:
                active ^= 1 << lane
            else:
                costs[row] = cheapest[components[row]]
                limits[0, lane] = costs[row] * MARGIN + slack[row]
        stack[0] = stack[1] = 1
        while True:
            start, reached = advance(tree, targets, tree, home, active, len(rows), walk)
            if not reached:
                break
            while reached:
                lane = first_lane(reached)
                reached &= reached - 1
                row, near, own = home * LANES + lane, hits[lane], groups[lane]
                best, end, core = costs[row], ends[row], cores[row]
                if cheapest[own] < best:
                    best, end = cheapest[own], UNKNOWN
                while near:
                    other = start + first_lane(near)
                    near &= near - 1
                    cost = distance(rows, row, rows, other, norm)
                    cost = cores[other] if cores[other] > cost else cost
                    cost = core if core > cost else cost
                    if cost < best or (cost == best and (end == UNKNOWN or other < end)):
                        best, end = cost, other
                costs[row], ends[row], limits[0, lane] = best, end, best * MARGIN + slack[row]
                if best < cheapest[own]:
                    cheapest[own] = best
