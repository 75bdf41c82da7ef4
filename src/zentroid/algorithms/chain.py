"""Hierarchies by the nearest-neighbour chain."""

import numpy as np

from zentroid.algorithms.spanning_tree import Edges
from zentroid.kernels.simd import LANES, padded
from zentroid.kernels.spatial.chain import AVERAGE, COMPLETE, WARD, WEIGHTED, Chain, follow_chain

RULES = {"ward": WARD, "complete": COMPLETE, "average": AVERAGE, "weighted": WEIGHTED}

_CALL_WORK = 2**26  # cells that one call reads, so that Ctrl-C is heard


def chain_on_table(table: np.ndarray, method: str, sizes: np.ndarray | None = None) -> Edges:
    """The merges as edges between one member of either side, unsorted. This uses up the table."""
    return _follow(table, None, RULES[method], np.ones(len(table)) if sizes is None else sizes.copy())


def chain_on_centres(centres: np.ndarray, sizes: np.ndarray) -> Edges:
    """The same for Ward's method, in linear memory."""
    return _follow(np.full((1, padded(len(sizes), LANES)), np.inf), centres.T.copy(), WARD, sizes.copy())


def _follow(table: np.ndarray, centres: np.ndarray | None, rule: int, sizes: np.ndarray) -> Edges:
    n, made = len(sizes), 0
    pairs, details = np.empty((n - 1, 2), np.intp), np.empty((n - 1, 3))
    chain = Chain(np.zeros(n + 1, np.intp), np.zeros(n, bool), sizes, np.zeros(n, np.intp), pairs, details)
    while made < n - 1:
        made = follow_chain(
            table, centres, rule, chain, made, _CALL_WORK // (n if centres is None else centres.size) + 1
        )
    return Edges(pairs[:, 0], pairs[:, 1], details[:, 2])
