"""From whatever the user hands over to an open table."""

import errno
import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from zentroid.errors import InputError
from zentroid.files import scratch_folder
from zentroid.table.frames import read_frame, table_of_frame
from zentroid.table.limits import Budget
from zentroid.table.options import ReadOptions
from zentroid.table.parquet import read_parquet
from zentroid.table.rules.spelling import numbers_among
from zentroid.table.spss import read_spss
from zentroid.table.table import Table
from zentroid.table.text.reader import read_text
from zentroid.table.unpack import Scratch, kind_of, spool_standard_input, unpack
from zentroid.table.workbook import read_workbook

_GUESS_ALL = ReadOptions()


def read_table(
    source: Any,
    *,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    header_row: int | None = None,
    na: Sequence[str] | None = None,
) -> pl.DataFrame:
    """A typed frame of the data rows, or an InputError that names the cause and the option that settles it.

    `source` is a text file, workbook, SPSS or Parquet file, a folder or glob of Parquet files, "-" for standard
    input, a frame or an array. The options override the guesses; `header_row` counts from 1, and 0 means none.
    """
    options = ReadOptions(sep, decimal, encoding, sheet, header_row, na)
    with open_table(source, options) as table:
        for stray in table.strays.values():
            raise stray.error
        frame = table.parts[0].read()
    if codes := numbers_among(options.na or ()):
        numbers = pl.selectors.numeric()
        return frame.with_columns(pl.when(~numbers.cast(pl.Float64).is_in(codes)).then(numbers))
    return frame


@contextmanager
def open_table(
    source: Any, options: ReadOptions = _GUESS_ALL, memory: int | None = None, lazy: bool = False
) -> Iterator[Table]:
    """The table in parts that suit `memory` bytes; `lazy` leaves them unloaded. Temporary files last for the block.

    Given `memory`, a table of one part holds all it needs, and can still be read and written after the block.
    """
    budget = Budget(memory, lazy)
    with ExitStack() as stack:
        scratch = cache(lambda: stack.enter_context(scratch_folder()))
        if not isinstance(source, str | os.PathLike):
            yield read_frame(source, options, budget)
        elif os.fspath(source) == "-":
            yield _read_file(spool_standard_input(scratch), options, budget, scratch)
        else:
            yield _read_path(Path(os.path.expanduser(source)), options, budget, scratch)  # noqa: PTH111 (never raises)


def _read_path(path: Path, options: ReadOptions, budget: Budget, scratch: Scratch) -> Table:
    try:
        if path.exists() and not path.is_dir():
            home, files = path.parent, [path]
        else:
            home, files = _find_files(path)
        if len(files) == 1 and not path.is_dir():
            table, name = _read_file(files[0], options, budget, scratch), _stem(files[0])
        else:
            hive = any("=" in str(file.parent.relative_to(home)) for file in files)
            table, name = read_parquet(files, hive, budget), _stem(home.resolve())
    except OSError as error:
        if error.filename is None or error.errno == errno.ENOSPC:
            raise
        raise InputError(
            "{path} cannot be opened ({reason}). Check the path and its permissions, and close it in other programs.",
            path=str(error.filename),
            reason=str(error.strerror),
        ) from None
    return replace(table, name=name, paths=tuple(files))


def _read_file(path: Path, options: ReadOptions, budget: Budget, scratch: Scratch) -> Table:
    path = unpack(path, scratch)
    match kind_of(path):
        case "parquet":
            return read_parquet([path], False, budget)
        case "workbook":
            return read_workbook(path, options)
        case "spss":
            return table_of_frame(read_spss(path, options.encoding), budget)
        case "text":
            return read_text(path, options, budget, scratch)
        case kind:
            raise InputError("This is a {kind} file. Save the table as CSV, xlsx or Parquet.", kind=kind)


def _find_files(path: Path) -> tuple[Path, list[Path]]:
    """The folder that a search starts in, and the files found, with 2 before 10."""
    found: Iterator[Path]
    if path.is_dir():
        home, found = path, path.rglob("*")
    else:
        home = next((parent for parent in path.parents if parent.is_dir()), Path())
        found = map(Path, glob.glob(str(Path(glob.escape(str(home)), path.relative_to(home))), recursive=True))  # noqa: PTH207
    # Spark and its kin keep their bookkeeping under names that start with a point or an underscore.
    files = [file for file in found if not any(name[0] in "._" for name in file.relative_to(home).parts)]
    files = [file for file in files if file.is_file()]
    if not files and not path.is_dir():
        raise InputError("There is no file {path}. Check the spelling.", path=str(path))
    if len(files) > 1 or path.is_dir():
        files = [file for file in files if file.suffix.lower() in (".parquet", ".pq") or kind_of(file) == "parquet"]
    if not files:
        raise InputError(
            "{path} holds no Parquet files, and only those are read together. Name a single file.", path=str(path)
        )
    return home, sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.as_posix()))


def _stem(path: Path) -> str:
    return (Path(path.stem) if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip") else path).stem or "table"
