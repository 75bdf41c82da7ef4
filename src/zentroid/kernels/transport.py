"""Give each row to one group at the least total cost, with limits on the groups' sizes.

This is a minimum-cost flow, solved by successive shortest paths (Ahuja, Magnanti and Orlin 1993, section 9.7). Its
nodes are the k groups and a sink, to which each group passes a flow within its limits. The edge from group a to b moves
the row of a that loses least by it. The nodes' potentials are the offsets: every row always is in a group where its
cost plus the offset is lowest.
"""

from typing import NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import SPAN, item, load, load_span, padded, put, store, where

SOLVED, PAUSED, STUCK = range(3)
_ROWS_PER_GROUP = 8  # in a leaf of `edges`, on average


class Network(NamedTuple):
    costs: np.ndarray  # of the rows that may move, in each group
    labels: np.ndarray
    offsets: np.ndarray  # per group, then of the sink
    flows: np.ndarray  # per group: what it passes to the sink
    excess: np.ndarray  # per node: what it takes in beyond what it passes on
    edges: np.ndarray  # (node of a binary heap over the rows, a, b): the least loss of a row below it that moves a to b
    lengths: np.ndarray  # per node: of the shortest path to it
    previous: np.ndarray  # per node: the one before it on that path
    waiting: np.ndarray  # the nodes whose shortest paths are still unknown
    least: int
    most: int

    @classmethod
    def of(
        cls, costs: np.ndarray, labels: np.ndarray, offsets: np.ndarray, sizes: np.ndarray, least: int, most: int
    ) -> "Network":
        """`sizes` also counts rows that cannot move. An offset above 0 holds a group at its limit `most`."""
        n, k = costs.shape
        flows = np.where(offsets > 0, most, np.where(offsets < 0, least, np.minimum(np.maximum(sizes, least), most)))
        excess, potentials, lengths = np.empty(k + 1, np.int64), np.zeros(k + 1), np.empty(k + 1)
        excess[:k], excess[k], potentials[:k] = sizes - flows, flows.sum() - sizes.sum(), offsets
        edges = np.full((2 * max(-(-n // (_ROWS_PER_GROUP * k)), 1), k, padded(k, SPAN)), np.inf)
        previous, waiting = np.empty((2, k + 1), np.intp)
        network = cls(costs, labels, potentials, flows, excess, edges, lengths, previous, waiting, least, most)
        _fill_edges(costs, labels, edges)
        return network


@kernel(allocates=False)
def two_lowest(costs: np.ndarray, offsets: np.ndarray, labels: np.ndarray, gaps: np.ndarray) -> None:
    """Per row: the first group with the lowest cost plus offset, and how much higher that is in the next best."""
    for row in range(labels.size):
        label, best, second = two_lowest_in(costs, row * offsets.size, offsets)
        put(labels, row, label)
        put(gaps, row, second - best)


@step
def two_lowest_in(costs: np.ndarray, at: int, offsets: np.ndarray) -> tuple[int, float, float]:
    """Of one row's costs plus the offsets: where the first lowest stands, and the two lowest."""
    label, best, second = 0, np.inf, np.inf
    for group in range(offsets.size):
        cost = item(costs, at + group) + item(offsets, group)
        loser = best if best > cost else cost
        second = loser if loser < second else second
        label = group if cost < best else label
        best = cost if cost < best else best
    return label, best, second


@kernel(allocates=False)
def route(network: Network, most_paths: int) -> int:
    """Send excess along shortest paths until none is left. STUCK means that the rows which may move are too few."""
    excess, previous, flows, sink = network.excess, network.previous, network.flows, network.flows.size
    source = np.intp(0)
    for _ in range(most_paths):
        while source <= sink and item(excess, source) <= 0:
            source += 1
        if source > sink:
            return SOLVED
        node = _nearest_deficit(network, source)
        if node < 0:
            return STUCK
        put(excess, source, item(excess, source) - 1)
        put(excess, node, item(excess, node) + 1)
        while node != source:  # backwards, so that a group gives a row before it takes one
            before = item(previous, node)
            if node == sink:
                put(flows, before, item(flows, before) + 1)
            elif before == sink:
                put(flows, node, item(flows, node) - 1)
            else:
                _move_cheapest(network.costs, network.labels, network.edges, before, node)
            node = before
    return PAUSED


@step
def _nearest_deficit(network: Network, source: int) -> int:
    """By Dijkstra's algorithm, or -1. The offsets then rise so that the path to it costs nothing."""
    _, _, offsets, flows, excess, edges, lengths, previous, waiting, least, most = network
    _, sink, width = edges.shape
    for node in range(sink + 1):
        put(lengths, node, np.inf)
        put(waiting, node, node)
    put(lengths, source, 0)
    place, reach = source, 0.0
    for count in range(sink, -1, -1):
        node = item(waiting, place)
        if item(excess, node) < 0:
            for other in range(sink + 1):
                put(offsets, other, item(offsets, other) + max(reach - item(lengths, other), 0.0))
            return node
        put(waiting, place, item(waiting, count))
        start, reach = reach - item(offsets, node), np.inf
        for position in range(count):
            other = item(waiting, position)
            if node == sink:
                cost = 0.0 if item(flows, other) > least else np.inf
            elif other == sink:
                cost = 0.0 if item(flows, node) < most else np.inf
            else:
                cost = item(edges, (sink + node) * width + other)
            length = start + cost + item(offsets, other)
            if length < item(lengths, other):
                put(lengths, other, length)
                put(previous, other, node)
            if item(lengths, other) < reach:
                place, reach = position, item(lengths, other)
        if reach == np.inf:
            break
    return -1


@step
def _move_cheapest(costs: np.ndarray, labels: np.ndarray, edges: np.ndarray, old: int, new: int) -> None:
    nodes, k, width = edges.shape
    node, loss = np.intp(1), item(edges, (k + old) * width + new)
    while 2 * node < nodes:
        node = 2 * node + (item(edges, (2 * node * k + old) * width + new) != loss)
    first = (node - nodes // 2) * _ROWS_PER_GROUP * k
    for group in range(k):
        put(edges, (node * k + old) * width + group, np.inf)
    for row in range(first, min(first + _ROWS_PER_GROUP * k, labels.size)):
        if item(labels, row) == old:
            if item(costs, row * k + new) - item(costs, row * k + old) == loss:
                put(labels, row, new)
                loss = np.nan  # only one row moves
            _enter(costs, labels, edges, row, node)
    while node > 1:
        node //= 2
        _combine(edges, node, old)
        _combine(edges, node, new)


@kernel(allocates=False)
def _fill_edges(costs: np.ndarray, labels: np.ndarray, edges: np.ndarray) -> None:
    leaves, k = edges.shape[0] // 2, edges.shape[1]
    for leaf in range(leaves):
        for row in range(leaf * _ROWS_PER_GROUP * k, min((leaf + 1) * _ROWS_PER_GROUP * k, labels.size)):
            _enter(costs, labels, edges, row, leaves + leaf)
    for node in range(leaves - 1, 0, -1):
        for group in range(k):
            _combine(edges, node, group)


@step
def _enter(costs: np.ndarray, labels: np.ndarray, edges: np.ndarray, row: int, leaf: int) -> None:
    _, k, width = edges.shape
    at, own = (leaf * k + item(labels, row)) * width, item(costs, row * k + item(labels, row))
    for group in range(0, k, SPAN):
        losses, least = load_span(costs, row * k + group, k - group) - own, load(edges, at + group, SPAN)
        store(edges, at + group, where(losses < least, losses, least))


@step
def _combine(edges: np.ndarray, node: int, group: int) -> None:
    _, k, width = edges.shape
    for at in range(group * width, (group + 1) * width, SPAN):
        left, right = load(edges, 2 * node * k * width + at, SPAN), load(edges, (2 * node + 1) * k * width + at, SPAN)
        store(edges, node * k * width + at, where(left < right, left, right))
