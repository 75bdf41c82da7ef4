"""Disjoint sets in an array of parents. A set's root is its lowest member, and threads may share the array."""

import numpy as np

from zentroid.kernels.jit import kernel
from zentroid.kernels.spatial.lanes import replace_if


@kernel(allocates=False)
def find(parents: np.ndarray, member: int) -> int:
    parent = parents[member]
    while parents[parent] != parent:
        parents[member] = parents[parent]
        member, parent = parent, parents[parent]
    return parent


@kernel(allocates=False)
def unite(parents: np.ndarray, a: int, b: int) -> bool:
    """Join two members' sets, and say whether they were apart."""
    while True:
        a, b = find(parents, a), find(parents, b)
        if a == b:
            return False
        low, high = (a, b) if a < b else (b, a)
        if replace_if(parents, high, high, low):
            return True


@kernel(allocates=False)
def unite_pairs(parents: np.ndarray, starts: np.ndarray, ends: np.ndarray, joined: np.ndarray) -> None:
    """Unite each pair, mark those that were apart, and point every member straight at its root."""
    for pair in range(len(starts)):
        joined[pair] = unite(parents, starts[pair], ends[pair])
    for member in range(len(parents)):
        parents[member] = parents[parents[member]]
