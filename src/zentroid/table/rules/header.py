"""Where the column names stand among the first rows, and what they are."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.table.limits import require_few_columns
from zentroid.table.rules.spelling import NATIVE, UNIT, missing_pattern, shape_of

_BLANK, _GAP, _NUMBER, _CODE, _TEXT = " ", "-", "9", "0", "a"
_MOST_HEADER_ROWS = 4
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]*)(?:[.,][0-9]+)?").fullmatch  # the usual number, told quickly
_UNIT_LIKE = re.compile(rf"(?:in )?(?:{UNIT.pattern})|[(\[].*[)\]]|in \S+.*")


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Header:
    cells: list[str]  # as written, one for each column of the rows; empty where there is none
    numeric: list[int]  # the columns that look numeric in the first rows
    start: int  # among the first rows, the first that follows the header
    notes: list[int]  # lines with units or column numbers
    findings: list[Finding]
    exists: bool = True


def find_header(rows: Sequence[Row], header_row: int | None, na: Sequence[str] | None) -> Header:
    if not any(cell.strip() for row in rows for cell in row.cells):
        raise InputError("The table is empty. Check that it was saved or exported completely.")
    require_few_columns(max(len(row.cells) for row in rows))
    if header_row:
        at = next((i for i, row in enumerate(rows) if row.line >= header_row), None)
        if at is None or not "".join(rows[at].cells).strip():
            raise InputError("Row {line} is empty, so it holds no column names. Check --header-row.", line=header_row)
        head = _Head(rows[at:], na)
        return Header(head.fitted(0), head.numeric, at + 1, [], [])
    head = _Head(rows, na)
    if header_row == 0:
        return Header([""] * head.width, head.numeric, 0, [], [], exists=False)
    at, is_header = head.beginning()
    if not is_header:
        return Header([""] * head.width, head.numeric, at, [], [Finding("no_header")], exists=False)
    stack = [at]
    while len(stack) < _MOST_HEADER_ROWS and head.continues_header(stack[-1] + 1, at):
        stack.append(stack[-1] + 1)
    named = [i for i in stack if i == at or not head.numbers_columns(i)]
    main = max(named, key=lambda i: len({cell.strip() for cell in rows[i].cells} - {""}))
    group = [at - 1] if at and at - 1 in head.filled and not head.is_comment(at - 1) else []
    above = [head.padded(i) for i in group + named if i < main]
    cells = _merged(head.fitted(main), above, [head.padded(i) for i in named if i != main])
    findings = [Finding("header_row", line=rows[main].line)] if head.filled[0] < main else []
    return Header(cells, head.numeric, stack[-1] + 1, [rows[i].line for i in stack if i > main], findings)


def tidy(cell: str) -> str:
    name = unicodedata.normalize("NFC", cell.replace(NATIVE, "").replace("\ufeff", ""))
    return " ".join(name.split())


def unique_names(names: Sequence[str]) -> list[str]:
    taken, given, counts = set(names), [], Counter[str]()
    for number, name in enumerate(names, 1):
        counts[name] += 1
        if not name or counts[name] > 1:
            name = f"{name}_{counts[name]}" if name else f"column_{number}"
            while name in taken:
                name += "_"
            taken.add(name)
        given.append(name)
    return given


class _Head:
    """The first rows, with each cell reduced to a letter for its kind."""

    def __init__(self, rows: Sequence[Row], na: Sequence[str] | None) -> None:
        self.rows, self._missing = rows, re.compile(missing_pattern(na))
        kinds = ["".join(map(self._kind, row.cells)) for row in rows]
        self.filled = [i for i, row in enumerate(kinds) if row.strip()]
        # Titles and notes have few numbers and few cells, so rows vote with their weight.
        body = [kinds[i] for i in self.filled if _NUMBER in kinds[i] and not self.is_comment(i)]
        body = body or [kinds[i] for i in self.filled]
        widths = Counter[int]()
        for row in body:
            widths[len(row)] += len(row) - row.count(_BLANK)
        self.width = max(widths, key=widths.__getitem__)
        self.kinds = [row[: self.width].ljust(self.width) for row in kinds]
        self._columns = [
            "".join(column) for column in zip(*(row for row in body if len(row) == self.width), strict=True)
        ]
        self.numeric = [
            j
            for j, column in enumerate(self._columns)
            if column.count(_NUMBER) > max(column.count(_TEXT), 20 * column.count(_CODE))
        ]

    def _kind(self, cell: str) -> str:
        if _PLAIN(cell):
            return _NUMBER
        if shape := shape_of(cell):
            return _CODE if shape.padded and not any(shape.fractional.values()) else _NUMBER
        return _BLANK if not cell.strip() else _GAP if self._missing.match(cell) else _TEXT

    @cached_property
    def _used(self) -> int:
        """Cells that a row usually fills."""
        return sum(2 * column.count(_BLANK) < len(column) for column in self._columns)

    def beginning(self) -> tuple[int, bool]:
        """The table's first row, and whether that is a header."""
        wide = list(islice((i for i in self.filled if self._is_wide(i) and not self.is_comment(i)), 30)) or self.filled
        first = wide[0]
        # Export details may be as wide as a narrow table, but a blank line sets them apart.
        for i in wide[1:30]:
            if i - 1 not in self.filled and self._names_all(i) and self._differs(i, first) and self._is_preamble(i):
                first = i
        for i, following in pairwise(wide[wide.index(first) :][:3]):
            if i == first and self.numbers_columns(i) and self._names_all(following):
                first = following
        if not self.numeric or self._names_some(first) or self._is_scale(first):
            return first, True
        above = first - 1
        if above in self.filled and (self._is_wide(above) if self.is_comment(above) else self._cells(above) > 1):
            return above, True
        return first, False

    def _is_wide(self, i: int) -> bool:
        cells, kinds = self.rows[i].cells, self.kinds[i]
        if len(cells) < self.width - 1 or "".join(cells[self.width :]).strip():
            return False
        count = self._cells(i)
        return 2 * count > self._used or (kinds[0] == _BLANK and 2 * count >= max(len(self.numeric), 1))

    def _cells(self, i: int) -> int:
        return sum(map(bool, map(str.strip, self.rows[i].cells)))

    def _is_preamble(self, stop: int) -> bool:
        before = [i for i in self.filled if i < stop]
        data = sum(_NUMBER in self._in_numeric(i) and _TEXT not in self._in_numeric(i) for i in before)
        labels = sum(self.rows[i].cells[0].rstrip().endswith(":") for i in before)
        return data <= max(2, labels) and stop != self.filled[-1]

    def _differs(self, i: int, other: int) -> bool:
        return self.rows[i].cells != self.rows[other].cells

    def _in_numeric(self, i: int) -> str:
        return "".join(self.kinds[i][j] for j in self.numeric)

    def _names_some(self, i: int) -> bool:
        kinds = self._in_numeric(i)
        lettered = [self.padded(i)[j].strip() for j in self.numeric if self.kinds[i][j] == _GAP]
        return _TEXT in kinds or any(cell in ("x", "X", "Na", "Nd", "Nb", "nd", "nb", "kA") for cell in lettered)

    def _names_all(self, i: int) -> bool:
        return self._names_some(i) and _NUMBER not in self.kinds[i]

    def is_comment(self, i: int) -> bool:
        return (
            re.match(r"\s*(#(\s|#|$|[^\W\d_]{3})|//|```)", self.rows[i].cells[0]) is not None
            and (self.rows[i].cells[0].strip() != "#" or self._cells(i) == 1)
            and not self._missing.match(self.rows[i].cells[0])
        )

    def _values(self, i: int) -> dict[int, float]:
        cells = (cell.replace(NATIVE, "").replace(",", ".").strip() for cell in self.padded(i))
        return {j: float(cell) for j, cell in enumerate(cells) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", cell)}

    def numbers_columns(self, i: int) -> bool:
        """Official tables number their columns: 1, 2, 3, ..."""
        values = list(self._values(i).values())
        return len(values) > 2 and values == list(range(1, len(values) + 1))

    def _is_scale(self, i: int) -> bool:
        """Years, wavelengths or positions as names: in order, and unlike the values beneath them."""
        named = self._values(i)
        steps = {b - a for a, b in pairwise(named.values())}
        years = all(value.is_integer() and 1800 <= value <= 2200 for value in named.values())
        if (
            not named
            or i == self.filled[-1]
            or not (all(step > 0 for step in steps) or all(step < 0 for step in steps))
        ):
            return False
        below = [self._values(row) for row in self.filled if row > i]
        outside = fractions = 0
        for j, value in named.items():
            column = [row[j] for row in below if j in row] or [0.0]
            reach = (max(column) - min(column)) / 2 if len(column) > 2 else abs(max(column)) / 4
            outside += not min(column) - reach <= value <= max(column) + reach
            fractions += value.is_integer() and 2 * sum(not cell.is_integer() for cell in column) > len(column)
        unlike = 2 * max(outside, fractions) > len(named)
        if years:
            is_series = len(steps) == 1 and abs(min(steps)) <= 10
            beside_years = all(1800 <= value <= 2200 for row in below for value in row.values())
            return (unlike and (bool(steps) or outside > 0)) or (is_series and not beside_years)
        if steps == {1} and min(named.values()) in (0, 1):
            return len(named) > 5 or (unlike and len(below) > 2) or self.kinds[i][0] == _BLANK
        return len(named) > 3 and outside >= 0.9 * len(named) and len(below) > 1

    def continues_header(self, i: int, top: int) -> bool:
        """Whether the row holds more names, units or column numbers rather than data."""
        if i not in self.filled or not self.numeric or i == self.filled[-1]:
            return False
        kinds, cells = self.kinds[i], self.padded(i)
        labels = [j for j in range(self.width) if j not in self.numeric and _TEXT in self._columns[j]]
        if self.numbers_columns(i):
            return len(labels) > 0 and all(kinds[j] == _NUMBER for j in labels)
        above = [cell.strip() for j in self.numeric if (cell := self.padded(top)[j])]
        if len(set(above)) < len(self.numeric) and self._is_scale(i):
            return True
        words = [cells[j].strip() for j in self.numeric if kinds[j] == _TEXT]
        if not words or _NUMBER in self._in_numeric(i) or len(self.rows[i].cells) < self.width:
            return False
        unlabelled = bool(labels) and all(kinds[j] != _TEXT for j in labels)
        return len(set(words)) > 1 or unlabelled or all(map(_UNIT_LIKE.fullmatch, words))

    def padded(self, i: int) -> list[str]:
        return (self.rows[i].cells + [""] * self.width)[: self.width]

    def fitted(self, i: int) -> list[str]:
        """The row as a header. Where it does not fit the rows, it keeps its length, and they count as ragged."""
        cells = list(self.rows[i].cells)
        if cells[0].strip() == "#" and len(cells) == self.width + 1:
            cells.pop(0)
        cells[0] = re.sub(r"^# +(?=\S)", "", cells[0])
        while len(cells) > self.width and not cells[-1].strip():
            cells.pop()
        while len(cells) < self.width and not self._columns[len(cells)].strip():
            cells.append("")
        return cells


def _merged(names: list[str], above: list[list[str]], others: list[list[str]]) -> list[str]:
    """Empty names are taken from the header's other rows, and repeated ones get the heading above them."""
    repeated = {name for name, count in Counter(names).items() if count > 1 and name.strip()}
    spans = bool(above) and sum(bool(cell.strip()) for cell in above[-1]) > 1
    merged, heading = [], ""
    for j, name in enumerate(names):
        heading = "".join(above[-1][j : j + 1]).strip() or heading if spans else ""
        if not name.strip():
            name = next((row[j] for row in others if j < len(row) and row[j].strip()), "")
        elif name in repeated and heading:
            name = f"{heading} {name}"
        merged.append(name)
    return merged
