"""Disjoint sets in an array of parents. A set's root is its lowest member, and threads may share the array."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from zentroid.kernels.jit import kernel, step


@step
def find(parents: np.ndarray, member: int) -> int:
    parent = parents[np.uintp(member)]
    while parents[np.uintp(parent)] != parent:
        above = parents[np.uintp(parent)]
        parents[np.uintp(member)] = above
        member, parent = parent, above
    return parent


@step
def unite(parents: np.ndarray, a: int, b: int) -> bool:
    """Join two members' sets, and say whether they were apart."""
    while True:
        a, b = find(parents, a), find(parents, b)
        if a == b:
            return False
        low, high = (a, b) if a < b else (b, a)
        if _hang_root(parents, high, low):  # type: ignore[call-arg]
            return True


@kernel(allocates=False)
def unite_pairs(parents: np.ndarray, starts: np.ndarray, ends: np.ndarray, joined: np.ndarray) -> None:
    """Unite each pair, mark those that were apart, and point every member straight at its root."""
    for pair in range(len(starts)):
        joined[pair] = unite(parents, starts[pair], ends[pair])
    for member in range(len(parents)):
        parents[member] = parents[np.uintp(parents[member])]


@intrinsic
def _hang_root(_: Any, parents: Any, root: Any, parent: Any) -> Any:
    """Atomically give a root a parent; False if another thread did so first."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.gep(context.make_array(parents)(context, builder, values[0]).data, [values[1]])
        return builder.extract_value(builder.cmpxchg(address, values[1], values[2], "seq_cst"), 1)

    return types.boolean(parents, parents.dtype, parents.dtype), generate
