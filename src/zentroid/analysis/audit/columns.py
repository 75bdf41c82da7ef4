"""Which columns are clustered and as what, which describe the groups, and why."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from zentroid.analysis.audit.basis import Basis, choose_basis, has_many_levels, obstacle
from zentroid.analysis.audit.evidence.signs import Sign
from zentroid.analysis.audit.filters import about_filtered, filtered_questions
from zentroid.analysis.audit.key import key_column
from zentroid.analysis.audit.logs import with_logs
from zentroid.analysis.audit.named import Named, Type, Wish
from zentroid.analysis.audit.roles import Column, Role, judge_columns
from zentroid.analysis.audit.typed import level_counts, like_before, retyped, variable_for
from zentroid.analysis.options import Options
from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.model.model import ADDED_COLUMNS, Model
from zentroid.model.values import require_columns
from zentroid.model.variables import AnyVariable, Category, Cycle, Number, Rating
from zentroid.table import Table, na_for

_OUR_COLUMNS = (*ADDED_COLUMNS, "probability", "fitted", "confidence", "role")
_DESCRIBING = (Role.NUMBER, Role.RATING, Role.FLAG, Role.CATEGORY, Role.CYCLE, Role.YEAR, Role.EARLIER_RESULT)
_NEVER_BY_PATTERN = ("key", "running_number", "date", "contact", "free_text", "many_levels", "paradata")


@dataclass(frozen=True)
class Columns:
    variables: tuple[AnyVariable, ...]  # not yet scaled
    set_aside: dict[str, str]  # the reason for each other column, in the table's order
    described: dict[str, AnyVariable]  # those of them that can describe the groups; unscaled
    outcomes: tuple[str, ...]  # each is among the variables or the described
    key: str | None  # the column that names a row
    findings: tuple[Finding, ...]

    @property
    def types(self) -> dict[str, str]:
        return {variable.name: variable.type for variable in (*self.variables, *self.described.values())}


def choose_columns(
    frame: pl.DataFrame, table: Table, frequencies: np.ndarray | None, options: Options, previous: Model | None = None
) -> Columns:
    """`frame` holds the rows of `table` to decide on. Unless the options differ, `previous` is followed."""
    named = Named.of(options, frame.columns)
    inherited = {variable.name: variable for variable in previous.preparation.variables} if previous else {}
    columns = _judged(frame, table, named, options)
    ours = _our_columns(frame.columns)
    kept = [name for name in inherited if named.set_aside.get(name) in (None, "outcome")]
    if wanted := named.chosen or dict.fromkeys(kept, True):
        require_columns(frame.columns, list(wanted))
        basis = _as_named(columns, wanted, ours)
        aside = basis.set_aside | {name: reason for name, reason in named.set_aside.items() if name not in wanted}
    else:
        computed = {name: reason for name, reason in table.roles.items() if reason is not None}
        aside = computed | dict.fromkeys(ours, "earlier_result") | named.set_aside
        basis = choose_basis([column for name, column in columns.items() if name not in aside])
        names = {column.name for column in basis.columns}
        basis = replace(basis, columns=[column for name, column in columns.items() if name in names])
        aside |= basis.set_aside
    variables = [_clustered(column, inherited.get(column.name), named) for column in basis.columns]
    if unclustered := [name for name, wish in named.weights.items() if wish.is_exact and name in aside]:
        raise InputError(
            "--column-weights names {column}, which is not clustered. Add it to --columns, or leave it out.",
            column=unclustered[0],
        )
    variables = with_logs(variables, frame, frequencies, options, inherited, table.roles)
    aside = {name: aside[name] for name in columns if name in aside}
    described = {
        name: variable
        for name, reason in aside.items()
        if (variable := _describing(columns[name], name in ours or reason == "weights", named))
    }
    flags = filtered_questions(frame, {v.name: v for v in variables} | described, {*named.types, *inherited})
    variables = [flags.get(variable.name, variable) for variable in variables]
    described = {name: flags.get(name, variable) for name, variable in described.items()}
    candidates = [columns[name] for name in aside if name not in named.excluded and name not in ours]
    return Columns(
        tuple(variables),
        aside,
        described,
        tuple(name for name in named.outcomes if name in described or name not in aside),
        key_column(candidates, previous.key if previous else None),
        (*_about_choice(basis, bool(wanted)), *_about_reading(columns, variables, aside), *about_filtered(variables)),
    )


def _judged(frame: pl.DataFrame, table: Table, named: Named, options: Options) -> dict[str, Column]:
    """About columns that were computed, such as a customer's orders, nothing has to be guessed."""
    na: dict[str, list[str]] = na_for(options.na, frame.columns) | {
        name: [] for name in table.roles if name not in table.copied
    }
    columns = judge_columns(frame, table.declared, table.strays, na)
    for name, reason in table.roles.items():
        if name in columns and name not in table.copied and (reason == "key" or Sign.NUMBERS in columns[name].signs):
            columns[name] = retyped(columns[name], Wish(Type("key" if reason == "key" else "number"), False))
    return columns | {name: retyped(columns[name], wish) for name, wish in named.types.items()}


