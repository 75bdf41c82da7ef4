"""Rows as delimited text, in the dialect that they came in."""

import codecs
import shutil
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from zentroid.table.rules.cells import FORMULA, INFINITY, NUMBER
from zentroid.table.text.dialect import Dialect

_HARMLESS = f"{NUMBER}|^ *-+ *$|^-(?i:nan)$"
_CELLS_AT_ONCE = 2_000_000
_LOOKALIKES = {"≥": ">=", "≤": "<=", "–": "-", "−": "-", "’": "'", "“": '"', "”": '"', "„": '"'}


def _nearest_letters(error: UnicodeError) -> tuple[str, int]:
    """For our own words, such as group names, in an old code page. The table's cells came from it, and fit."""
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    nearest = _LOOKALIKES.get(letter) or unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode()
    return nearest.replace('"', "'") or "?", error.start + 1


codecs.register_error("zentroid-nearest", _nearest_letters)


def fits_csv(frame: pl.DataFrame) -> bool:
    return not any(dtype.is_nested() or dtype in (pl.Binary, pl.Object) for dtype in frame.dtypes)


@dataclass(frozen=True)
class CsvWriter:
    dialect: Dialect = field(default_factory=Dialect)
    suffix = ".csv"

    def write_piece(self, rows: pl.DataFrame, piece: Path, is_first: bool) -> None:
        dialect = self.dialect
        # Python would start every piece with a byte-order mark.
        encoding = {"ascii": "utf-8", "utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}.get(
            dialect.encoding, dialect.encoding
        )
        with piece.open("wb") as file:
            for text in self._texts(rows, with_header=is_first):
                if is_first and not file.tell():
                    text = self._opening(text) + text
                file.write(text.encode(encoding, "zentroid-nearest"))

    def join(self, pieces: Sequence[Path], target: Path, groups: pl.DataFrame | None = None) -> None:
        shutil.move(pieces[0], target)
        with target.open("ab") as file:
            for piece in pieces[1:]:
                with piece.open("rb") as source:
                    shutil.copyfileobj(source, file, 1 << 20)
                piece.unlink()

    def write_small(self, frame: pl.DataFrame, target: Path, decimal: str = ".") -> None:
        self.write_piece(frame, target, is_first=True)

    def _opening(self, text: str) -> str:
        dialect = self.dialect
        # Without the mark, a spreadsheet program that saved plain ASCII would garble the umlauts in group names.
        foreign = dialect.encoding == "ascii" and dialect.sep == ";" and not text.isascii()
        bom = dialect.bom or foreign or dialect.encoding in ("utf-16", "utf-32")
        return "\ufeff" * bom + f"sep={dialect.sep}{dialect.newline}" * dialect.announced

    def _texts(self, frame: pl.DataFrame, with_header: bool) -> Iterator[str]:
        names = pl.DataFrame({str(j): [name] for j, name in enumerate(frame.columns)})
        header = self._text(names) if with_header else ""
        for rows in frame.iter_slices(max(_CELLS_AT_ONCE // max(frame.width, 1), 1)):
            yield header + self._text(rows)
            header = ""
        yield header

    def _text(self, frame: pl.DataFrame) -> str:
        dialect = self.dialect
        return _escaped(frame).write_csv(
            include_header=False,
            separator=dialect.sep,
            line_terminator=dialect.newline,
            decimal_comma=dialect.decimal == ",",
            null_value="NA" if dialect.sep == " " else None,
        )


def _escaped(frame: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe before any text that a spreadsheet would run as a formula."""
    select = pl.selectors
    frame = frame.with_columns((select.categorical() | select.enum()).cast(pl.String), select.duration().dt.to_string())
    escaped = []
    for runs in frame.select(select.string().str.contains(FORMULA)):
        if runs.any():
            text = frame.get_column(runs.name)
            harmless = text.str.contains(_HARMLESS) | text.str.contains(INFINITY)
            escaped.append(text.zip_with(harmless | ~runs, "'" + text))
    return frame.with_columns(escaped)
