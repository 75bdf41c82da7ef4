"""The report: one HTML file that needs neither JavaScript nor a network."""

import base64
import re
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from zentroid import __version__
from zentroid.analysis.result import Result
from zentroid.report.colours import colour, legible_on
from zentroid.report.labels import one_line
from zentroid.report.language import Language
from zentroid.report.page import evidence, groups, method, overview, pictures, provenance
from zentroid.report.page.blocks import Cell, Section
from zentroid.report.plots import Plots
from zentroid.report.plots.svg import drawn
from zentroid.report.subject import Subject
from zentroid.report.verdict import verdict

_MOST_BYTES = 1_450_000


@dataclass(frozen=True)
class Page:
    html: str
    figures: dict[str, bytes]  # by file name


@dataclass(frozen=True)
class _Image:
    source: str
    width: int  # CSS pixels
    height: int

    @property
    def is_wide(self) -> bool:
        return self.width > 600


def render(result: Result, language: Language) -> Page:
    subject, plots, _ = Subject(result, language), Plots(result, language), language.gettext
    figures = drawn(plots, plots.available())
    images = {name: _image(svg) for name, svg in figures.items()}
    narrow = drawn(Plots(result, language, narrow=True), [name for name in images if images[name].is_wide])
    source = one_line(result.source)
    page = partial(
        _templates().get_template("page.html").render,
        lang=language.code,
        title=_("Cluster analysis of {source}", source=source) if source else _("Cluster analysis"),
        headline=verdict(subject).headline,
        opening=list(overview.opening(subject)),
        contents=_("Contents"),
        sections=_sections(subject),
        images=images,
        version=__version__,
    )
    html = page(phone_images={name: _image(svg) for name, svg in narrow.items()})
    if len(html.encode()) > _MOST_BYTES:  # a phone then shrinks the wide figures
        html = page(phone_images={})
    return Page(html, {f"{name}.svg": svg for name, svg in figures.items()})


def notebook_summary(result: Result, language: Language) -> str:
    subject = Subject(result, language)
    template = _templates().get_template("notebook.html")
    return template.render(lang=language.code, headline=verdict(subject).headline, blocks=overview.compact(subject))


def _sections(subject: Subject) -> list[Section]:
    _ = subject.language.gettext
    return [
        Section("groups", _("The groups one by one"), list(groups.portraits(subject))),
        Section("pictures", _("The data in pictures"), list(pictures.gallery(subject))),
        Section("number", _("Why this number of groups"), list(evidence.number_of_groups(subject))),
        Section("method", _("Method and comparisons"), list(method.account(subject))),
        Section("cautions", _("Preparation and cautions"), list(provenance.preparation_and_cautions(subject))),
        Section("reproduce", _("How to reproduce it"), list(provenance.reproduction(subject))),
    ]


def _image(svg: bytes) -> _Image:
    width, height = (round(float(points) * 4 / 3) for points in re.findall(rb'="([\d.]+)pt"', svg)[:2])
    return _Image("data:image/svg+xml;base64," + base64.b64encode(svg).decode(), width, height)


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters |= {
        "kind": lambda block: type(block).__name__,
        "cell": lambda cell: Cell(cell) if isinstance(cell, str) else cell,
        "colour": colour,
        "legible": legible_on,
    }
    return templates
