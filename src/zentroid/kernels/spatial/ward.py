"""Ward's method on centres and sizes. Merging two clusters costs their squared distance / (1 / size + 1 / size)."""

import numpy as np

from zentroid.kernels.jit import kernel
from zentroid.kernels.spatial.lanes import LANES, distance, first_lane
from zentroid.kernels.spatial.tree import MARGIN, Targets, Tree, Walk, advance


@kernel(allocates=False)
def cheapest_partners(
    tree: Tree,
    targets: Targets,
    lanes: np.ndarray,
    leaves: tuple,
    walk: Walk,
    rarity: np.ndarray,
    partners: np.ndarray,
    costs: np.ndarray,
) -> None:
    """Find each given lane's cheapest merge. Ties go by XOR of the positions, on which both sides agree."""
    rows, slack, norm = tree.rows, tree.slack, tree.norm
    stack, limits, groups, hits = walk
    for home in range(leaves[0], leaves[1]):
        for lane in range(LANES):
            groups[lane], limits[0, lane], limits[1, lane] = home * LANES + lane, np.inf, 0.0
        stack[0] = stack[1] = 1
        while True:
            start, reached = advance(tree, targets, tree, home, lanes[home], len(rows), walk)
            if not reached:
                break
            while reached:
                lane = first_lane(reached)
                reached &= reached - 1
                row, near = home * LANES + lane, hits[lane]
                best, partner = costs[row], partners[row]
                while near:
                    other = start + first_lane(near)
                    near &= near - 1
                    cost = distance(rows, row, rows, other, norm) / (rarity[row] + rarity[np.uintp(other)])
                    better = (cost < best) | ((cost == best) & (other ^ row < partner ^ row))
                    best, partner = cost if better else best, other if better else partner
                costs[row], partners[row] = best, partner
                limits[0, lane], limits[1, lane] = best * MARGIN * rarity[row] + slack[row], best * MARGIN


@kernel(allocates=False)
def follow_chain(
    columns: np.ndarray,
    sizes: np.ndarray,
    heights: np.ndarray,
    chain: np.ndarray,
    scratch: np.ndarray,
    pairs: np.ndarray,
    lengths: np.ndarray,
    steps: int,
) -> int:
    """Follow the nearest-neighbour chain, in SciPy's order, for some steps or until `pairs` is full; count the merges.

    `columns` is the centres transposed, `chain[0]` the chain's length. The lower of two merged clusters gets size 0.
    """
    n, length, first, made = len(sizes), chain[0], 0, 0
    while steps and made < len(pairs):
        steps -= 1
        if not length:
            while not sizes[first]:
                first += 1
            length, chain[1] = 1, first
        tip = chain[length]
        for other in range(n):
            scratch[other] = 0.0
        for column in range(len(columns)):
            value = columns[column, tip]
            for other in range(n):
                gap = columns[column, other] - value
                scratch[other] += gap * gap
        size = sizes[tip]
        for other in range(n):
            factor = 2 * size * sizes[other] / (size + sizes[other])
            scratch[other] = scratch[other] * factor if sizes[other] else np.inf
        for link in range(1, length + 1):  # rounding must not lead the chain back into itself
            if link != length - 1:
                scratch[chain[link]] = np.inf
        previous = chain[length - 1] if length > 1 else tip
        best, least = previous, scratch[previous]
        for other in range(n):
            if scratch[other] < least and np.sqrt(scratch[other]) < np.sqrt(least):
                best, least = other, scratch[other]
        if best != previous:
            length += 1
            chain[length] = best
            continue
        low, high = (tip, best) if tip < best else (best, tip)
        heights[high] = max(np.sqrt(least), heights[low], heights[high])
        pairs[made, 0], pairs[made, 1], lengths[made] = low, high, heights[high]
        share = sizes[low] / (sizes[low] + sizes[high])
        for column in range(len(columns)):
            columns[column, high] += share * (columns[column, low] - columns[column, high])
        sizes[low], sizes[high] = 0.0, sizes[low] + sizes[high]
        length, made = length - 2, made + 1
    chain[0] = length
    return made
