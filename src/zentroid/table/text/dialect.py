"""How a text file sets its cells apart."""

import csv
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import product

from zentroid.errors import InputError
from zentroid.table.options import ReadOptions
from zentroid.table.rules.cells import shape_of

_SEPARATORS = "\t;|,"  # of those that fit equally well, the first: a comma may be a decimal mark
_SNIFFED_LINES = 100
_QUOTED = re.compile(r'(?<![^\n\r\t;|, ])"[^"]*(?:""[^"]*)*"(?![^\n\r\t;|, ])')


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
    lines = [line for line in re.split(r"[\r\n]+", _QUOTED.sub("q", head)) if line.strip()]
    lines = lines[(options.header_row or 1) - 1 :] or lines
    lines = ([line for line in lines if not line.startswith(("# ", "//"))] or lines)[:_SNIFFED_LINES]
    candidates = [sep for sep in _SEPARATORS if _is_common(lines, sep)]
    if "," in candidates and _commas_are_decimal(lines, candidates[:-1], options.decimal):
        candidates.pop()
    if not candidates:
        return " " if _is_spaced(lines) else None
    sniffer = csv.Sniffer()
    sniffer.preferred = candidates
    # Only the marks are left, or the sniffer would take 3'750 for a quotation.
    sample = re.sub(f"[^{_SEPARATORS}\n]+", "a", "\n".join(_table_lines(lines, candidates)))
    return sniffer.sniff(sample, "".join(candidates)).delimiter


def _is_common(lines: list[str], sep: str) -> bool:
    with_digits = [line for line in lines if re.search("[0-9]", line)]
    return any(2 * sum(sep in line for line in some) > len(some) for some in (lines, with_digits))


def _table_lines(lines: list[str], candidates: list[str]) -> list[str]:
    """The largest set of lines that are built alike: without titles, notes and ragged lines."""
    alike = defaultdict(list)
    for sep, line in product(candidates, lines):
        if sep in line:
            alike[sep, line.count(sep)].append(line)
    # One comma is soon found in a title too, so lines of more cells weigh more.
    return alike[max(alike, key=lambda build: len(alike[build]) * (1.3 if build[1] > 1 else 1))]


def _commas_are_decimal(lines: list[str], others: list[str], decimal: str | None) -> bool:
    """Whether 16287,44 is one number rather than two."""
    if others:
        cells = [
            cell for line in lines for cell in re.split(f"[{''.join(others)}]", line) if re.search("[0-9],[0-9]", cell)
        ]
        return sum(shape_of(cell) is not None for cell in cells) > 0.8 * len(cells)
    numeric = [
        i for i, line in enumerate(lines) if not re.search("(?<![0-9]),|,(?![0-9])", line) and _has_numbers(line)
    ]
    if not numeric or len(numeric) < 0.8 * (len(lines) - numeric[0]) - 1:
        return False
    numbers, header = [lines[i].strip() for i in numeric], lines[numeric[0] - 1] if numeric[0] else None
    if not any("," in number for number in numbers):
        return False
    if decimal == "," or (header is not None and "," not in header):
        return True
    if decimal == "." or (header is not None and ", " not in header):
        return False
    if sum("," not in number for number in numbers) > 1 or any(re.search(",0[0-9]| ", number) for number in numbers):
        return True
    if header is None or any(number.count(",") > 1 for number in numbers):
        return False
    raise InputError(
        "“{value}” may be one number or two. Give --decimal , for one column, or --sep , for two.", value=numbers[0]
    )


def _has_numbers(line: str) -> bool:
    """Whether the line is a number, or blanks set apart numbers that hold all its commas."""
    words = line.split()
    return bool(shape_of(line)) or (any(map(shape_of, words)) and all(shape_of(word) for word in words if "," in word))


def _is_spaced(lines: list[str]) -> bool:
    """Whether blanks set cells apart, as opposed to words, thousands or a unit."""
    rows = [line.split() for line in lines if any(map(shape_of, line.split()))]
    if not rows or 2 * len(rows) < len(lines):
        return False
    width, count = Counter(map(len, rows)).most_common(1)[0]
    single = sum(shape_of(" ".join(row)) is not None for row in rows) >= 0.9 * len(rows)
    named = len(lines[0].split()) == width and shape_of(lines[0]) is None and all(map(shape_of, rows[-1]))
    return width > 1 and count >= 0.7 * len(rows) and (not single or (named and count == len(rows)))
