"""The page's HTML, from the report's blocks and the templates of the controls round them."""

from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

from jinja2 import ChoiceLoader, Environment, FileSystemLoader
from msgspec import Struct, field

from zentroid.analysis.options import Options
from zentroid.api.analysis import Analysis
from zentroid.api.inspection import Query
from zentroid.api.saved import Written
from zentroid.errors import InputError
from zentroid.methods import takes
from zentroid.report import page
from zentroid.report.choice import runners_up, why_k
from zentroid.report.language import Language
from zentroid.report.methods import method_explained
from zentroid.report.page import evidence, groups, method, opening, profiles, provenance
from zentroid.report.page.blocks import Words
from zentroid.report.workbench import changes, columns, controls, figures, rows
from zentroid.report.workbench.words import DOWNLOADS, LANGUAGES, VIEWS, words
from zentroid.web import downloads
from zentroid.web.solutions import Solution, Solutions, worth_preparing
from zentroid.web.storage import UPLOAD_LIMIT, Storage, TableFile


class Look(Struct):
    """What a tab wants to see. Solutions and tables are given by their keys."""

    solution: str
    view: Literal["groups", "rows", "figures", "evidence", "notes", "compare", "assign", "download"] = "groups"
    before: str | None = None  # in the tab's history
    pins: list[str] = field(default_factory=list)
    against: str | None = None  # one of the pins
    new_rows: str | None = None
    find: str = ""  # among the columns
    rows: Query = field(default_factory=Query)


def shell(language: Language, has_table: bool) -> str:
    """The page before any result."""
    reading = controls.controls(Options(), language, (), (), ())["reading"]
    views = {view: language.gettext(title) for view, title in VIEWS.items()}
    content = {"has_table": has_table, "limit": UPLOAD_LIMIT, "reading": reading, "views": views}
    return _render("shell.html", language, languages=LANGUAGES, **content)


