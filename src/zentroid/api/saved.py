"""load(), and the Model that gives new rows to saved groups."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from zentroid.analysis.labelling import renamed_inputs
from zentroid.analysis.options import Options, Reading
from zentroid.analysis.rollup.stage import roll_up_for
from zentroid.api.export import as_json
from zentroid.api.folder import OutputFolder, new_file, worded_failures
from zentroid.api.progress import Progress
from zentroid.api.source import Source, opened, temporary_files
from zentroid.errors import DriftWarning, InputError, LeftOutWarning
from zentroid.findings import Finding
from zentroid.model import model as saved
from zentroid.model.assignment import Assignment, AssignmentJob
from zentroid.model.dialects import DialectName
from zentroid.model.storage import read_model
from zentroid.model.values import require_columns
from zentroid.report.findings import word
from zentroid.report.labels import one_line
from zentroid.report.language import Language

_TEXT_SUFFIXES = {".tsv", ".txt"}  # text comes back in its own dialect, so it may keep its ending
_TABLE_SUFFIXES = {".csv", ".xlsx", ".parquet", *_TEXT_SUFFIXES}


def load(path: str | PathLike[str]) -> "Model":
    """The groups that an analysis saved, from its model.json or its folder."""
    path = Path(path).expanduser()
    path = path / "model.json" if path.is_dir() else path
    return Model(read_model(path), path)


@dataclass(frozen=True)
class Model:
    saved: saved.Model
    path: Path | None = None

    @property
    def names(self) -> dict[int, str]:
        """By group number."""
        return self.saved.names

    @property
    def columns(self) -> list[str]:
        """Those that a table must have."""
        return self.saved.preparation.names

    def assign(self, table: Any, **options: Any) -> pl.DataFrame:
        """The table with each row's group, group_name, distance, outlier and incomplete.

        Warns with `DriftWarning` where the rows no longer look like the fitted ones, and with `LeftOutWarning`
        where a file's totals or notes are not among them. Options are the reader's.
        """
        reading = Reading.given(options)
        with self._opened(table, reading, Progress()) as (source, job, renamed):
            rows, counts = source.collect(job, renamed)
        _warn(job.summed(counts).drift, source.table.findings, reading)
        return rows

    def drift(self, table: Any, **options: Any) -> list[dict[str, Any]]:
        """What has moved beyond chance and by enough to matter, as findings; empty where nothing has."""
        reading = Reading.given(options)
        with self._opened(table, reading, Progress()) as (source, job, _):
            counts = source.parts.map(lambda numbered: job(numbered[0], numbered[1].read())[1])
        return _worded(job.summed(counts).drift, Language(reading.lang))

    def assign_to(self, out: str | PathLike[str] | None, table: Any, **options: Any) -> Path:
        """Like `assign`, but streams the rows into a file or folder, so that any size works. Returns their path."""
        reading = Reading.given(options)
        written = self.write(table, out, reading, Progress())
        _warn(written.assignment.drift, written.notes, reading)
        return written.path

    def to_sql(
        self,
        table: str,
        schema: str | None = None,
        *,
        dialect: DialectName = "standard",
        name: str | None = None,
        lang: str | None = None,
    ) -> str:
        """A query that adds "group" and "group_name", or `name` and `name`_name, to the rows of a database table.

        The standard dialect runs in PostgreSQL, DuckDB and SQLite. Comments above the query say what it cannot do.
        """
        from zentroid.model.sql import to_sql

        language = Language(Reading.given({"lang": lang}).lang)
        query, findings = to_sql(self.saved, table, schema, dialect, name)
        return "".join(f"-- {one_line(word(finding, language))}\n" for finding in findings) + query

    def write(self, table: Any, out: str | PathLike[str] | None, reading: Reading, progress: Progress) -> "Written":
        with self._opened(table, reading, progress) as (source, job, renamed):
            suffix, out = source.table.suffix, Path(out or f"{source.table.name}-assigned").expanduser()
            notes = [*source.table.findings, *([Finding("renamed_columns", columns=renamed)] if renamed else [])]

            def write_rows(target: Path, final: Path) -> Written:
                progress.stage("assign")
                return Written(final, job.summed(source.write(job, renamed, target)), notes, self.names)

            if out.suffix.lower() in _TABLE_SUFFIXES and not out.is_dir():
                if out.suffix.lower() not in (suffix, *(_TEXT_SUFFIXES & {path.suffix for path in source.table.paths})):
                    raise InputError(
                        "The rows come back as {suffix}. Give --out that ending, or a folder.", suffix=suffix
                    )
                with new_file(out) as target:
                    return write_rows(target, out)
            folder = OutputFolder(out, "assign", [*source.table.paths, *([self.path] if self.path else [])])
            folder.require_room([f"rows{suffix}", "assignment.json"])
            with folder.staging() as stage:
                written = write_rows(stage / f"rows{suffix}", out / f"rows{suffix}")
                (stage / "assignment.json").write_bytes(written.to_json(Language(reading.lang)).encode())
            return written

    @contextmanager
    def _opened(
        self, table: Any, reading: Reading, progress: Progress
    ) -> Iterator[tuple[Source, AssignmentJob, dict[str, str]]]:
        if reading.na is None and self.saved.na is not None:
            reading = replace(reading, na=list(self.saved.na))
        roll_up = roll_up_for(Options(), self.saved)
        with (
            worded_failures(temporary_files()),
            opened(table, reading, progress, self.saved.spelling, roll_up) as source,
        ):
            # Codes for missing values are those of a log's cells, and not of what was computed from them.
            model = self.saved.for_table(source.table.columns, None if source.table.roles else reading.na)
            require_columns(source.table.columns, model.preparation.names)
            numeric = [variable.name for variable in model.preparation.variables if not variable.reads_text]
            if stray := next((name for name in numeric if name in source.table.strays), None):
                raise source.table.strays[stray].error
            job = AssignmentJob(model, source.table.rows)
            yield source, job, renamed_inputs(source.table.columns, self.saved.added_columns)

    def __repr__(self) -> str:
        return f"Model(method={self.saved.method!r}, columns={self.columns}, names={self.names})"


@dataclass(frozen=True)
class Written:
    """Rows that were assigned into a file."""

    path: Path
    assignment: Assignment
    notes: list[Finding]  # on how the table was read
    names: dict[int, str]

    @property
    def findings(self) -> list[Finding]:
        return [*self.assignment.drift, *self.notes]

    def to_json(self, language: Language) -> str:
        sizes = self.assignment.sizes
        return as_json(
            {
                "rows": sum(sizes.values()) + self.assignment.ungrouped,
                "groups": [
                    {"group": number, "name": name, "size": sizes[number]} for number, name in self.names.items()
                ],
                "outliers": self.assignment.outliers,
                "ungrouped": self.assignment.ungrouped,
                "drifted": bool(self.assignment.drift),
                "findings": _worded(self.findings, language),
            }
        ).decode()


def _warn(drift: list[Finding], notes: list[Finding], reading: Reading) -> None:
    left_out = [note for note in notes if note.code in ("total_rows", "note_rows", "blank_units")]
    drift = [*(note for note in notes if note.code == "other_period"), *drift]
    for findings, category in ((left_out, LeftOutWarning), (drift, DriftWarning)):
        for finding in findings:
            warnings.warn(word(finding, Language(reading.lang)), category, stacklevel=3)


def _worded(findings: list[Finding], language: Language) -> list[dict[str, Any]]:
    return [finding.to_dict() | {"text": word(finding, language)} for finding in findings]
