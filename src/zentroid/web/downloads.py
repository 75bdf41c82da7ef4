"""The files that the page offers."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from zentroid.analysis.options import Reading
from zentroid.api.analysis import Analysis
from zentroid.api.folder import worded_failures
from zentroid.api.saved import Written
from zentroid.model.storage import to_json
from zentroid.report.workbook import workbook
from zentroid.web.jobs import JobProgress
from zentroid.web.storage import TableFile

Kind = Literal["report", "workbook", "rows", "model"]


def write(analysis: Analysis, kind: Kind, folder: Path) -> Path:
    """As in the folder of `zentroid analyse`, with the table's name in front."""
    result = analysis.result
    names = {"report": "report.html", "workbook": "profile.xlsx", "rows": result.rows_file.name, "model": "model.json"}
    path = folder / f"{Path(result.source).stem}-{names[kind]}"
    with worded_failures(folder):
        match kind:
            case "report":
                analysis.save(path)
            case "workbook":
                path.write_bytes(workbook(analysis.subject))
            case "rows":
                analysis.write_rows(path)
            case "model":
                path.write_bytes(to_json(analysis.model.saved).encode())
    return path


def assign(analysis: Analysis, table: TableFile, folder: Path) -> Written:
    """Writes another table's rows with the groups that they fall into."""
    table.require_kept()
    written = analysis.model.write(table.path, folder, Reading.given({"lang": analysis.language.code}), JobProgress())
    return replace(written, path=written.path.rename(written.path.with_stem(f"{table.path.stem}-assigned")))
