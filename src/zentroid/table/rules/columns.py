"""Whether a column holds numbers, and how they are spelt. Decided per column, helped by the other columns."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.table.rules.cells import CURRENCY, NATIVE
from zentroid.table.rules.evidence import INTEGER_DIGITS, Evidence, shows_flags
from zentroid.table.rules.formats import NumberFormat, Stray
from zentroid.table.rules.patterns import Occurrence, TablePatterns
from zentroid.table.spelling import NOTHING_REMEMBERED, Spelling

_OTHER = {".": ",", ",": "."}
_SAME_UNIT = {"EUR": "€", "Euro": "€", "USD": "$", "US$": "$", "GBP": "£", "Fr.": "CHF", "Fr": "CHF", "SFr.": "CHF"}


@dataclass(frozen=True)
class Typing:
    formats: dict[str, NumberFormat]  # by position
    strays: dict[str, Stray]  # by name
    decimal: str | None  # the table's usual mark
    decimals: dict[str, str]  # of the columns that show another, by casefolded name
    findings: list[Finding]


def type_columns(
    patterns: TablePatterns,
    names: Mapping[str, str],
    decimal: str | None,
    remembered: Spelling,
    sep: str | None = None,
    usual: str | None = None,
) -> Typing:
    """Settles for each column whether it holds numbers, and under which decimal mark.

    `decimal` is the user's word for every column, and `usual` is a mark that other rows of the table have shown.
    """
    has_flags = any(map(shows_flags, patterns.values()))
    columns = {key: column for key in names if (column := Evidence.of(patterns.get(key, {}), has_flags)).is_numeric}
    shown = {names[key]: mark for key, column in columns.items() if (mark := column.says)}
    if any(remembered.decimal_of(name) not in (None, mark) for name, mark in shown.items()):
        remembered = NOTHING_REMEMBERED  # the file is spelt differently now
    votes = Counter(shown.values())
    majority = next((mark for mark in ".," if votes[mark] > 2 * votes[_OTHER[mark]]), None)
    usual = decimal or remembered.decimal or majority or usual
    # A mark that sets off thousands in one column is not taken for decimals in another without proof.
    thousands = {_OTHER[mark] for column in columns.values() if (mark := column.says) and column.groups_under(mark)}
    formats, errors, grouped = {}, {}, []
    for key, column in columns.items():
        mark = decimal or column.own_mark or remembered.decimal_of(names[key])
        if mark is None and (written := column.ambiguous_mark):
            mark = usual or _likely_mark(column, written, None if len(votes) > 1 else sep)
            if mark == written and written in thousands:
                mark = None
            elif mark == _OTHER[written]:
                grouped.append((written, names[key]))
        formats[key] = _format(column, mark or ".")
        if error := _fault(column, mark, names[key]):
            errors[key] = error
        if mark and column.ambiguous:
            shown.setdefault(names[key], mark)
    fractions = {form.decimal for form in formats.values() if not form.whole and not form.has_native}
    sound = {names[key]: column for key, column in columns.items() if key not in errors}
    strays = {names[key]: Stray(error, formats.pop(key)) for key, error in errors.items()}
    usual = usual or ("," if "," in fractions else None)
    others = {name.casefold(): mark for name, mark in shown.items() if mark != usual}
    return Typing(formats, strays, usual, others, _findings(sound, grouped))


def _likely_mark(column: Evidence, written: str, sep: str | None) -> str | None:
    """For a column like 3.750 in a table where nothing else shows the decimal mark."""
    if (sep, written) == (",", "."):
        return written
    hundreds = sum(seen.cells for shape, seen in column.numbers if shape.width == 3 and not shape.fractional[written])
    if hundreds >= 2 and sum(seen.cells for seen in column.ambiguous) >= 2:  # 870, 1.250, 990, 3.750
        return _OTHER[written]
    return written if (sep, written) == (";", ",") else None


def _format(column: Evidence, mark: str) -> NumberFormat:
    numbers = [(shape, seen) for shape, seen in column.numbers if mark in shape.fractional]
    symbols = frozenset().union(*(shape.symbols for shape, _ in numbers), filter(column.shows, _OTHER[mark]))
    return NumberFormat(
        mark,
        whole=bool(numbers) and not any(s.fractional[mark] or s.width > INTEGER_DIGITS for s, _ in numbers),
        symbols=symbols,
        missing=tuple(seen.cell for seen in column.missing if re.search("(?i)[0-9]|nan|inf", seen.cell)),
        late_minus=any(shape.late_minus for shape, _ in numbers),
        has_native=any(seen.cell.startswith(NATIVE) for _, seen in numbers),
    )


def _fault(column: Evidence, mark: str | None, name: str) -> InputError | None:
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
        first = column.ambiguous[0]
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


def _mixed_units(column: Evidence, name: str) -> InputError | None:
    units: dict[str, Occurrence] = {}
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


def _findings(columns: Mapping[str, Evidence], grouped: list[tuple[str, str]]) -> list[Finding]:
    findings = []
    if absent := {name: column.missing for name, column in columns.items() if column.missing}:
        seen = [each for missing in absent.values() for each in missing]
        spellings, count = sorted({each.cell.strip() for each in seen}), sum(each.cells for each in seen)
        findings.append(Finding("missing_spellings", spellings=spellings, columns=list(absent), count=count))
    if flagged := {name: column.flags for name, column in columns.items() if column.flags}:
        findings.append(Finding("flags", flags=sorted(frozenset().union(*flagged.values())), columns=list(flagged)))
    if grouped:
        findings.append(Finding("thousands", mark=grouped[0][0], columns=[name for _, name in grouped]))
    if units := {name: shape.unit for name, column in columns.items() for shape, _ in column.numbers if shape.unit}:
        findings.append(Finding("number_units", units=units))
    return findings


def excerpt(cell: str) -> str:
    cell = " ".join(cell[:200].replace(NATIVE, "").split())
    return cell if len(cell) <= 60 else cell[:59] + "…"
