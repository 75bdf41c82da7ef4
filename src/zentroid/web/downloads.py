"""The files that the page offers."""

from pathlib import Path
from typing import Literal

from zentroid.api.analysis import Analysis
from zentroid.api.folder import worded_failures
from zentroid.model.storage import to_json
from zentroid.report.workbook import workbook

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
