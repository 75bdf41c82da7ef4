"""A result as plain data: the content of result.json, and the tables of groups and of the sweep."""

from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np
import polars as pl

from zentroid import __version__
from zentroid.analysis.labelling import renamed_inputs
from zentroid.analysis.profile.records import Measure, Outcome, Profile
from zentroid.analysis.result import Group, Result
from zentroid.report.findings import word
from zentroid.report.other_solutions import named
from zentroid.report.subject import Subject


def as_json(content: Any) -> bytes:
    """NaN becomes null."""
    return msgspec.json.format(msgspec.json.encode(content, enc_hook=_plain), indent=1) + b"\n"


def result_json(subject: Subject) -> bytes:
    result, language = subject.result, subject.language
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
            "groups": [_group(subject, group) for group in result.groups],
            "outcomes": [_outcome(outcome) for outcome in result.outcomes],
            "descriptors": [_descriptor(p) for p in sorted(result.descriptors, key=lambda profile: -profile.strength)],
            "other_solutions": [_other_solution(subject, k) for k in result.other_solutions],
            **_picked(result, "sweep pca without_pca previous"),
            "sweep_method": result.sweep_method.name,
            "column_profiles": result.columns,
            "compare": result.compare and {"column": options.compare, **asdict(result.compare)},
            "cut_height": result.dendrogram and result.dendrogram.cut,
            "density": density and _picked(density, "eps min_samples"),
            "findings": [finding.to_dict() | {"text": word(finding, language)} for finding in result.findings],
        }
    )


def groups_frame(result: Result, names: dict[int, str]) -> pl.DataFrame:
    """Centres stand under their columns' names, and in standard deviations under `<column>_z`.

    The shares of levels follow under `<column> = <level>`, and then the outcomes that were not clustered.
    """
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
    outcomes = [profile for profile in result.outcome_profiles if profile.column not in result.profiles]
    for centers in (
        {column: [group.center[column] for group in groups] for column in columns},
        {f"{column}_z": [group.center_sd[column] for group in groups] for column in columns},
        {_title(m): list(m.values.values()) for p in result.profiles.values() for m in _levels(p)},
        {
            _title(m) if _levels(p) and m.level else m.column: list(m.values.values())
            for p in outcomes
            for m in p.headlines
        },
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


def _group(subject: Subject, group: Group) -> dict[str, Any]:
    levelled = [profile for profile in subject.result.profiles.values() if _levels(profile)]
    return {
        "group": group.number,
        "name": subject.full_names[group.number],
        **_picked(group, "size assigned weight center center_sd spread withinss silhouette stability"),
        "shares": {p.column: {m.level: m.values[group.number] for m in _levels(p)} for p in levelled},
        **_picked(group, "apart typical rule new"),
    }


def _outcome(outcome: Outcome) -> dict[str, Any]:
    measure = outcome.measure
    groups = [
        {"group": number, "mean": measure.values[number], "low": low, "high": high, "share": outcome.shares[number]}
        for number, (low, high) in outcome.intervals.items()
    ]
    return {"column": measure.column, "level": measure.level, "overall": measure.overall, "groups": groups}


def _descriptor(profile: Profile) -> dict[str, Any]:
    """The shares of its levels or, where it has none, its mean alone."""
    measures = [measure for measure in profile.measures if measure.level is not None] or profile.measures
    return {
        "column": profile.column,
        "levels": [measure.level for measure in measures if measure.level is not None],
        "by_group": {number: [measure.values[number] for measure in measures] for number in profile.bases},
        "overall": [measure.overall for measure in measures],
        "marks": {number: [measure.marks[number] for measure in measures] for number in profile.bases},
        **_picked(profile, "bases strength like"),
    }


def _other_solution(subject: Subject, k: int) -> dict[str, Any]:
    return {
        "k": k,
        "groups": [{"name": name, **_picked(group, "share sources same_as")} for name, group in named(subject, k)],
    }


def _levels(profile: Profile) -> list[Measure]:
    """Of a category or rating. A flag's one share is its centre."""
    return [measure for measure in profile.measures if measure.level is not None] if len(profile.measures) > 1 else []


def _title(measure: Measure) -> str:
    return f"{measure.column} = {measure.level}"


def _picked(record: object, names: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names.split()}


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
