"""Blocks on disk: only those being worked on are in memory."""

import mmap
import pickle
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Generic

from zentroid.blocks.source import Block, MemoryBlocks, Outcome


class DiskBlocks(Generic[Block]):
    """Each block is made by its loader whenever it is needed. Derived blocks are files in the scratch folder."""

    def __init__(self, loaders: Iterable[Callable[[], Block]], scratch: Path) -> None:
        self._loaders, self._scratch = list(loaders), scratch

    def __len__(self) -> int:
        return len(self._loaders)

    def map(self, function: Callable[..., Outcome], *extras: Iterable[Any]) -> list[Outcome]:
        return MemoryBlocks(self._loaders).map(lambda load, *more: function(load(), *more), *extras)

    def stream(self, function: Callable[[Block], Outcome]) -> Iterator[Outcome]:
        yield from MemoryBlocks(self._loaders).stream(lambda load: function(load()))

    def derive(self, function: Callable[[Block], Outcome]) -> "DiskBlocks[Outcome]":
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        derived: DiskBlocks[Outcome] = DiskBlocks([], self._scratch)
        remove = weakref.finalize(derived, shutil.rmtree, folder, ignore_errors=True)

        def spill(number: int) -> Callable[[], Outcome]:
            return _spill(function(self._loaders[number]()), folder / str(number))

        try:
            derived._loaders = MemoryBlocks(range(len(self))).map(spill)
        except BaseException:
            remove()
            raise
        return derived


def _spill(block: Any, path: Path) -> Callable[[], Any]:
    """Write the block's arrays, then the rest of it, and return its loader."""
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(block, protocol=5, buffer_callback=arrays.append)
    places = []
    with path.open("wb") as file:
        for part in (*(array.raw() for array in arrays), rest):
            file.write(bytes(-file.tell() % 64))
            places.append(slice(file.tell(), file.tell() + len(part)))
            file.write(part)
    return partial(_load, path, places)


def _load(path: Path, places: list[slice]) -> Any:
    """Arrays are views of the mapped file: only the pages touched are read, and changes in place last."""
    with path.open("r+b") as file:
        mapped = memoryview(mmap.mmap(file.fileno(), 0))
    *arrays, rest = (mapped[place] for place in places)
    return pickle.loads(rest, buffers=arrays)
