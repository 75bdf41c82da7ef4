"""From whatever the user hands over to an open table."""

import errno
import glob
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from zentroid.errors import InputError
from zentroid.files import scratch_folder
from zentroid.table.frames import read_frame, read_records
from zentroid.table.limits import Budget
from zentroid.table.missing import MaskedPart, na_for, require_named_columns
from zentroid.table.options import ReadOptions
from zentroid.table.readers.arff import read_arff
from zentroid.table.readers.delta import current_rows, is_delta_table, require_plain_folders
from zentroid.table.readers.json_records import read_json
from zentroid.table.readers.parquet import read_parquet
from zentroid.table.readers.statistical import READERS, read_statistical
from zentroid.table.readers.workbook import read_workbook
from zentroid.table.spelling import NOTHING_REMEMBERED, Spelling
from zentroid.table.table import Table
from zentroid.table.text.reader import read_text
from zentroid.table.unpack import Scratch, kind_of, spool_standard_input, unpack

_GUESS_ALL = ReadOptions()


def read_table(source: Any, **options: Any) -> pl.DataFrame:
    """A typed frame of the data rows, or an InputError that names the cause and the option that settles it.

    `source` is a file, a folder or glob of Parquet files, "-" for standard input, a frame or an array. The options are
    `sep`, `decimal`, `encoding`, `sheet`, `header_row` (from 1; 0 means none), `na` and `keep_rows`.
    """
    with _opened(source, ReadOptions(**options), None, Budget()) as table:
        for stray in table.strays.values():
            raise stray.error
        frame = table.parts[0].read()
    return frame.with_columns(declared.labelled(frame.get_column(name)) for name, declared in table.declared.items())


@contextmanager
def open_table(
    source: Any,
    options: ReadOptions = _GUESS_ALL,
    memory: int | None = None,
    lazy: bool = False,
    remembered: Spelling | None = None,
) -> Iterator[Table]:
    """The table in parts that suit `memory` bytes; `lazy` leaves them unloaded. Temporary files last for the block.

    Given `memory`, a table of one part holds all it needs, and can still be read and written after the block.
    `remembered` is the `spelling` of an earlier table. With it, `na` may name columns that this table lacks.
    """
    with _opened(source, options, remembered, Budget(memory, lazy)) as table:
        for name in table.columns:
            if name.startswith("^") and name.endswith("$"):  # Polars' expressions take it for a pattern
                raise InputError("The column name {column} starts with ^ and ends with $. Rename it.", column=name)
        yield table


@contextmanager
def _opened(source: Any, options: ReadOptions, remembered: Spelling | None, budget: Budget) -> Iterator[Table]:
    hints = remembered or NOTHING_REMEMBERED
    with ExitStack() as stack:
        scratch = cache(lambda: stack.enter_context(scratch_folder()))
        if not isinstance(source, str | os.PathLike):
            table = read_frame(source, options, hints, budget)
        elif os.fspath(source) == "-":
            table = _read_file(spool_standard_input(scratch), options, hints, budget, scratch)
        else:
            path = Path(os.path.expanduser(source))  # noqa: PTH111 (never raises)
            table = _read_path(path, options, hints, budget, scratch)
        if remembered is None:
            require_named_columns(options.na, table.columns)
        missing = na_for(options.na, table.columns)
        yield replace(table, parts=[MaskedPart(part, missing) for part in table.parts]) if missing else table


def _read_path(path: Path, options: ReadOptions, remembered: Spelling, budget: Budget, scratch: Scratch) -> Table:
    try:
        if is_delta_table(path):
            table = read_parquet([current_rows(path, scratch)], None, budget)
            return replace(table, name=_stem(path.resolve()), paths=tuple(_find_files(path)[1]))
        if path.exists() and not path.is_dir():
            home, files = path.parent, [path]
        else:
            home, files = _find_files(path)
        if len(files) == 1 and not path.is_dir():
            table, name = _read_file(files[0], options, remembered, budget, scratch), _stem(files[0])
        else:
            require_plain_folders(files)
            table, name = read_parquet(files, home, budget), _stem(home.resolve())
    except OSError as error:
        if error.filename is None or error.errno == errno.ENOSPC:
            raise
        raise InputError(
            "{path} cannot be opened ({reason}). Check the path and its permissions, and close it in other programs.",
            path=str(error.filename),
            reason=str(error.strerror),
        ) from None
    return replace(table, name=name, paths=tuple(files))


def _read_file(path: Path, options: ReadOptions, remembered: Spelling, budget: Budget, scratch: Scratch) -> Table:
    path = unpack(path, scratch)
    match kind_of(path):
        case "parquet":
            return read_parquet([path], None, budget)
        case "workbook":
            return read_workbook(path, options, remembered)
        case kind if kind in READERS:
            return read_statistical(path, kind, options, budget)
        case "json":
            return read_records(read_json(path, options.encoding), options, remembered, budget)
        case "arff":
            return read_arff(path, options.encoding, budget)
        case "text":
            return read_text(path, options, remembered, budget, scratch)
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
