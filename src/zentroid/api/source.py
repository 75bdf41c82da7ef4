"""A table opened for work: its parts, and where they are worked on."""

import re
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from zentroid.analysis.audit.table import Parts
from zentroid.analysis.options import Reading
from zentroid.analysis.rollup.stage import RollUp
from zentroid.api.progress import Progress, WatchedBlocks
from zentroid.blocks.cluster import DaskBlocks, connect
from zentroid.blocks.disk import DiskBlocks
from zentroid.blocks.machine import available_memory
from zentroid.blocks.source import MemoryBlocks, Outcome
from zentroid.errors import InputError
from zentroid.files import drop_folder, scratch_folder
from zentroid.model.recipe import Recipe
from zentroid.table import (
    FramePart,
    Part,
    Spelling,
    Table,
    Writer,
    from_pandas,
    open_table,
    table_of_parts,
)

LEAST_MEMORY = 600_000_000
_SIZE = re.compile(r"\s*(\d+(?:[.,]\d+)?)\s*(?:([kmgt])(i?))?b?\s*", re.IGNORECASE)

Labelling = Callable[[int, pl.DataFrame], tuple[pl.DataFrame, Outcome]]  # a numbered part's new columns, and more


@dataclass(frozen=True)
class Source:
    table: Table
    parts: Parts
    memory: int
    stamps: dict[Path, tuple[int, int] | None]  # of the files that are read again for each pass
    recipe: Recipe | None = None  # by which the table was rolled up

    def collect(self, label: Labelling[Outcome], renamed: dict[str, str]) -> tuple[pl.DataFrame, list[Outcome]]:
        """Every row with its new columns, and what else the labelling gave for each part."""
        self._require_unchanged()
        frames, outcomes = zip(*self.parts.map(partial(_extended, label, renamed)), strict=True)
        return pl.concat(frames, rechunk=False), list(outcomes)

    def write(
        self, label: Labelling[Outcome], renamed: dict[str, str], target: Path, groups: pl.DataFrame | None = None
    ) -> list[Outcome]:
        """The same into a file, part by part."""
        self._require_unchanged()
        writer = self.table.writer
        with drop_folder(target.parent.absolute()) as folder:
            pieces, outcomes = zip(*self.parts.map(partial(_written, label, renamed, writer, folder)), strict=True)
            if not all(piece.exists() for piece in pieces):
                raise InputError("The workers cannot write to {path}. Choose a folder that they share.", path=target)
            writer.join(pieces, target, groups)
        return list(outcomes)

    def _require_unchanged(self) -> None:
        for path, stamp in self.stamps.items():
            if _stamp(path) != stamp:
                raise InputError("{path} has changed or gone since it was read. Run the analysis again.", path=path)


class SharedSource:
    """A source whose temporary files and workers last while any analysis of it is open."""

    def __init__(self, given: Any, source: Source, resources: ExitStack) -> None:
        self.given, self.source, self._resources = given, source, resources
        self.outlines: dict[Any, Any] = {}  # of its columns, for `Inspection`
        self._holders: set[int] = set()

    def held_by(self, holder: object) -> weakref.finalize:
        """The holder's release, which runs when it is called or the holder is collected."""
        self._holders.add(id(holder))
        return weakref.finalize(holder, self._release, id(holder))

    def _release(self, holder: int) -> None:
        self._holders.remove(holder)
        if not self._holders:
            self._resources.close()


@contextmanager
def opened(
    given: Any, options: Reading, progress: Progress, remembered: Spelling | None = None, roll_up: RollUp | None = None
) -> Iterator[Source]:
    memory = memory_budget(options.memory)
    progress.stage("read")
    with ExitStack() as stack:
        if options.scheduler is not None:
            stack.enter_context(connect(options.scheduler))
        parts: Parts
        if _is_dask_frame(given):
            table, parts = _partitions(given)
        else:
            table = stack.enter_context(open_table(given, options, memory, options.scheduler is not None, remembered))
            parts = _local_parts(table, stack) if options.scheduler is None else DaskBlocks(enumerate(table.parts))
        streamed, recipe = len(parts) > 1 or options.scheduler is not None, None
        if roll_up is not None:
            units, recipe = roll_up(table, _watched(parts, table, progress), memory)
            if units is not table:
                table, parts, streamed = units, _local_parts(units, stack), False
        stamps = {path.absolute(): _stamp(path) for path in table.paths if streamed}
        yield Source(table, _watched(parts, table, progress), memory, stamps, recipe)


def _local_parts(table: Table, stack: ExitStack) -> Parts:
    if len(table.parts) == 1:
        return MemoryBlocks(enumerate(table.parts))
    loaders = [partial(_numbered, *numbered) for numbered in enumerate(table.parts)]
    return DiskBlocks(loaders, stack.enter_context(scratch_folder()))


def _watched(parts: Parts, table: Table, progress: Progress) -> Parts:
    return parts if len(parts) == 1 else WatchedBlocks(parts, table.rows, progress)


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else None


def temporary_files() -> Path:
    return Path(tempfile.gettempdir())


def memory_budget(size: str | None) -> int:
    """In bytes."""
    if size is None:
        return max(available_memory() // 2, LEAST_MEMORY)
    match = _SIZE.fullmatch(size)
    if match is None:
        raise InputError("--memory cannot be {value}. Give a size such as 800MB or 2GB.", value=size)
    number, prefix, binary = match.groups()
    unit = (1024 if binary else 1000) ** " kmgt".index((prefix or " ").lower())
    if (budget := float(number.replace(",", ".")) * unit) < LEAST_MEMORY:
        raise InputError("--memory {value} is less than the program itself needs. Give at least 600MB.", value=size)
    return int(min(budget, sys.maxsize))


def _is_dask_frame(given: Any) -> bool:
    return hasattr(given, "npartitions") and hasattr(given, "columns")


def _partitions(frame: Any) -> tuple[Table, Parts]:
    from dask import delayed

    schema = from_pandas(frame._meta).schema
    numbered = [delayed(_numbered_partition)(number, partition) for number, partition in enumerate(frame.to_delayed())]
    return table_of_parts([], len(frame), schema), DaskBlocks(numbered)  # only the workers hold its parts


def _numbered(number: int, part: Part) -> tuple[int, Part]:
    return number, part


def _numbered_partition(number: int, partition: Any) -> tuple[int, Part]:
    return number, FramePart(from_pandas(partition))


def _extended(
    label: Labelling[Outcome], renamed: dict[str, str], numbered: tuple[int, Part]
) -> tuple[pl.DataFrame, Outcome]:
    frame = numbered[1].read()
    added, outcome = label(numbered[0], frame)
    return numbered[1].original(frame).rename(renamed).hstack(added), outcome


def _written(
    label: Labelling[Outcome], renamed: dict[str, str], writer: Writer, folder: Path, numbered: tuple[int, Part]
) -> tuple[Path, Outcome]:
    number, part = numbered
    frame = part.read()
    added, outcome = label(number, frame)
    piece = folder / f"piece-{number}"
    writer.write_piece(part.original(frame, verbatim=True).rename(renamed).hstack(added), piece, is_first=number == 0)
    return piece, outcome