def _our_columns(names: Sequence[str]) -> list[str]:
    """Those that an earlier analysis added to this table."""
    if not set(ADDED_COLUMNS) <= set(names):
        return []
    return [name for name in names[names.index("group") :] if name in _OUR_COLUMNS] + list(ADDED_COLUMNS)


def _as_named(columns: Mapping[str, Column], wanted: Mapping[str, bool], ours: Sequence[str]) -> Basis:
    """Each column that is named and varies. A pattern or range passes over keys, dates and free text."""
    reasons = {}
    for name, is_exact in wanted.items():
        reason = "earlier_result" if name in ours and not is_exact else obstacle(columns[name])
        if reason and (not columns[name].varies or (not is_exact and reason in (*_NEVER_BY_PATTERN, "earlier_result"))):
            reasons[name] = reason
    if len(reasons) == len(wanted):
        raise InputError(
            "The values of {columns} do not vary, or are keys, dates or free text, so there is nothing to cluster. "
            "Choose other columns.",
            columns=", ".join(list(wanted)[:40]),
        )
    chosen = [columns[name] for name in wanted if name not in reasons]
    return Basis("named", chosen, {name: "not_chosen" for name in columns if name not in wanted} | reasons)


def _clustered(column: Column, before: AnyVariable | None, named: Named) -> AnyVariable:
    source = column.contents.source
    is_private = column.role in (Role.CONTACT, Role.FREE_TEXT) and Sign.TEXT in column.signs
    if before is not None and not (Sign.TYPED in column.signs and column.name in named.types):
        variable = like_before(column, before)
    else:
        variable = None if is_private else variable_for(column)
    if (given := named.types.get(column.name)) and given.is_exact and (variable is None or column.role == Role.KEY):
        raise InputError(
            "With --types {column}={kind}, too few rows share a value of that column to form groups. "
            "Give it another type, or do not cluster it.",
            kind=given.value.kind,
            column=column.name,
        )
    # Numbers of which none repeats, or hundreds of them under a name such as "day", are no levels.
    is_doubtful = before is None and _is_category_by_hint(column) and has_many_levels(column)
    if Sign.NUMBERS in column.signs and (variable is None or is_doubtful):
        variable = variable_for(replace(column, role=Role.NUMBER))
    if variable is None:
        raise InputError(
            "The column {column} holds keys, dates or free text, which cannot form groups. Leave it out of --columns, "
            "or give it a type with --types.",
            column=column.name,
        )
    if source.stray is not None and not variable.reads_text:
        raise source.stray.error
    wish = named.weights.get(column.name)
    return variable.but(weight=float(wish.value) if wish else before.weight if before else 1.0)


def _is_category_by_hint(column: Column) -> bool:
    return Sign.HINTS_AT_CATEGORY in column.signs and not column.signs & {Sign.TYPED, Sign.LABELLED}


