"""Hierarchies by the nearest-neighbour chain."""

import numpy as np

from zentroid.algorithms.kd_tree import build_index
from zentroid.algorithms.spanning_tree import Edges
from zentroid.kernels.spatial.centres import Centres
from zentroid.kernels.spatial.chain import AVERAGE, COMPLETE, WARD, WEIGHTED, Chain, follow_chain
from zentroid.kernels.spatial.norms import EUCLIDEAN

RULES = {"ward": WARD, "complete": COMPLETE, "average": AVERAGE, "weighted": WEIGHTED}

_CALL_WORK = 2**26  # cells that one call reads, so that Ctrl-C is heard


def chain_on_table(table: np.ndarray, method: str, sizes: np.ndarray | None = None) -> Edges:
    """The merges as edges between one member of either side, unsorted. This uses up the table."""
    return _follow(table, None, RULES[method], np.ones(len(table)) if sizes is None else sizes.copy())


def chain_on_centres(centres: np.ndarray, sizes: np.ndarray) -> Edges:
    """The same for Ward's method, in linear memory."""
    index = build_index(centres, EUCLIDEAN, exact=True)
    moving = Centres(index.tree.rows.copy(), index.tree.boxes, np.empty(64, np.intp))
    return _follow(None, moving, WARD, sizes[index.order]).between(index.order)


def _follow(table: np.ndarray | None, centres: Centres | None, rule: int, sizes: np.ndarray) -> Edges:
    n, made = len(sizes), 0
    pairs, details = np.empty((n - 1, 2), np.intp), np.empty((n - 1, 3))
    chain = Chain(np.zeros(n + 2, np.intp), np.zeros(n, bool), sizes, np.zeros(n, np.intp), pairs, details)
    steps = max(64, _CALL_WORK // (centres.rows.size if centres else n))
    while made < n - 1:
        made = follow_chain(table, centres, rule, chain, made, steps)
    return Edges(pairs[:, 0], pairs[:, 1], details[:, 2])
