"""An open table: its parts, what was decided in reading it, and how it is written back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import polars as pl

from zentroid.findings import Finding
from zentroid.table.declared import Declared
from zentroid.table.rules.formats import Stray
from zentroid.table.spelling import NOTHING_REMEMBERED, Spelling


class Part(Protocol):
    """Consecutive rows. Parts can be pickled, and those of one table have one schema."""

    def read(self) -> pl.DataFrame:
        """The values to analyse, with null for all that the file or the option `na` declares missing."""

    def original(self, values: pl.DataFrame | None = None, verbatim: bool = False) -> pl.DataFrame:
        """The rows to hand back, with their missing-value codes and labels.

        `values` is the outcome of `read`, if that is at hand. Writers ask for the cells `verbatim`: 3.750 as text.
        """


@dataclass(frozen=True)
class FramePart:
    frame: pl.DataFrame
    given: pl.DataFrame | None = None  # the rows to hand back, where they differ

    def read(self) -> pl.DataFrame:
        return self.frame

    def original(self, values: pl.DataFrame | None = None, verbatim: bool = False) -> pl.DataFrame:
        return self.frame if self.given is None else self.given


class Writer(Protocol):
    """Writes the rows in two steps, so that the heavy one can run for many parts at once, on any machine."""

    @property
    def suffix(self) -> str: ...

    def write_piece(self, rows: pl.DataFrame, piece: Path, is_first: bool) -> None:
        """Writes a part's `original(verbatim=True)`, with any columns added, to a temporary file."""

    def join(self, pieces: Sequence[Path], target: Path, groups: pl.DataFrame | None = None) -> None:
        """Use up the pieces, in order. A workbook gets `groups` as its second sheet."""

    def write_small(self, frame: pl.DataFrame, target: Path, decimal: str = ".") -> None:
        """A CSV file that opens in the same program as the table. `decimal` is the mark of the user's language."""


@dataclass(frozen=True)
class Table:
    parts: list[Part]
    rows: int
    columns: list[str]
    writer: Writer
    findings: list[Finding] = field(default_factory=list)
    strays: dict[str, Stray] = field(default_factory=dict)  # only a job that needs such a column raises its error
    declared: dict[str, Declared] = field(default_factory=dict)  # of the columns about which the file declares anything
    spelling: Spelling = NOTHING_REMEMBERED
    name: str = "table"
    paths: tuple[Path, ...] = ()
    plain_numbers: bool = True  # the file spells them as any program reads them
    roles: dict[str, str | None] = field(default_factory=dict)  # of computed columns: why one is set aside, or None
    copied: frozenset[str] = frozenset()  # those of them that hold cells of the input, such as codes, and no figures

    @property
    def source(self) -> str:
        """The name of its file or folder; empty for a frame."""
        return self.paths[0].name if len(self.paths) == 1 else self.name if self.paths else ""

    @property
    def suffix(self) -> str:
        return self.writer.suffix
