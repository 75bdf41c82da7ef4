"""Blocks on disk: only those being worked on are in memory."""

import mmap
import pickle
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from zentroid.blocks.source import Block, Blocks, MemoryBlocks, Outcome


class DiskBlocks(Blocks[Block]):
    """Each block is made by its loader whenever it is needed. Derived blocks are files in the scratch folder."""

    def __init__(self, loaders: Iterable[Callable[[], Block]], scratch: Path) -> None:
        self._loaders, self._scratch = list(loaders), scratch

    def __len__(self) -> int:
        return len(self._loaders)

    def map(self, function: Callable[..., Outcome], *extras: Iterable[Any]) -> list[Outcome]:
        return MemoryBlocks(self._loaders).map(lambda load, *more: function(load(), *more), *extras)

    def stream(self, function: Callable[[Block], Outcome]) -> Iterator[Outcome]:
        yield from MemoryBlocks(self._loaders).stream(lambda load: function(load()))

    def derive(self, function: Callable[[Block], Outcome]) -> Blocks[Outcome]:
        folder = _Folder(self._scratch)

        def spill(load: Callable[[], Block], number: int) -> _Spilled:
            block, maps = load.opened() if isinstance(load, _Spilled) else (load(), {})
            return _Spilled.of(function(block), _File(folder, str(number)), maps)

        try:
            return DiskBlocks(MemoryBlocks(self._loaders).map(spill, range(len(self))), self._scratch)
        except BaseException:
            folder.remove()
            raise


class _Folder:
    """Lasts as long as one of its files is referred to."""

    def __init__(self, scratch: Path) -> None:
        self.path = Path(tempfile.mkdtemp(dir=scratch))
        self.remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


class _File(NamedTuple):
    folder: _Folder
    name: str

    def mapped(self) -> memoryview:
        with (self.folder.path / self.name).open("r+b") as stream:
            return memoryview(mmap.mmap(stream.fileno(), 0))


@dataclass(frozen=True)
class _Spilled:
    """Loads a block whose arrays are views of mapped files: only pages touched are read, and changes in place last."""

    places: list[tuple[_File, slice]]  # of the arrays, then of the rest

    @classmethod
    def of(cls, block: Any, file: _File, maps: dict[_File, memoryview]) -> "_Spilled":
        """Write the block, but for those of its arrays that already lie in one of the `maps`."""
        arrays: list[pickle.PickleBuffer] = []
        rest = pickle.dumps(block, protocol=5, buffer_callback=arrays.append)
        places = []
        with (file.folder.path / file.name).open("wb") as stream:
            for part in (*(array.raw() for array in arrays), memoryview(rest)):
                if not (place := _place_within(maps, part)):
                    stream.write(bytes(-stream.tell() % 64))
                    place = file, slice(stream.tell(), stream.tell() + len(part))
                    stream.write(part)
                places.append(place)
        return cls(places)

    def __call__(self) -> Any:
        return self.opened()[0]

    def opened(self) -> tuple[Any, dict[_File, memoryview]]:
        maps = {file: file.mapped() for file in {file for file, _ in self.places}}
        *arrays, rest = (maps[file][place] for file, place in self.places)
        return pickle.loads(rest, buffers=arrays), maps


def _place_within(maps: dict[_File, memoryview], part: memoryview) -> tuple[_File, slice] | None:
    for file, whole in maps.items():
        first = np.asarray(part).ctypes.data - np.asarray(whole).ctypes.data
        if 0 <= first < len(whole):
            return file, slice(first, first + len(part))
    return None
