"""What an xlsx sheet holds besides its values. Calamine, which reads those, passes over it."""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

_WORKBOOK = "xl/workbook.xml"
# Of the formats that a file names by number only (ECMA-376, part 1, 18.8.30), those that no locale changes.
_BUILT_IN = {"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%", "11": "0.00E+00"}
_HIDDEN = re.compile(rb"hidden=[\"'][1t]")
_WITHOUT_RESULT = re.compile(rb"f>\s*<(?:/|(?:\w+:)?v(?: ?/>|>0?<))")
_MERGED = re.compile(rb"mergeCell ref=.([A-Z]+)(\d+):[A-Z]+(\d+)")  # calamine would parse the sheet again for them
_TRUE = ("1", "true")


@dataclass
class SheetDetails:
    """Rows are numbered from 1, as the sheet shows them, and columns from 0."""

    merged: list[tuple[int, int, int]] = field(default_factory=list)  # first row, last row and first column
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: dict[tuple[int, int], bool] = field(default_factory=dict)  # whether the cell sums up its own column
    number_formats: dict[int, dict[int, str | None]] = field(
        default_factory=lambda: defaultdict(dict)
    )  # by column, row


def sheet_details(path: Path, name: str, head_rows: int) -> SheetDetails | None:
    """Number formats are those of the first rows. None for other kinds of workbook."""
    if not zipfile.is_zipfile(path):
        return None
    with zipfile.ZipFile(path) as archive:
        if _WORKBOOK not in archive.namelist():
            return None
        book = ElementTree.fromstring(archive.read(_WORKBOOK))
        sheet, formats = archive.read(_sheet_member(archive, book, name)), _number_formats(archive)
    # A library that cannot calculate asks Excel to do so on opening, and may store 0 as every result.
    awaits_calculation = any(each.get("fullCalcOnLoad") in _TRUE for each in book.iterfind("{*}calcPr"))
    is_eventful = _HIDDEN.search(sheet) or _WITHOUT_RESULT.search(sheet)  # far quicker than parsing all of it
    merged = [(int(top), int(bottom), _column_number(left.decode())) for left, top, bottom in _MERGED.findall(sheet)]
    details, zeros, line, seen = SheetDetails(merged), {}, 0, 0
    for _, element in ElementTree.iterparse(io.BytesIO(sheet)):
        if element.tag.endswith("}col") and element.get("hidden") in _TRUE:
            details.hidden_columns.update(range(int(element.attrib["min"]) - 1, min(int(element.attrib["max"]), 2**14)))
        if not element.tag.endswith("}row"):
            continue
        line, seen, column = int(element.get("r", line + 1)), seen + 1, -1
        if seen > head_rows and not is_eventful:
            break
        if element.get("hidden") in _TRUE:
            details.hidden_rows.add(line)
        for cell in element:
            letters = cell.get("r", "").rstrip("0123456789")
            column = _column_number(letters) if letters else column + 1
            value, formula = cell.findtext("{*}v"), cell.findtext("{*}f")
            if seen <= head_rows and value and cell.get("t", "n") == "n":
                details.number_formats[column][line] = formats.get(int(cell.get("s", 0)))
            if formula is None:
                continue
            is_total = re.match(rf"(SUM|AVERAGE|SUBTOTAL)\((\d+,)?\$?{letters}\$?\d+:\$?{letters}\$?\d+\)$", formula)
            if value == "0":
                zeros[line, column] = bool(is_total)
            elif not value and (value is None or cell.get("t") != "str") and cell.get("t") != "inlineStr":
                details.uncalculated[line, column] = bool(is_total)
            else:
                awaits_calculation = False
        element.clear()
    details.uncalculated |= zeros if awaits_calculation else {}
    return details


def _sheet_member(archive: zipfile.ZipFile, book: Element, name: str) -> str:
    sheet = next(each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == name)
    link = next(value for key, value in sheet.attrib.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    member = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/").lower()
    return next(each for each in archive.namelist() if each.replace("\\", "/").lower() == member)


def _number_formats(archive: zipfile.ZipFile) -> dict[int, str | None]:
    """By the number of the style."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = {each.get("numFmtId"): each.get("formatCode") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = {number: code for number, code in (_BUILT_IN | own).items() if code != "General"}
    return {
        number: codes.get(style.get("numFmtId")) for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    }


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1
