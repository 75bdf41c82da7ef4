"""How a text file sets its cells apart."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from zentroid.errors import InputError
from zentroid.table.options import ReadOptions
from zentroid.table.rules.spelling import shape_of

_SEPARATORS = "\t;|,"  # of those that fit equally well, the first: a comma may be a decimal mark
_SNIFFED_LINES = 100


@dataclass(frozen=True)
class Dialect:
    sep: str = ","
    decimal: str = "."
    encoding: str = "utf-8"
    bom: bool = False
    newline: str = "\n"
    announced: bool = False  # by a first line such as sep=;


def announced_separator(head: str) -> str | None:
    found = re.match(r'(?i)"?sep=([^\w"\r\n])"?[,;\t]*[\r\n]', head)
    return found[1] if found and found[1].isascii() else None


def find_separator(head: str, options: ReadOptions) -> str | None:
    """None for a single column."""
    unquoted = re.sub(r'(?<![^\n\r\t;|, ])"(?:[^"]|"")*"(?![^\n\r\t;|, ])', "q", head)
    lines = [line for line in re.split(r"[\r\n]+", unquoted) if line.strip()][(options.header_row or 1) - 1 :]
    lines = ([line for line in lines if not line.startswith(("# ", "//"))] or lines)[:_SNIFFED_LINES]
    usual = {sep: count for sep in _SEPARATORS if (count := _usual_count(lines, sep))}
    if list(usual) == [","] and _commas_are_decimal(lines, options.decimal):
        usual = {}
    if not usual:
        return " " if _is_spaced(lines) else None
    # Titles, notes and ragged lines would mislead the sniffer, and so would 3'750, which it takes for a quotation.
    rows = [line for line in lines if any(line.count(sep) == count for sep, count in usual.items())]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff(re.sub(f"[^{_SEPARATORS}\n]+", "a", "\n".join(rows)), "".join(usual)).delimiter
    except csv.Error:
        raise InputError("It is unclear which character separates the cells. Give it with --sep.") from None


def _usual_count(lines: list[str], sep: str) -> int:
    counts = [line.count(sep) for line in lines if sep in line]
    with_digits = [line for line in lines if re.search("[0-9]", line)] or lines
    if not counts or (
        2 * len(counts) <= len(lines) and 2 * sum(sep in line for line in with_digits) <= len(with_digits)
    ):
        return 0
    return Counter(counts).most_common(1)[0][0]


def _commas_are_decimal(lines: list[str], decimal: str | None) -> bool:
    """Whether 16287,44 is one number rather than two."""
    numeric = [i for i, line in enumerate(lines) if shape_of(line) or all(map(shape_of, line.split()))]
    if not numeric or len(numeric) < 0.8 * (len(lines) - numeric[0]) - 1:
        return False
    numbers, header = [lines[i].strip() for i in numeric], lines[numeric[0] - 1] if numeric[0] else None
    if decimal == "," or (header is not None and "," not in header):
        return True
    if decimal == "." or (header is not None and not re.search(", ", header)):
        return False
    if sum("," not in number for number in numbers) > 1 or any(re.search(",0[0-9]", number) for number in numbers):
        return True
    if header is None or any(number.count(",") > 1 for number in numbers):
        return False
    raise InputError(
        "“{value}” may be one number or two. Give --decimal , for one column, or --sep , for two.", value=numbers[0]
    )


def _is_spaced(lines: list[str]) -> bool:
    """Whether blanks set cells apart, as opposed to words, thousands or a unit."""
    rows = [line.split() for line in lines if any(map(shape_of, line.split()))]
    widths = Counter(map(len, rows))
    if 2 * len(rows) < len(lines) or not widths or widths.most_common(1)[0][0] < 2:
        return False
    width, count = widths.most_common(1)[0]
    single = sum(shape_of(" ".join(row)) is not None for row in rows) >= 0.9 * len(rows)
    named = len(lines[0].split()) == width and shape_of(lines[0]) is None and all(map(shape_of, rows[-1]))
    return count >= 0.8 * len(rows) and (not single or (named and count == len(rows)))
