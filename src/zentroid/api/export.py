"""A result as plain data: the content of result.json, and the tables of groups and of the sweep."""

from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np
import polars as pl

from zentroid import __version__
from zentroid.analysis.labelling import renamed_inputs
from zentroid.analysis.result import Group, Result
from zentroid.report.findings import word
from zentroid.report.language import Language


def as_json(content: Any) -> bytes:
    """NaN becomes null."""
    return msgspec.json.format(msgspec.json.encode(content, enc_hook=_plain), indent=1) + b"\n"


def result_json(result: Result, names: dict[int, str], language: Language) -> bytes:
    options, density = result.options, result.density
    return as_json(
        {
            "version": __version__,
            "source": result.source,
            "options": options.changed(),
            "verdict": result.verdict,
            "method": result.method.name,
            "k": result.k,
            "k_alternatives": result.choice.alternatives,
            "k_reason": result.choice.reason,
            "k_criteria": result.choice.criteria,
            "splits_next": result.choice.splits_next,
            "separation": {"score": result.evidence.score, "threshold": result.evidence.threshold},
            **_picked(result, "rows rows_used noise ungrouped sampled profiled"),
            "noise_share": result.noise / result.rows_used,
            "columns": [column.name for column in result.columns],
            "types": result.types,
            **_picked(result, "set_aside key withinss betweenss totss explained silhouette iterations"),
            "groups": [_group(group, names[group.number]) for group in result.groups],
            **_picked(result, "sweep descriptors pca without_pca previous"),
            "sweep_method": result.sweep_method.name,
            "column_profiles": result.columns,
            "compare": result.compare and {"column": options.compare, **asdict(result.compare)},
            "cut_height": result.dendrogram and result.dendrogram.cut,
            "density": density and _picked(density, "eps min_samples"),
            "findings": [finding.to_dict() | {"text": word(finding, language)} for finding in result.findings],
        }
    )


def groups_frame(result: Result, names: dict[int, str]) -> pl.DataFrame:
    """Centres stand under their columns' names, and in standard deviations under `<column>_z`."""
    groups, total = result.groups, sum(group.weight for group in result.groups)
    table: dict[str, list[Any]] = {
        "group": [group.number for group in groups],
        "name": [names[group.number] for group in groups],
        "size": [group.size for group in groups],
        "assigned": [group.assigned for group in groups],
        "share": [group.weight / total for group in groups],
        "stability": [group.stability for group in groups],
        "silhouette": [np.nan if group.silhouette is None else group.silhouette for group in groups],
        "withinss": [group.withinss for group in groups],
    }
    columns = [column.name for column in result.columns]
    for centers in (
        {column: [group.center[column] for group in groups] for column in columns},
        {f"{column}_z": [group.center_sd[column] for group in groups] for column in columns},
    ):
        renamed = renamed_inputs(list(centers), list(table))
        table |= {renamed.get(name, name): values for name, values in centers.items()}
    frame = pl.DataFrame(
        [
            pl.Series(values).fill_nan(None).alias(name) if isinstance(values[0], float) else pl.Series(name, values)
            for name, values in table.items()
        ]
    )
    return frame.cast({"group": pl.Int32})


def sweep_frame(result: Result) -> pl.DataFrame:
    return pl.DataFrame([asdict(row) for row in result.sweep], infer_schema_length=None)


def _group(group: Group, name: str) -> dict[str, Any]:
    return {
        "group": group.number,
        "name": name,
        **_picked(group, "size assigned weight center center_sd spread withinss silhouette stability"),
        **_picked(group, "apart typical rule new"),
    }


def _picked(record: object, names: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names.split()}


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
