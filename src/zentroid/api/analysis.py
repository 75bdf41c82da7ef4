"""analyse(), and the Analysis that users hold."""

import json
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import polars as pl
from msgspec import structs

from zentroid.analysis.labelling import Labeller
from zentroid.analysis.options import Options
from zentroid.analysis.study import Study
from zentroid.api.export import groups_frame, result_json, sweep_frame
from zentroid.api.folder import FILE_SUFFIXES, OutputFile, OutputFolder, new_file, worded_failures
from zentroid.api.progress import Progress
from zentroid.api.request import Request
from zentroid.api.saved import Model
from zentroid.api.source import SharedSource, Source, opened, temporary_files
from zentroid.errors import InputError
from zentroid.model import model as saved
from zentroid.model.storage import to_json
from zentroid.report.language import Language
from zentroid.report.paragraph import paragraph
from zentroid.report.subject import Subject

if TYPE_CHECKING:
    from zentroid.api.inspection import Inspection
    from zentroid.report.plots import Plots

_MOST_CELLS = 10_000_000  # of a workbook, which is put together in memory


def analyse(table: Any, **options: Any) -> "Analysis":
    """Find, judge and name the groups in a table.

    `table` is a path, a Polars, pandas or Dask frame, or a 2-D array. The options are those of the command line,
    with underscores: `k`, `columns`, `method`, `scale`, `pca`, `compare`, `previous`, `lang`, ...
    `zentroid analyse --help` lists them all.
    """
    return run(table, options, Progress())


def run(table: Any, given: Mapping[str, Any], progress: Progress, out: Path | bool = False) -> "Analysis":
    """With `out`, a folder or True for the default one, it is first made sure that the results can be saved there."""
    request = Request.of(given)
    with ExitStack() as stack, worded_failures(temporary_files()):
        source = stack.enter_context(opened(table, request.options, progress, request.remembered, request.roll_up))
        if out:
            _destination(None if out is True else out, source, request.options).require_room(_files(source))
        done = request.study(source, progress)
        return Analysis(request, done, SharedSource(table, source, stack.pop_all()), progress)


