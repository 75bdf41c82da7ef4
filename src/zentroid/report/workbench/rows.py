"""Single rows: in a list, and as dots to point at."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from zentroid.report.labels import clipped
from zentroid.report.language import Language, decimals_for
from zentroid.report.page.blocks import Card, Facts, Figure
from zentroid.report.page.captions import titled
from zentroid.report.page.pictures import image_of
from zentroid.report.plots.canvas import Canvas
from zentroid.report.plots.rows import scatter_with_places
from zentroid.report.subject import Subject
from zentroid.report.workbench.records import Member, Members

_SIZE = (430.0, 320.0)
_MOST_FACTS = 12


@dataclass(frozen=True)
class DotMap:
    figure: Figure
    places: list[list[float]]  # of the picture's rows, as shares of the image's width and height


def dot_map(subject: Subject) -> DotMap:
    def drawn() -> DotMap:
        chart, places = scatter_with_places(Canvas(subject, _SIZE[0]), _SIZE)
        sheet = chart.laid_out()
        shares = np.nan_to_num(places / [sheet.width, sheet.height], nan=-1).round(4)
        return DotMap(Figure(*titled(subject, "scatter"), image_of(sheet), None), shares.tolist())

    return subject.kept("dot map", drawn)


def portrait(subject: Subject, member: Member) -> Card:
    _, cells = subject.language.gettext, list(member.cells.items())[:_MOST_FACTS]
    facts = {heading(subject, column): _cell(subject, column, value, _decimals([value])) for column, value in cells}
    name = subject.names.get(member.group, _("noise"))
    return Card(member.group, _("Row {number!s}", number=member.number), name, [Facts(facts)])


def heading(subject: Subject, column: str) -> str:
    return subject.language.gettext("Confidence") if column == "confidence" else clipped(column, 40)


def aligned(subject: Subject, column: str, members: Members) -> list[str]:
    """A column's cells, with the same number of decimals."""
    values = [member.cells[column] for member in members.rows]
    decimals = _decimals(values)
    return [_cell(subject, column, value, decimals) for value in values]


def as_stored(search: str, language: Language) -> str:
    """A number typed as the list shows it, without the thousands separators and final zeros that no cell holds."""
    thousands, decimal = (".", ",") if language.code == "de" else (",", ".")
    text = search.strip().replace("−", "-")
    is_shown = re.fullmatch(rf"-?\d{{1,3}}(\{thousands}\d{{3}})*\{decimal}\d+", text)
    return text.replace(thousands, "").rstrip("0") if is_shown else search


def text_columns(members: Members) -> set[str]:
    return {column for member in members.rows for column, value in member.cells.items() if isinstance(value, str)}


def _decimals(values: list[Any]) -> int:
    """As many as the numbers have, or those for four digits of a typical one where they have very many."""
    sizes = sorted(abs(value) for value in values if isinstance(value, float) and math.isfinite(value) and value)
    exact = (n for n in range(5) if all(math.isclose(round(size, n), size, rel_tol=1e-7) for size in sizes))
    return next(exact, max(decimals_for(sizes[len(sizes) // 2], 4), 2) if sizes else 0)


def _cell(subject: Subject, column: str, value: Any, decimals: int) -> str:
    """Whole numbers have no thousands separators, since they may be years or keys."""
    if value is None or value != value:
        return "–"
    if column == "confidence":
        return subject.language.percent(value)
    if isinstance(value, bool):
        return subject.language.gettext("yes" if value else "no")
    if isinstance(value, float):
        return subject.language.number(value, decimals) if decimals or abs(value) >= 1e16 else f"{value:.0f}"
    return clipped(str(value), 80)


def group_choices(subject: Subject) -> dict[int | None, str]:
    _ = subject.language.gettext
    choices: dict[int | None, str] = {None: _("All groups")}
    choices |= {number: f"{number}: {clipped(name, 60)}" for number, name in subject.names.items()}
    return choices | ({0: _("Without a group")} if subject.result.ungrouped else {})


def extent(subject: Subject, members: Members) -> str:
    _, last = subject.language.gettext, members.start + len(members.rows)
    words = _("Rows {first} to {last} of {count}.", first=members.start + 1, last=last, count=members.found)
    sentences = [words if members.found else _("No row matches.")]
    if members.searched < subject.result.rows:
        sentences.append(_("Only the table’s first {count} rows are listed here.", count=members.searched))
    if members.further_columns:
        sentences.append(_("The download has all columns."))
    return " ".join(sentences)
