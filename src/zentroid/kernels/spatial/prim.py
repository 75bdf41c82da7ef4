"""Prim's algorithm. It starts at row 0 and gives ties to the lowest row, as SciPy and scikit-learn do."""

from typing import NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel


class Frontier(NamedTuple):
    """The rows outside the tree come first. Behind them lie those inside, the earliest last."""

    rows: np.ndarray
    cores: np.ndarray
    costs: np.ndarray  # of the cheapest edge into the tree
    sources: np.ndarray  # that edge's other end


@kernel(allocates=False)
def admit_nearest(frontier: Frontier, outside: int, distances: np.ndarray) -> int:
    """Given the distances from the row admitted last, admit the next one and return the place that it left."""
    rows, cores, costs, sources = frontier
    newest, core = rows[outside], cores[outside]
    for place in range(outside):
        cost = distances[place] if distances[place] > core else core
        cost = cores[place] if cores[place] > cost else cost
        sources[place] = newest if cost < costs[place] else sources[place]
        costs[place] = cost if cost < costs[place] else costs[place]
    best, least, last = 0, costs[0], outside - 1
    for place in range(outside):
        if costs[place] <= least and (costs[place] < least or rows[place] < rows[best]):
            best, least = place, costs[place]
    rows[best], rows[last] = rows[last], rows[best]
    cores[best], cores[last] = cores[last], cores[best]
    costs[best], costs[last] = costs[last], costs[best]
    sources[best], sources[last] = sources[last], sources[best]
    return best


@kernel(allocates=False)
def admit_all(frontier: Frontier, columns: np.ndarray, distances: np.ndarray) -> None:
    """Grow the whole Euclidean tree. `columns` is the table transposed, in the frontier's order."""
    for outside in range(len(distances) - 1, 0, -1):
        for place in range(outside):
            distances[place] = 0.0
        for column in range(len(columns)):
            value = columns[column, outside]
            for place in range(outside):
                gap = columns[column, place] - value
                distances[place] += gap * gap
        for place in range(outside):
            distances[place] = np.sqrt(distances[place])
        best, last = admit_nearest(frontier, outside, distances), outside - 1
        for column in range(len(columns)):
            columns[column, best], columns[column, last] = columns[column, last], columns[column, best]