def _describing(column: Column, is_bookkeeping: bool, named: Named) -> AnyVariable | None:
    """None where it says nothing about a group, cannot be read, or could give a person away."""
    contents, is_asked_for = column.contents, named.outcomes.get(column.name, False)
    speaks = column.varies and not is_bookkeeping and column.role in _DESCRIBING
    if speaks and has_many_levels(column):
        speaks = column.name not in named.excluded and 2 * sum(level_counts(column).values()) >= contents.filled
    is_private = column.role in (Role.CONTACT, Role.FREE_TEXT, Role.KEY) and Sign.TEXT in column.signs
    variable = variable_for(column) if speaks or (is_asked_for and not is_private) else None
    if variable is not None and contents.source.stray is not None and not variable.reads_text:
        if is_asked_for:
            raise contents.source.stray.error
        return None
    if is_asked_for and (variable is None or not contents.is_finite):
        raise InputError(
            "--outcomes needs finite numbers, yes/no answers or a category, and {column} holds none of these.",
            column=column.name,
        )
    return variable if contents.is_finite else None


def _about_choice(basis: Basis, is_named: bool) -> Iterator[Finding]:
    if not is_named:
        yield Finding("chosen_columns", basis=basis.kind, columns=[column.name for column in basis.columns])
    by_reason = defaultdict(list)
    for name, reason in basis.set_aside.items():
        by_reason[reason].append(name)
    by_reason.pop("not_chosen", None)
    for reason, names in by_reason.items():
        yield Finding("set_aside", reason=reason, columns=names)
    for name in by_reason.get("survey_weight", ())[:1]:
        yield Finding("survey_weight", column=name)


def _about_reading(
    columns: Mapping[str, Column], variables: Sequence[AnyVariable], aside: Mapping[str, str]
) -> Iterator[Finding]:
    """What was made of the clustered columns' values."""
    emptied = [name for name, reason in aside.items() if reason == "mostly_empty"]
    coded, unanswered, worded = defaultdict(list), defaultdict(list), defaultdict(list)
    for column in (columns[name] for name in (*(variable.name for variable in variables), *emptied)):
        if column.nothing_of is not None:
            yield Finding("rate_of_nothing", column=column.name, base=column.nothing_of)
        elif column.contents.guessed_cells:
            coded[tuple(sorted(column.contents.guessed))].append(column)
    for codes, found in coded.items():
        cells = sum(column.contents.guessed_cells for column in found)
        yield Finding("missing_codes", codes=list(codes), columns=[column.name for column in found], count=cells)
    for variable in variables:
        column = columns[variable.name]
        for text in getattr(variable, "no_answers", ()):
            unanswered[text].append(variable.name)
        if isinstance(variable, Rating) and column.contents.is_worded:
            worded[variable.labels].append(variable.name)
            if len(slips := variable.unseen(column.contents.source.cells)):
                texts = slips.unique().sort().to_list()
                yield Finding("off_scale_texts", column=variable.name, count=len(slips), texts=texts[:3])
        if isinstance(variable, Cycle) and Sign.TYPED not in column.signs:
            yield Finding("cycle", column=variable.name, period=variable.period)
        if isinstance(variable, Category) and has_many_levels(column):
            share = 1 - sum(level_counts(column).values()) / column.contents.filled
            count = column.contents.source.cells.drop_nulls().n_unique()
            yield Finding("many_levels", column=variable.name, count=count, kept=len(variable.levels), pooled=share)
    for labels, names in worded.items():
        yield Finding("worded_ratings", columns=names, answers=list(labels))
    if unanswered:
        names = list(dict.fromkeys(name for found in unanswered.values() for name in found))
        yield Finding("no_answers", texts=sorted(unanswered), columns=names)
    if logged := [v.name for v in variables if isinstance(v, Number) and v.log_offset is not None]:
        yield Finding("logged", columns=logged)
    if durations := [v.name for v in variables if columns[v.name].contents.source.cells.dtype == pl.Duration]:
        yield Finding("durations", columns=durations)