@dataclass(frozen=True)
class Views:
    """The parts of the page that show a solution."""

    solutions: Solutions
    storage: Storage
    look: Look
    language: Language

    def regions(self) -> dict[str, Any]:
        """The view and the settings as HTML, and what else the page needs to know as plain values."""
        subject = self._analysis.subject
        content = getattr(self, f"_{self.look.view}")()
        return {
            "view": _render(f"{self.look.view}.html", self.language, subject=subject, look=self.look, **content),
            "settings": _render("settings.html", self.language, subject=subject, look=self.look, **self._settings()),
            "source": subject.result.source,
            "headline": changes.in_brief(subject)[0],
            "ahead": worth_preparing(self._analysis),
        }

    def dot(self, place: int) -> str:
        analysis = self._analysis
        return page.html([rows.portrait(analysis.subject, analysis.inspection.dot(place))])

    @property
    def _solution(self) -> Solution:
        return self.solutions.by_key[self.look.solution]

    @cached_property
    def _analysis(self) -> Analysis:
        return self._analysis_of(self.look.solution)

    def _analysis_of(self, key: str) -> Analysis:
        return self.solutions.analysis(self.solutions.by_key[key], self.language.code)

    def _settings(self) -> dict[str, Any]:
        solution, subject, inspection = self._solution, self._analysis.subject, self._analysis.inspection
        options = subject.result.options
        found = columns.matching(subject.result, inspection.columns, self.look.find)
        outlines = map(inspection.outline, found[: columns.MOST_CARDS])
        return {
            "options": options,
            "takes_k": takes(options.method, "k"),
            "steps": list(controls.steps(subject)),
            "why": Words(" ".join([why_k(subject), *runners_up(subject)]), "aside"),
            "explanation": method_explained(subject.result, self.language),
            "sections": controls.controls(options, self.language, inspection.columns, solution.lines, solution.sheets),
            "cards": [columns.card(subject, outline, solution.guessed) for outline in outlines],
            "usable": [name for name in found if name in subject.result.types and self.look.find.strip()],
            "places": {name: place for place, name in enumerate(inspection.columns)},
            "tally": columns.tally(subject),
            "left_out": columns.left_out(subject, len(found)),
        }

    def _groups(self) -> dict[str, Any]:
        analysis, moves = self._analysis, []
        subject = analysis.subject
        if self.look.before and self.solutions.by_key[self.look.before].table is self._solution.table:
            before = self._analysis_of(self.look.before)
            moves = list(changes.moves(subject, before.subject, analysis.inspection.moves_from(before.inspection)))
        return {
            "headline": opening.headline(subject),
            "table": next(opening.groups(subject, subject.result.k)),
            "verdict": [*opening.outcomes(subject), *opening.verdict(subject)],
            "unit": controls.suggested_unit(subject),
            "moves": moves,
            "exhibit": figures.exhibit(subject),
            "map": rows.dot_map(subject),
            "details": [*groups.portraits(subject), *profiles.side_by_side(subject)],
        }

    def _rows(self) -> dict[str, Any]:
        query = replace(self.look.rows, search=rows.as_stored(self.look.rows.search, self.language))
        subject, members = self._analysis.subject, self._analysis.inspection.members(query)
        return {
            "members": members,
            "choices": rows.group_choices(subject),
            "headings": {column: rows.heading(subject, column) for column in members.columns},
            "cells": {column: rows.aligned(subject, column, members) for column in members.columns},
            "texts": rows.text_columns(members),
            "extent": rows.extent(subject, members),
        }

    def _figures(self) -> dict[str, Any]:
        return {"blocks": figures.gallery(self._analysis.subject)}

    def _evidence(self) -> dict[str, Any]:
        subject = self._analysis.subject
        return {
            "number": [*evidence.choice_of_k(subject), *evidence.criteria_and_sweep(subject)],
            "blocks": method.account(subject),
        }

    def _notes(self) -> dict[str, Any]:
        return {"blocks": provenance.preparation_and_cautions(self._analysis.subject)}

    def _compare(self) -> dict[str, Any]:
        analysis, pins = self._analysis, self.look.pins
        others = [key for key in pins if key != self.look.solution]
        against, blocks = self.look.against if self.look.against in others else next(reversed(others), None), []
        if against is not None:
            pinned = self._analysis_of(against)
            moves = analysis.inspection.moves_from(pinned.inspection)
            blocks = list(changes.comparison(analysis.subject, pinned.subject, moves))
        briefs = {key: _in_brief(self.solutions, key, self.language.code) for key in pins}
        return {"pins": briefs, "against": against, "blocks": blocks}

    def _assign(self) -> dict[str, Any]:
        if self.look.new_rows is None:
            return {"blocks": [], "problem": ""}
        table = self.storage.tables[self.look.new_rows]
        try:
            written = _assigned(self.solutions, self.storage, self.look.solution, table, self.language.code)
        except InputError as error:
            return {"blocks": [], "problem": self.storage.without_folders(self.language.error(error))}
        blocks = changes.assigned(self._analysis.subject, table.path.name, written.assignment, written.notes)
        return {"blocks": list(blocks), "problem": ""}

    def _download(self) -> dict[str, Any]:
        table, subject = self._solution.table, self._analysis.subject
        return {
            "files": {kind: list(map(self.language.gettext, texts)) for kind, texts in DOWNLOADS.items()},
            "commands": changes.command_lines(subject, table.file.typed),
            "is_outdated": table.file.stamp() != table.stamp,
        }


@lru_cache(256)
def _in_brief(solutions: Solutions, key: str, lang: str) -> tuple[str, str]:
    """Kept, so that a list of pins does not compute all their analyses again."""
    return changes.in_brief(solutions.analysis(solutions.by_key[key], lang).subject)


@lru_cache(16)
def _assigned(solutions: Solutions, storage: Storage, key: str, table: TableFile, lang: str) -> Written:
    """For its figures only. The rows are written again if they are downloaded."""
    with storage.folder() as folder:
        return downloads.assign(solutions.analysis(solutions.by_key[key], lang), table, folder)


def _render(template: str, language: Language, **content: Any) -> str:
    return _templates().get_template(template).render(lang=language.code, t=words(language, UPLOAD_LIMIT), **content)


@cache
def _templates() -> Environment:
    of_report = page.templates()
    assert of_report.loader is not None
    own = FileSystemLoader(Path(__file__).with_name("templates"))
    return of_report.overlay(loader=ChoiceLoader([own, of_report.loader]))
