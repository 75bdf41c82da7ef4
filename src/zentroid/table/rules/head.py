"""The first rows of a table, and the signs by which a header is told from titles and data."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from zentroid.table.rules.cells import NATIVE, UNIT, shape_of

_BLANK, _MISSING, _NUMBER, _CODE, _TEXT = " ", "-", "9", "0", "a"
_YEARS = frozenset(range(1800, 2201))
_MOST_DETAILS = 30  # rows above the header that are as wide as the table
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]*)(?:[.,][0-9]+)?").fullmatch  # the usual number, told quickly
_UNIT_LIKE = re.compile(rf"(?:in )?(?:{UNIT.pattern})|[(\[].*[)\]]|in \S+.*|[-=_]+")
_COMMENT = re.compile(r"#(\s|#|[^\W\d_]{3})|//|```")
_NAMES_THAT_SPELL_MISSING = ("x", "X", "Na", "Nd", "Nb", "nd", "nb", "kA")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Head:
    """The first rows, with each cell reduced to a letter for its kind."""

    def __init__(self, rows: Sequence[Row], missing: str) -> None:
        self.rows, self._missing = rows, re.compile(missing)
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
        return _BLANK if not cell.strip() else _MISSING if self._missing.match(cell) else _TEXT

    @cached_property
    def _used(self) -> int:
        """Cells that a row usually fills."""
        return sum(2 * column.count(_BLANK) < len(column) for column in self._columns)

    def beginning(self) -> tuple[int, bool]:
        """The table's first row, and whether that is a header."""
        wide = list(islice((i for i in self.filled if self._is_wide(i) and not self.is_comment(i)), _MOST_DETAILS))
        first, *later = wide or self.filled[:1]
        for i in later:
            if self._names_all(i) and self.rows[i].cells != self.rows[first].cells and self._follows_preamble(i):
                first = i
        if not self.numeric or self._names_some(first) or self._is_scale(first) or self._names_quantities(first):
            return first, True
        while first - 1 in self.filled and self._is_data(first - 1) and len(self.rows[first - 1].cells) == self.width:
            first -= 1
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

    def _follows_preamble(self, i: int) -> bool:
        """Export details may be as wide as a narrow table, but they end in colons or are set apart."""
        before = [row for row in self.filled if row < i and not self.is_comment(row)]
        others = [row for row in before if not self.rows[row].cells[0].rstrip().endswith(":")]
        if i == self.filled[-1] or sum(map(self._is_data, others)) > 2:
            return False
        regular = [row for row in others if self._is_wide(row) and len(self.rows[row].cells) == self.width]
        return i - 1 not in self.filled or all(map(self.numbers_columns, regular))

    def _is_data(self, i: int) -> bool:
        return _NUMBER in (kinds := self._in_numeric(i)) and _TEXT not in kinds and not self.is_comment(i)

    def _in_numeric(self, i: int) -> str:
        return "".join(self.kinds[i][j] for j in self.numeric)

    def _names_some(self, i: int) -> bool:
        kinds = self._in_numeric(i)
        lettered = [self.padded(i)[j].strip() for j in self.numeric if self.kinds[i][j] == _MISSING]
        return _TEXT in kinds or any(cell in _NAMES_THAT_SPELL_MISSING for cell in lettered)

    def _names_all(self, i: int) -> bool:
        return self._names_some(i) and _NUMBER not in self.kinds[i]

    def is_comment(self, i: int) -> bool:
        first = self.rows[i].cells[0].strip()
        return self._cells(i) == 1 if first == "#" else bool(_COMMENT.match(first) and not self._missing.match(first))

    def _values(self, i: int) -> dict[int, float]:
        cells = (cell.replace(NATIVE, "").replace(",", ".").strip() for cell in self.padded(i))
        return {j: float(cell) for j, cell in enumerate(cells) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", cell)}

    def numbers_columns(self, i: int) -> bool:
        """Official tables number their columns: 1, 2, 3, ..."""
        values = list(self._values(i).values())
        return len(values) > 2 and values == list(range(1, len(values) + 1))

    def _is_scale(self, i: int) -> bool:
        """Years, sizes, wavelengths or positions as names: in order, and unlike the values beneath them."""
        named = self._values(i)
        steps = _steps(named)
        if not named or i == self.filled[-1] or min(steps, default=1) * max(steps, default=1) <= 0:
            return False
        below = [self._values(row) for row in self.filled if row > i]
        outside, fractions = _unlike(named, below)
        unlike = 2 * max(outside, fractions) > len(named)
        if all(value in _YEARS for value in named.values()):
            is_series = len(steps) == 1 and abs(min(steps)) <= 10
            beside_years = all(value in _YEARS for row in below for value in row.values())
            return (unlike and (bool(steps) or outside > 0)) or (is_series and not beside_years)
        if len(steps) == 1 and len(named) > 2 and 5 * sum(_steps(row) == steps for row in below) < len(below):
            return self.kinds[i][0] != _NUMBER or len(named) > 5 or (unlike and len(below) > 2)
        if steps == {1} and min(named.values()) in (0, 1):
            return (unlike and len(below) > 2) or self.kinds[i][0] == _BLANK
        is_even = len(named) > 3 and max(steps) < 1.5 * min(steps)
        return len(named) > 3 and outside >= 0.9 * len(named) and len(below) > (1 if is_even else 20)

    def _names_quantities(self, i: int) -> bool:
        """Names such as 10% or 5 km, above bare numbers."""

        def units(row: int) -> int:
            return sum(bool((shape := shape_of(cell)) and shape.unit) for cell in self.rows[row].cells)

        return units(i) == len(self.numeric) > 1 and not any(units(row) for row in self.filled if row > i)

    def continues_header(self, i: int, top: int) -> bool:
        """Whether the row holds more names, units or column numbers rather than data."""
        if i not in self.filled or not self.numeric or i == self.filled[-1]:
            return False
        kinds, cells = self.kinds[i], self.padded(i)
        labels = [j for j in range(self.width) if j not in self.numeric and _TEXT in self._columns[j]]
        if self.numbers_columns(i):
            return len(labels) > 0 and all(kinds[j] == _NUMBER for j in labels)
        above = [cell.strip() for j in self.numeric if (cell := self.padded(top)[j])]
        if len(set(above)) < len(self.numeric) and _TEXT not in kinds and self._is_scale(i):
            return True
        words = [cells[j].strip() for j in self.numeric if kinds[j] == _TEXT]
        if _NUMBER in self._in_numeric(i) or len(self.rows[i].cells) < self.width:
            return False
        if not words:  # dashes say that there is no unit, or underline the names
            return re.fullmatch("[-– ]+", "".join(cells)) is not None
        unlabelled = bool(labels) and all(kinds[j] != _TEXT for j in labels)
        return len(set(words)) > 1 or unlabelled or all(map(_UNIT_LIKE.fullmatch, words))

    def padded(self, i: int) -> list[str]:
        return (self.rows[i].cells + [""] * self.width)[: self.width]

    def fitted(self, i: int) -> list[str]:
        """The row as a header. Where it does not fit the rows, it keeps its length, and they count as ragged."""
        cells = list(self.rows[i].cells)
        if cells[0].strip() == "#" and len(cells) == self.width + 1:
            cells.pop(0)
        cells[0] = re.sub(r"^# +(?!of )(?=\S)", "", cells[0])
        while len(cells) > self.width and not cells[-1].strip():
            cells.pop()
        while len(cells) < self.width and not self._columns[len(cells)].strip():
            cells.append("")
        return cells


def _steps(values: dict[int, float]) -> set[float]:
    return {round(b - a, 9) for a, b in pairwise(values.values())}


def _unlike(named: dict[int, float], below: list[dict[int, float]]) -> tuple[int, int]:
    """How many of the values lie well outside their column, and how many are whole above fractions."""
    outside = fractions = 0
    for j, value in named.items():
        column = [row[j] for row in below if j in row] or [0.0]
        reach = (max(column) - min(column)) / 2 if len(column) > 2 else abs(max(column)) / 4
        outside += not min(column) - reach <= value <= max(column) + reach
        fractions += value.is_integer() and 2 * sum(not cell.is_integer() for cell in column) > len(column)
    return outside, fractions
