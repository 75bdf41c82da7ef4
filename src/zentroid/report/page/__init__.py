"""The report: one HTML file that needs neither JavaScript nor a network.

`html(part(subject))` renders any of its parts alone, such as those in `opening.py`; they need `stylesheet()`.
"""

import base64
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from zentroid import __version__
from zentroid.analysis.result import Result
from zentroid.report.colours import colour, legible_on
from zentroid.report.labels import one_line
from zentroid.report.language import Language
from zentroid.report.page import evidence, groups, method, opening, pictures, profiles, provenance
from zentroid.report.page.blocks import Block, Cell, Section, Words
from zentroid.report.paragraph import scores
from zentroid.report.plots import figures_of
from zentroid.report.subject import Subject

_TEMPLATES = Path(__file__).with_name("templates")
_MOST_BYTES = 1_450_000


@dataclass(frozen=True)
class Page:
    html: str
    figures: dict[str, bytes]  # by file name


def render(result: Result, language: Language) -> Page:
    subject, source, _ = Subject(result, language), one_line(result.source), language.gettext
    content = {
        "lang": language.code,
        "title": _("Cluster analysis of {source}", source=source) if source else _("Cluster analysis"),
        "opening": list(_first_screen(subject)),
        "contents": _("Contents"),
        "sections": _sections(subject),
        "version": __version__,
    }
    template = templates().get_template("page.html")
    page = template.render(content)
    if len(page.encode()) > _MOST_BYTES:  # a phone then shrinks the wide figures
        page = re.sub(r"<source [^>]*>\n", "", page)
    return Page(page, {f"{name}.svg": pictures.image(subject, name).svg for name in figures_of(subject)})


def html(blocks: Iterable[Block]) -> Markup:
    return Markup(templates().get_template("blocks.html").module.show(list(blocks)))  # type: ignore[attr-defined]


def stylesheet() -> str:
    return (_TEMPLATES / "page.css").read_text("utf-8")


def notebook_summary(result: Result, language: Language) -> str:
    subject = Subject(result, language)
    blocks = [*opening.headline(subject), *opening.groups(subject, 20), *opening.verdict(subject)]
    blocks += [profiles.leading_table(subject, 8), Words(scores(subject), "aside")]
    return templates().get_template("notebook.html").render(lang=language.code, blocks=blocks)


def _first_screen(subject: Subject) -> Iterator[Block]:
    for part in (opening.headline, opening.groups, opening.outcomes, opening.verdict, opening.exhibit):
        yield from part(subject)


def _sections(subject: Subject) -> list[Section]:
    _, shown = subject.language.gettext, opening.has_figure(subject)
    return [
        Section("groups", _("The groups in detail"), [*groups.portraits(subject), *profiles.side_by_side(subject)]),
        Section("pictures", _("The data in pictures"), list(pictures.gallery(subject, shown))),
        Section(
            "number", _("Fewer or more groups"), [*evidence.choice_of_k(subject), *evidence.criteria_and_sweep(subject)]
        ),
        Section("method", _("Method and comparisons"), list(method.account(subject))),
        Section("cautions", _("Preparation and cautions"), list(provenance.preparation_and_cautions(subject))),
        Section("reproduce", _("How to reproduce it"), list(provenance.reproduction(subject))),
    ]


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "cell": lambda cell: Cell(cell) if isinstance(cell, str) else cell,
        "colour": colour,
        "legible": legible_on,
        "percent": lambda share: f"{100 * share:.1f}%",
        "embedded": lambda svg: Markup("data:image/svg+xml;base64," + base64.b64encode(svg).decode()),
    }
    return environment