class Analysis:
    """The groups of one table. A streamed table's temporary files and workers last until `close()`."""

    def __init__(self, request: Request, study: Study, shared: SharedSource, progress: Progress) -> None:
        self.result = replace(study.result, findings=(*study.result.findings, *request.findings))
        self.language = Language(self.result.options.lang)
        self.subject = Subject(self.result, self.language)
        self.names = self.subject.full_names
        self.model = Model(structs.replace(study.model.named(self.subject.saved_names), recipe=shared.source.recipe))
        self._label = partial(_labelled, study.labeller, self.model.saved.named(self.names))
        self._renamed = study.labeller.renamed
        self._request, self._study, self._shared, self._progress = request, study, shared, progress
        self._release = shared.held_by(self)

    def with_options(self, **changes: Any) -> "Analysis":
        """The analysis that a fresh run with these changed options would give; None takes an option away.

        Only the stages that the change touches are run again, so another k is quick. This analysis stays as it is.
        """
        return self.changed(changes, self._progress)

    def changed(self, changes: Mapping[str, Any], progress: Progress) -> "Analysis":
        source, request = self._open_source, Request.of({**self._request.given, **changes})
        has_recipe = source.recipe or (request.previous and request.previous.saved.recipe)
        if request.options.first_stage_unlike(self._request.options) == "read" or (
            "previous" in changes and has_recipe
        ):
            return run(self._shared.given, request.given, progress)
        earlier = self._study if request.previous is self._request.previous else None
        with worded_failures(temporary_files()):
            return Analysis(request, request.study(source, progress, earlier), self._shared, progress)

    @cached_property
    def groups(self) -> pl.DataFrame:
        """A row per group."""
        return groups_frame(self.result, self.names)

    @cached_property
    def rows(self) -> pl.DataFrame:
        """Every input row and column in input order, with its group. Unlike `save`, it holds them all in memory."""
        return self._open_source.collect(self._label, self._renamed)[0]

    @cached_property
    def sweep(self) -> pl.DataFrame:
        """A row per k tried."""
        return sweep_frame(self.result)

    @cached_property
    def plot(self) -> "Plots":
        """The report's figures, as in `analysis.plot.elbow(ax=None)`."""
        from zentroid.report.plots import Plots

        return Plots(self.result, self.language)

    @cached_property
    def inspection(self) -> "Inspection":
        """The rows and columns as the workbench shows them."""
        from zentroid.api.inspection import Inspection

        return Inspection(self._study, self._open_source.table, self.model.saved, self._shared.outlines)

    def write_rows(self, target: Path) -> None:
        """The rows with their groups, in the format of `result.rows_file`."""
        self._progress.stage("write")
        self._open_source.write(self._label, self._renamed, target, self.groups)

    def to_dict(self) -> dict[str, Any]:
        """The content of result.json."""
        return json.loads(self.to_json())

    def to_json(self) -> str:
        return result_json(self.subject).decode()

    def sentence(self, lang: str | None = None) -> str:
        """The results paragraph, ready to paste."""
        return paragraph(self.result, Language(Options.given({"lang": lang}).lang or self.language.code))

    def save(self, folder: str | PathLike[str] | None = None) -> Path:
        """Write the report, rows, profile, groups, result and model, by default to the folder `<name>-groups`.

        A path that ends in .xlsx gets one workbook instead, with the profile and the rows, and one that ends in .html
        the report alone. Returns the path.
        """
        from zentroid.report.page import render
        from zentroid.report.workbook import workbook

        source = self._open_source
        output = _destination(folder, source, self.result.options)
        if isinstance(output, OutputFile):
            with new_file(output.path) as target:
                self._progress.stage("report")
                is_page = output.path.suffix.lower() == ".html"
                target.write_bytes(
                    render(self.result, self.language).html.encode() if is_page else workbook(self.subject, self.rows)
                )
            return output.path
        with output.staging() as stage:
            self.write_rows(stage / self.result.rows_file.name)
            decimal = "," if self.language.code == "de" else "."
            source.table.writer.write_small(self.groups, stage / "groups.csv", decimal)
            (stage / "result.json").write_bytes(self.to_json().encode())
            (stage / "model.json").write_bytes(to_json(self.model.saved).encode())
            self._progress.stage("report")
            (stage / "profile.xlsx").write_bytes(workbook(self.subject))
            page = render(self.result, self.language)
            (stage / "report.html").write_bytes(page.html.encode())
            (stage / "figures").mkdir()
            for name, content in page.figures.items():
                (stage / "figures" / name).write_bytes(content)
        return output.path

    def close(self) -> None:
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        result = self.result
        groups = "".join(f"\n  {group.number}: {self.names[group.number]} ({group.rows})" for group in result.groups)
        return f"Analysis(verdict={result.verdict!r}, method={result.method.name!r}, k={result.k}){groups}"

    def _repr_html_(self) -> str:
        from zentroid.report.page import notebook_summary

        return notebook_summary(self.result, self.language)

    @property
    def _open_source(self) -> Source:
        if not self._release.alive:
            raise InputError("This analysis is closed. Use rows and save() before close().")
        return self._shared.source


def _destination(given: str | PathLike[str] | None, source: Source, options: Options) -> OutputFolder | OutputFile:
    path = Path(f"{source.table.name}-groups" if given is None else given).expanduser()
    if given is None or path.is_dir() or path.suffix.lower() not in FILE_SUFFIXES:
        return OutputFolder(path, "analyse", [*source.table.paths, *([options.previous] if options.previous else [])])
    if path.suffix.lower() not in (".xlsx", ".html"):
        raise InputError(
            "{path} looks like a file. --out takes a folder for all results, a file ending in .xlsx for the profile "
            "and the rows, or one ending in .html for the report.",
            path=path,
        )
    rows, columns = source.table.rows, len(source.table.columns) + 10
    if path.suffix.lower() == ".xlsx" and (
        len(source.parts) > 1 or rows * columns > _MOST_CELLS or rows >= 2**20 or columns > 2**14
    ):
        raise InputError("The table is too large for one workbook. Give --out a folder, which also gets profile.xlsx.")
    return OutputFile(path)


def _files(source: Source) -> list[str]:
    return ["report.html", f"rows{source.table.suffix}", "profile.xlsx", "groups.csv", "result.json", "model.json"]


def _labelled(labeller: Labeller, model: saved.Model, number: int, frame: pl.DataFrame) -> tuple[pl.DataFrame, None]:
    return labeller.label(model, number, frame), None
