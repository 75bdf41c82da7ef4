"""An open table: its parts, what was decided in reading it, and how it is written back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import polars as pl

from zentroid.findings import Finding
from zentroid.table.rules.formats import Stray


class Part(Protocol):
    """Consecutive rows. Parts can be pickled, and those of one table have one schema."""

    def read(self, columns: Sequence[str] | None = None) -> pl.DataFrame: ...


@dataclass(frozen=True)
class FramePart:
    frame: pl.DataFrame

    def read(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        return self.frame if columns is None else self.frame[list(columns)]


def as_given(part: Part, frame: pl.DataFrame | None = None) -> pl.DataFrame:
    """The part's rows to hand back. `frame` is `part.read()`, if that is at hand."""
    if isinstance(part, FramePart):
        return part.frame
    return part.read() if frame is None else frame


class Writer(Protocol):
    """Writes the rows in two steps, so that the heavy one can run for many parts at once, on any machine."""

    @property
    def suffix(self) -> str: ...

    def write_piece(
        self,
        folder: Path,
        number: int,
        part: Part,
        added: pl.DataFrame,
        renamed: Mapping[str, str],
        frame: pl.DataFrame | None = None,
    ) -> Path:
        """The part's rows beside the added columns. `frame` is `part.read()`, if that is at hand."""

    def join(self, pieces: Sequence[Path], target: Path, groups: pl.DataFrame | None = None) -> None:
        """Use up the pieces, in order. A workbook gets `groups` as its second sheet."""

    def write_small(self, frame: pl.DataFrame, target: Path) -> None:
        """A CSV file that opens in the same program as the table."""


@dataclass(frozen=True)
class Table:
    parts: list[Part]
    rows: int
    columns: list[str]
    writer: Writer
    findings: list[Finding] = field(default_factory=list)
    strays: dict[str, Stray] = field(default_factory=dict)
    name: str = "table"
    paths: tuple[Path, ...] = ()

    @property
    def suffix(self) -> str:
        return self.writer.suffix
