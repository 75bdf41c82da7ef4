"""What every home of blocks offers, and the simplest home: memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol, TypeVar

from zentroid.blocks.threads import map_threads, thread_count

Block = TypeVar("Block", covariant=True)
Outcome = TypeVar("Outcome")


class Blocks(Protocol[Block]):
    """Blocks in a fixed order. Functions must be picklable to run on Dask workers.

    A function may change the arrays of a derived block in place, but only as a cache: the change usually lasts, and
    is lost as a whole when the block has to be built again.
    """

    def __len__(self) -> int: ...

    def map(self, function: Callable[..., Outcome], *extras: Iterable[Any]) -> list[Outcome]:
        """The outcomes in block order. Each of `extras` holds one more argument per block."""

    def stream(self, function: Callable[[Block], Outcome]) -> Iterator[Outcome]:
        """The outcomes in block order, computed only a few ahead of the reader."""

    def derive(self, function: Callable[[Block], Outcome]) -> "Blocks[Outcome]":
        """The outcomes as new blocks, computed once and kept for as long as the result is referred to."""


class MemoryBlocks(Blocks[Block]):
    def __init__(self, items: Iterable[Block]) -> None:
        self._items = list(items)

    def __len__(self) -> int:
        return len(self._items)

    def map(self, function: Callable[..., Outcome], *extras: Iterable[Any]) -> list[Outcome]:
        return map_threads(lambda arguments: function(*arguments), zip(self._items, *extras, strict=True))

    def stream(self, function: Callable[[Block], Outcome]) -> Iterator[Outcome]:
        threads = thread_count()
        for first in range(0, len(self), threads):
            yield from map_threads(function, self._items[first : first + threads])

    def derive(self, function: Callable[[Block], Outcome]) -> Blocks[Outcome]:
        return MemoryBlocks(self.map(function))
