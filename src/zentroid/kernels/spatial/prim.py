"""Prim's algorithm. It starts at row 0 and gives ties to the lowest row, as SciPy and scikit-learn do."""

import numpy as np

from zentroid.kernels.jit import kernel
from zentroid.kernels.simd import LANES, load, store, where
from zentroid.kernels.spatial.links import Links
from zentroid.kernels.spatial.table import first_lowest


@kernel(allocates=False)
def grow_tree(table: np.ndarray, cores: np.ndarray, costs: np.ndarray, sources: np.ndarray, edges: Links) -> None:
    """`costs[0]` and `sources` describe each row's cheapest edge into the tree. Inside it, cores become infinite."""
    newest = 0
    for edge in range(len(table) - 1):
        core = cores[newest]
        cores[newest] = costs[0, newest] = np.inf
        for first in range(0, len(cores), LANES):
            offers, floors = load(table, newest * len(cores) + first, LANES), load(cores, first, LANES)
            offers = where(offers > core, offers, core)
            offers, held = where(floors > offers, floors, offers), load(costs, first, LANES)
            store(sources, first, where(offers < held, newest, load(sources, first, LANES)))
            store(costs, first, where(offers < held, offers, held))
        newest = first_lowest(costs, np.intp(0))  # a literal would compile it again
        edges.starts[edge], edges.ends[edge], edges.costs[edge] = sources[newest], newest, costs[0, newest]
