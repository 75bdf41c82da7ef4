"""Which columns are clustered, and why the others are not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from zentroid.algorithms.distribution import Distribution
from zentroid.analysis.audit.codes import missing_codes, rating_scale
from zentroid.analysis.audit.roles import is_constant, role_of_numbers, role_of_text
from zentroid.analysis.audit.skew import is_loggable, is_skewed, log_offset
from zentroid.analysis.options import Options
from zentroid.blocks.threads import map_threads
from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.model.model import ADDED_COLUMNS
from zentroid.model.values import LARGEST, is_number, is_yes_no, numbers, require_columns
from zentroid.model.variables import AnyVariable, Category, Cycle, Flag, Number
from zentroid.model.variables.levels import cell_texts
from zentroid.table import Stray, numbers_among

_EARLIER_RESULT = (*ADDED_COLUMNS, "fitted", "confidence", "role")
# Where no measurement is left, the first of these tiers that has a column is clustered after all.
_LAST_RESORTS = (("code", "flag"), ("mostly_empty",), ("year", "date", "running_number", "key"))
_BATTERY = 4  # items
_GRADED = 10  # distinct values beyond which a column is a real measurement rather than a rating


@dataclass(frozen=True)
class Columns:
    variables: tuple[AnyVariable, ...]  # not yet scaled
    set_aside: dict[str, str]
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class _Candidate:
    variable: Number  # with the log offset that it would get
    role: str | None
    graded: bool = False
    varies: bool = False
    skewed: bool = False
    coded_cells: int = 0
    ratings: tuple[float, float] | None = None  # the ends of the scale, where the values look like answers


def choose_columns(
    frame: pl.DataFrame,
    strays: Mapping[str, Stray],
    frequencies: np.ndarray | None,
    options: Options,
    inherited: Sequence[AnyVariable],
    roles: Mapping[str, str | None],
) -> Columns:
    """`inherited` are a previous model's variables: unless the options say otherwise, the same is clustered again.

    `roles` are those of columns that were computed, about which nothing has to be guessed.
    """
    wanted = options.columns or [
        variable.name for variable in inherited if variable.name not in (options.exclude or [])
    ]
    aside = _set_aside_by_options(frame, options, wanted)
    open_columns = [
        strays[name].numbers(frame[name]).alias(name) if name in strays else frame[name] for name in frame.columns
    ]
    open_columns = [column for column in open_columns if column.name not in aside]
    candidates = map_threads(lambda column: _inspect(column, frequencies, options), open_columns)
    candidates = _as_batteries(candidates, open_columns, frequencies, options)
    candidates = [_computed(c, roles[c.variable.name]) if c.variable.name in roles else c for c in candidates]
    typed = {column.name: _typed(column, options) for column in open_columns if column.name in wanted}
    candidates = [replace(c, varies=True, role=None) if typed.get(c.variable.name) else c for c in candidates]
    chosen = _insist_on(candidates, wanted, frame) if wanted else _measurements(candidates)
    names = {candidate.variable.name for candidate in chosen}
    if stray := next((name for name in strays if name in names), None):
        raise strays[stray].error
    automatic = {c.variable.name: str(c.role) for c in candidates if c.variable.name not in names}
    variables = tuple(_variable(candidate, options, inherited) for candidate in chosen)
    if unclustered := [name for name in options.column_weights or {} if name not in names]:
        raise InputError(
            "--column-weights names {column}, which is not clustered. Add it to --columns, or leave it out.",
            column=unclustered[0],
        )
    reasons = aside | automatic
    findings = _findings(automatic, chosen, variables)
    if durations := [variable.name for variable in variables if frame[variable.name].dtype == pl.Duration]:
        findings += (Finding("durations", columns=durations),)
    return Columns(
        tuple(typed.get(v.name) or v for v in variables),
        {name: reasons[name] for name in frame.columns if name in reasons},
        findings,
    )


def _computed(candidate: _Candidate, role: str | None) -> _Candidate:
    return replace(candidate, role=role, variable=candidate.variable.but(missing_codes=()), coded_cells=0)


def _typed(column: pl.Series, options: Options) -> AnyVariable | None:
    kind, _, period = (
        (options.types or {})
        .get(column.name, "number" if is_number(column) or is_yes_no(column) else "category")
        .partition(":")
    )
    if kind == "cycle":
        return Cycle(name=column.name, period=float(period))
    if kind != "category":
        return None
    if is_yes_no(column):
        return Flag(name=column.name)
    counts = cell_texts(column).drop_nulls().rename("level").value_counts().sort("count", "level", descending=True)
    common = counts.filter(pl.col("count") >= 5).head(50)
    return Category(name=column.name, levels=tuple(common["level"]), has_other=common.height < counts.height)


def _set_aside_by_options(frame: pl.DataFrame, options: Options, wanted: Sequence[str]) -> dict[str, str]:
    reserved = {name: role for role in ("compare", "weights") if (name := getattr(options, role)) is not None}
    require_columns(frame.columns, [*wanted, *(options.exclude or []), *reserved, *(options.column_weights or {})])
    aside = dict.fromkeys(options.exclude or [], "excluded") | reserved
    if clash := [name for name in wanted if name in aside]:
        raise InputError(
            "The column {column} is to be clustered, but --exclude, --compare or --weights names it too. Choose one.",
            column=clash[0],
        )
    if wanted:
        return {name: "not_chosen" for name in frame.columns if name not in wanted} | aside
    if set(ADDED_COLUMNS) <= set(frame.columns):
        return {name: "earlier_result" for name in _EARLIER_RESULT if name in frame.columns} | aside
    return aside


def _inspect(
    column: pl.Series, frequencies: np.ndarray | None, options: Options, known: Set[float] = frozenset()
) -> _Candidate:
    """`known` are missing-value codes that other columns have shown."""
    variable = Number(name=column.name, yes_no=is_yes_no(column))
    if not variable.yes_no and not is_number(column):
        return _Candidate(variable, role_of_text(column))
    values = numbers(column)
    # Infinite values are refused later, and only in a column that is clustered.
    values = np.where(np.abs(values) > LARGEST, np.nan, values)
    everything = Distribution.of(values)
    codes = tuple(sorted({*missing_codes(everything), *known} if options.na is None else numbers_among(options.na)))
    plain = everything[~np.isin(everything.values, codes)] if codes else everything
    role = role_of_numbers(column.name, plain, len(column))
    weighted = plain if frequencies is None else Distribution.of(values, frequencies * ~np.isin(values, codes))
    loggable = is_loggable(weighted)
    return _Candidate(
        variable.but(missing_codes=codes, log_offset=log_offset(weighted) if loggable else None),
        role,
        graded=len(plain) > _GRADED or not plain.is_whole,
        varies=len(plain) > 1 and not is_constant(plain),
        skewed=loggable and is_skewed(weighted),
        coded_cells=round(everything.total - plain.total) if options.na is None else 0,
        ratings=rating_scale(plain),
    )


def _as_batteries(
    candidates: list[_Candidate], columns: Sequence[pl.Series], frequencies: np.ndarray | None, options: Options
) -> list[_Candidate]:
    """Items on one scale share their missing-value codes, and several on a three-point scale are no categories."""
    batteries = defaultdict(list)
    for j, candidate in enumerate(candidates):
        if candidate.ratings is not None:
            batteries[candidate.ratings].append(j)
    candidates = list(candidates)
    for (low, high), items in batteries.items():
        codes = {code for j in items for code in candidates[j].variable.missing_codes}
        for j in items:
            if codes != set(candidates[j].variable.missing_codes):
                candidates[j] = _inspect(columns[j], frequencies, options, codes)
            if high - low == 2 and len(items) >= _BATTERY and candidates[j].role == "code":
                candidates[j] = replace(candidates[j], role=None)
    return candidates


def _measurements(candidates: Sequence[_Candidate]) -> list[_Candidate]:
    measured = [candidate for candidate in candidates if candidate.role is None]
    if any(candidate.graded for candidate in measured):
        return measured
    # Among ratings alone, an item that drew only three of the answers is still an item.
    tiers = [(None, "code")] if measured else _LAST_RESORTS
    for roles in tiers:
        if chosen := [candidate for candidate in candidates if candidate.role in roles and candidate.varies]:
            return chosen
    raise InputError(
        "The table has no numeric column whose values vary, so there is nothing to cluster. "
        "If its numbers were read as text, give --sep, --decimal or --header-row."
    )


def _insist_on(candidates: Sequence[_Candidate], wanted: Sequence[str], frame: pl.DataFrame) -> list[_Candidate]:
    by_name = {candidate.variable.name: candidate for candidate in candidates}
    chosen = [by_name[name] for name in dict.fromkeys(wanted)]
    for candidate in chosen:
        if candidate.role in ("text", "date") and not candidate.varies:
            numbers(frame[candidate.variable.name])  # raises, naming the column
    if not any(candidate.varies for candidate in chosen):
        raise InputError(
            "The values of {columns} do not vary, so there is nothing to cluster. Choose other columns.",
            columns=", ".join(wanted),
        )
    return [candidate for candidate in chosen if candidate.varies]


def _variable(candidate: _Candidate, options: Options, inherited: Sequence[AnyVariable]) -> Number:
    variable = candidate.variable
    if options.transform == "log" and variable.log_offset is None:
        raise InputError(
            "The column {column} has negative values, so it has no logarithm. Use --transform auto, or exclude it.",
            column=variable.name,
        )
    before = next((old for old in inherited if old.name == variable.name), None)
    skewed = candidate.skewed if not isinstance(before, Number) else before.log_offset is not None
    # Unscaled, a log column would vanish beside the others.
    logged = options.transform == "log" or (
        options.transform == "auto" and options.scale != "none" and not options.row_scale and skewed
    )
    weight = (options.column_weights or {}).get(variable.name, 1.0 if before is None else before.weight)
    return variable.but(log_offset=variable.log_offset if logged else None, weight=float(weight))


def _findings(
    aside: Mapping[str, str], chosen: Sequence[_Candidate], variables: Sequence[Number]
) -> tuple[Finding, ...]:
    by_reason = defaultdict(list)
    for name, reason in aside.items():
        by_reason[reason].append(name)
    findings = [Finding("set_aside", reason=reason, columns=names) for reason, names in by_reason.items()]
    if coded := [candidate for candidate in chosen if candidate.coded_cells]:
        findings.append(
            Finding(
                "missing_codes",
                codes=sorted({code for candidate in coded for code in candidate.variable.missing_codes}),
                columns=[candidate.variable.name for candidate in coded],
                count=sum(candidate.coded_cells for candidate in coded),
            )
        )
    if logged := [variable.name for variable in variables if variable.log_offset is not None]:
        findings.append(Finding("logged", columns=logged))
    return tuple(findings)
