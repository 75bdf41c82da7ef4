"""Whether a column holds numbers, and how they are spelt. Decided per column, helped by the other columns."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.table.rules.census import CODE, MISSING, TEXT, Census, Seen, Spellings
from zentroid.table.rules.spelling import CURRENCY, MINUSES, NATIVE, UNIT, Shape, shape_of

_OTHER = {".": ",", ",": "."}
_SAME_UNIT = {"EUR": "€", "Euro": "€", "USD": "$", "US$": "$", "GBP": "£", "Fr.": "CHF", "Fr": "CHF", "SFr.": "CHF"}
_INTEGER_DIGITS = 18


@dataclass(frozen=True)
class NumberFormat:
    decimal: str = "."
    whole: bool = False
    noise: frozenset[str] = frozenset()
    missing: tuple[str, ...] = ()
    late_minus: bool = False
    has_native: bool = False

    @property
    def dtype(self) -> type[pl.DataType]:
        return pl.Int64 if self.whole else pl.Float64

    def parse(self, cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
        """Null where a cell is no number."""
        if dtype != pl.String:
            return cells.cast(self.dtype, strict=False)
        plain = pl.when(~cells.is_in(self.missing)).then(cells) if self.missing else cells
        for noise in sorted(self.noise, key=lambda noise: (-len(noise), noise)):
            plain = plain.str.replace_all(noise, "-" if noise in MINUSES else "", literal=True)
        if self.decimal == "," and not self.whole:
            plain = plain.str.replace_all(",", ".", literal=True)
        if self.late_minus:
            plain = plain.str.replace(r"^\(?([^-()]+)[-)]+$", "-$1")
        if self.has_native:
            plain = pl.when(cells.str.starts_with(NATIVE)).then(cells.str.strip_prefix(NATIVE)).otherwise(plain)
        return plain.cast(self.dtype, strict=False)


@dataclass(frozen=True)
class Stray:
    """A column of numbers that stays text, because some cell is no number or its marks are ambiguous."""

    error: InputError
    format: NumberFormat

    def numbers(self, column: pl.Series) -> pl.Series:
        """The cells that are numbers, good enough to tell what kind of column it is."""
        exact = replace(self.format, whole=False, has_native=False)
        parsed = exact.parse(pl.first(), column.dtype)
        if self.format.has_native:
            parsed = pl.coalesce(pl.first().cast(pl.Float64, strict=False), parsed)
        return column.to_frame().select(parsed).to_series()


@dataclass(frozen=True)
class Typing:
    formats: dict[str, NumberFormat]  # by position, strays included
    errors: dict[str, InputError]  # of the strays
    decimal: str | None  # the table's usual mark
    findings: list[Finding]


@dataclass(frozen=True)
class _Column:
    numbers: list[tuple[Shape, Seen]]
    texts: list[Seen]
    missing: list[Seen]
    codes: int  # texts such as C536379

    @classmethod
    def of(cls, spellings: Spellings) -> "_Column":
        numbers, texts, missing = [], [], []
        for key, seen in sorted(spellings.items(), key=lambda item: item[1]):
            if key.startswith(MISSING):
                missing.append(seen)
            elif key not in (TEXT, CODE) and (shape := shape_of(seen.cell)):
                numbers.append((shape, seen))
            else:
                texts.append(seen)
        # An unknown word is a unit only beside every number, and 2- among single digits is a school grade.
        one_unit = len({shape.unit for shape, _ in numbers}) == 1
        grades = all(shape.width == 1 for shape, _ in numbers)
        kept = []
        for shape, seen in numbers:
            if (shape.unit and not one_unit and not UNIT.fullmatch(shape.unit)) or (shape.late_minus and grades):
                texts.append(seen)
            else:
                kept.append((shape, seen))
        return cls(kept, texts, missing, spellings[CODE].cells if CODE in spellings else 0)

    @property
    def is_numeric(self) -> bool:
        numbers, texts = sum(seen.cells for _, seen in self.numbers), sum(seen.cells for seen in self.texts)
        if not numbers:
            return not texts
        if any(all(shape.fractional.values()) or shape.unit for shape, _ in self.numbers):
            return numbers * 3 >= texts
        widths = {shape.width for shape, _ in self.numbers}
        padded = sum(seen.cells for shape, seen in self.numbers if shape.padded)
        is_code = (
            (padded > 0 and (len(widths) == 1 or padded >= numbers / 20))
            or (max(widths) > _INTEGER_DIGITS and min(widths) > 12)
            or self.codes >= max(5, numbers / 100, texts / 2)
        )
        return numbers >= texts and not is_code

    @property
    def own_mark(self) -> str | None:
        """The mark under which most cells are numbers, if that makes a difference."""
        readable = {mark: sum(seen.cells for shape, seen in self.numbers if mark in shape.fractional) for mark in ".,"}
        if readable["."] != readable[","]:
            return max(readable, key=readable.__getitem__)
        return next((next(iter(shape.fractional)) for shape, _ in self.numbers if len(shape.fractional) == 1), None)

    @property
    def ambiguous(self) -> list[tuple[Shape, Seen]]:
        """Cells such as 3.750."""
        return [(shape, seen) for shape, seen in self.numbers if len(set(shape.fractional.values())) == 2]


def type_columns(
    census: Census,
    names: Mapping[str, str],
    decimal: str | None,
    usual: str | None,
    sep: str | None,
) -> Typing:
    """`decimal` is the user's word for every column; `usual` is a mark that other rows of the table have shown."""
    columns = {key: column for key in names if (column := _Column.of(census.get(key, {}))).is_numeric}
    usual = decimal or _usual_mark(columns) or usual
    formats, errors, grouped = {}, {}, []
    for key, column in columns.items():
        mark = decimal or column.own_mark
        if mark is None and column.ambiguous:
            mark = usual or _likely_mark(column, sep)
            if mark and not column.ambiguous[0][0].fractional[mark]:
                grouped.append((_OTHER[mark], names[key]))
        formats[key] = _format(column, mark or ".")
        if error := _objection(column, mark, names[key]):
            errors[key] = error
    marks = Counter(form.decimal for form in formats.values() if not form.whole and not form.has_native)
    sound = {names[key]: column for key, column in columns.items() if key not in errors}
    return Typing(formats, errors, usual or ("," if marks[","] else None), _findings(sound, grouped))


