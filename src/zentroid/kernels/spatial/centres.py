"""The centres of Ward's clusters in a k-d tree whose boxes grow as the centres move."""

import math
from typing import NamedTuple

import numpy as np

from zentroid.kernels.jit import step
from zentroid.kernels.spatial.norms import EUCLIDEAN, distance
from zentroid.kernels.spatial.tree import LEAF, widen


class Centres(NamedTuple):
    rows: np.ndarray  # in tree order
    boxes: np.ndarray  # as a Tree's, in double precision
    stack: np.ndarray


@step
def nearest_centre(centres: Centres, sizes: np.ndarray, tip: int, previous: int) -> tuple:
    """The cluster nearest to the tip by Ward's distance, that distance, and the one to `previous`, which wins ties."""
    rows, boxes, stack = centres
    first_leaf, rarity = len(boxes) // 2, 1 / sizes[tip]
    between = distance(rows, tip, rows, previous, EUCLIDEAN) / (rarity + 1 / sizes[previous])
    between = np.inf if previous == tip else between
    best, least, home = previous, between, first_leaf + tip // LEAF
    outer = home
    while outer:  # the tip's leaf, then its sibling, then each ancestor's sibling
        stack[0], height = outer, 1
        while height:
            height -= 1
            node, squares = stack[height], 0.0
            for column in range(rows.shape[1]):
                value = rows[tip, column]
                squares += max(boxes[node, 0, column] - value, value - boxes[node, 1, column], 0.0) ** 2
            if squares >= least * (rarity + 1):
                continue
            if node < first_leaf:
                stack[height], stack[height + 1], height = 2 * node, 2 * node + 1, height + 2
                continue
            for other in range((node - first_leaf) * LEAF, min((node - first_leaf + 1) * LEAF, len(rows))):
                if sizes[other] and other != tip:
                    cost = distance(rows, tip, rows, other, EUCLIDEAN) / (rarity + 1 / sizes[other])
                    best, least = (other, cost) if cost < least else (best, least)
        outer = outer if outer == home else outer // 2
        outer = outer ^ 1 if outer > 1 else 0
    return best, math.sqrt(2 * least), math.sqrt(2 * between)


@step
def move_centre(centres: Centres, moved: int, goal: int, share: float) -> None:
    rows, boxes, _ = centres
    for column in range(rows.shape[1]):
        rows[moved, column] += share * (rows[goal, column] - rows[moved, column])
        widen(boxes, moved // LEAF, column, rows[moved, column], rows[moved, column])
