"""How long work tells where it stands."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from zentroid.blocks.source import Block, Blocks, Outcome


class Progress:
    """Silent. The command line overrides both methods."""

    def stage(self, code: str) -> None:
        """A new step of the work begins."""

    def rows(self, done: int, total: int) -> None:
        """The present pass over a large table has come this far."""


@dataclass(frozen=True)
class WatchedBlocks(Blocks[Block]):
    """Blocks that report each pass over them."""

    blocks: Blocks[Block]
    total_rows: int
    progress: Progress

    def __len__(self) -> int:
        return len(self.blocks)

    def map(self, function: Callable[..., Outcome], *extras: Iterable[Any]) -> list[Outcome]:
        return self.blocks.map(function, *extras) if extras else list(self.stream(function))

    def stream(self, function: Callable[[Block], Outcome]) -> Iterator[Outcome]:
        self.progress.rows(0, self.total_rows)
        for done, outcome in enumerate(self.blocks.stream(function), 1):
            self.progress.rows(self.total_rows * done // len(self), self.total_rows)
            yield outcome

    def derive(self, function: Callable[[Block], Outcome]) -> Blocks[Outcome]:
        return self.blocks.derive(function)