def _usual_mark(columns: Mapping[str, _Column]) -> str | None:
    votes: Counter[str] = Counter()
    for column in columns.values():
        said = {shape.says for shape, _ in column.numbers} - {None}
        if mark := column.own_mark if len(said) > 1 else next(iter(said), None):
            votes[mark] += 1
    return next((mark for mark in ".," if votes[mark] > 2 * votes[_OTHER[mark]]), None)


def _likely_mark(column: _Column, sep: str | None) -> str | None:
    """For a column like 3.750 in a table where nothing else shows the decimal mark."""
    written = next(mark for mark, fractional in column.ambiguous[0][0].fractional.items() if fractional)
    if (sep, written) == (",", "."):
        return written
    hundreds = sum(seen.cells for shape, seen in column.numbers if shape.width == 3 and not shape.fractional[written])
    if hundreds >= 2 and sum(seen.cells for _, seen in column.ambiguous) >= 2:  # 870, 1.250, 990, 3.750
        return _OTHER[written]
    return written if (sep, written) == (";", ",") else None


def _format(column: _Column, mark: str) -> NumberFormat:
    numbers = [(shape, seen) for shape, seen in column.numbers if mark in shape.fractional]
    spelt = [seen.cell for _, seen in numbers if not seen.cell.startswith(NATIVE)]
    noise = frozenset().union(*(shape.noise for shape, _ in numbers), {_OTHER[mark]} & set("".join(spelt)))
    return NumberFormat(
        mark,
        whole=bool(numbers) and not any(s.fractional[mark] or s.width > _INTEGER_DIGITS for s, _ in numbers),
        noise=noise,
        missing=tuple(seen.cell for seen in column.missing if re.search("(?i)[0-9]|nan|inf", seen.cell)),
        late_minus=any(shape.late_minus for shape, _ in numbers),
        has_native=len(spelt) < len(numbers),
    )


def _objection(column: _Column, mark: str | None, name: str) -> InputError | None:
    if column.texts:
        first = min(column.texts)
        return InputError(
            "Line {line}, column {column}: “{value}” is not a number, unlike the rest of the column. "
            "Correct it, declare it missing with --na, or leave the column out with --exclude.",
            line=first.line,
            column=name,
            value=excerpt(first.cell),
        )
    if mark is None and column.ambiguous:
        first = column.ambiguous[0][1]
        return InputError(
            "Line {line}, column {column}: the mark in “{value}” may set off decimals or thousands, "
            "and nothing in the table tells which. Give the decimal mark: --decimal . or --decimal ,",
            line=first.line,
            column=name,
            value=first.cell,
        )
    if misfits := [seen for shape, seen in column.numbers if mark and mark not in shape.fractional]:
        return InputError(
            "Line {line}, column {column}: “{value}” does not fit the column's decimal mark “{mark}”. "
            "Correct it, or give the right mark with --decimal.",
            line=misfits[0].line,
            column=name,
            value=misfits[0].cell,
            mark=mark,
        )
    return _mixed_units(column, name)


def _mixed_units(column: _Column, name: str) -> InputError | None:
    units: dict[str, Seen] = {}
    for shape, seen in column.numbers:
        if shape.unit or seen.cell.strip() != "0":
            units.setdefault(_SAME_UNIT.get(shape.unit, shape.unit), seen)
    # A currency sign is often typed beside some amounts only, but 0.12 beside 12 % may be the same share.
    if len(units) < 2 or (len(units) == 2 and "" in units and CURRENCY.fullmatch("".join(units))):
        return None
    first, second = list(units.values())[-2:]
    return InputError(
        "Line {line}, column {column}: “{value}” has another unit than “{other}”. Convert the column to one unit.",
        line=second.line,
        column=name,
        value=excerpt(second.cell),
        other=excerpt(first.cell),
    )


def _findings(columns: Mapping[str, _Column], grouped: list[tuple[str, str]]) -> list[Finding]:
    findings = []
    if gaps := {name: column.missing for name, column in columns.items() if column.missing}:
        seen = [each for missing in gaps.values() for each in missing]
        spellings, count = sorted({each.cell.strip() for each in seen}), sum(each.cells for each in seen)
        findings.append(Finding("missing_spellings", spellings=spellings, columns=list(gaps), count=count))
    if grouped:
        findings.append(Finding("thousands", mark=grouped[0][0], columns=[name for _, name in grouped]))
    if units := {name: shape.unit for name, column in columns.items() for shape, _ in column.numbers if shape.unit}:
        findings.append(Finding("number_units", units=units))
    return findings


def excerpt(cell: str) -> str:
    cell = " ".join(cell[:200].replace(NATIVE, "").split())
    return cell if len(cell) <= 60 else cell[:59] + "…"
