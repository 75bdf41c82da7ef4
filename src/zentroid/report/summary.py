"""What the groups are and why they matter, in a few sentences for a reader who did not run the analysis."""

import math
import re
from collections.abc import Iterator

from zentroid.analysis.profile.records import Measure, Outcome, Profile
from zentroid.model.variables import Cycle
from zentroid.report.language import Language
from zentroid.report.subject import Subject

TELLING = 0.2  # a descriptor's strength, from which it is worth a mention
_MOST_OUTCOMES = 3  # that get a sentence
_AMOUNT = re.compile(
    r"(?i)revenue|sales|amount|spend|monetary|profit|margin|charges|cost|umsatz|betrag|erlös|gewinn|kosten"
)


def headline(subject: Subject) -> str:
    result, _ = subject.result, subject.language.gettext
    values = {"count": subject.grouped, "units": subject.units, "k": result.k}
    if result.k == 1:
        return _("{count} {units} in one group", **values)
    if result.verdict == "separated":
        return _("{count} {units} fall into {k} groups", **values)
    return _("{count} {units}, divided into {k} groups", **values)


def lead(subject: Subject) -> list[str]:
    """What the outcomes say or, without any, in what the groups differ."""
    if subject.result.k == 1:
        return []
    outcomes = leading_outcomes(subject)[:_MOST_OUTCOMES]
    return [_outcome(subject, outcome) for outcome in outcomes] or list(_differences(subject))


def leading_outcomes(subject: Subject) -> list[Outcome]:
    """One for each column. Of a category it is the level in which the groups differ most, and of two the rarer."""
    by_column: dict[str, list[Outcome]] = {}
    for outcome in subject.result.outcomes:
        by_column.setdefault(outcome.measure.column, []).append(outcome)
    return [max(own, key=lambda o: (round(o.measure.separation, 9), -o.measure.overall)) for own in by_column.values()]


def adds_up(subject: Subject, outcome: Outcome) -> bool:
    """Whether the groups' shares of the column's total mean anything."""
    is_quantity = (
        outcome.measure.level is not None or subject.profiles[outcome.measure.column].variable.type == "number"
    )
    return is_quantity and outcome.measure.overall > 0 and all(map(math.isfinite, outcome.shares.values()))


def telling_descriptors(subject: Subject) -> list[Profile]:
    """Those in which the groups differ clearly, strongest first."""
    found = [p for p in subject.result.descriptors if p.like is None and p.strength >= TELLING and _is_marked(p)]
    return sorted(found, key=lambda profile: -profile.strength)


def most_unequal(profile: Profile) -> Measure:
    return max(profile.headlines, key=lambda measure: (round(measure.separation, 9), -measure.overall))


def extremes(subject: Subject, measure: Measure) -> str:
    """Where a measure is lowest and highest."""
    known = {number: value for number, value in measure.values.items() if math.isfinite(value)}
    low, high = min(known, key=known.__getitem__), max(known, key=known.__getitem__)
    values = {"column": subject.mention(measure), "low": low, "high": high}
    values |= {"least": subject.amount(measure, known[low]), "most": subject.amount(measure, known[high])}
    if measure.level is not None:
        return subject.language.gettext(
            "{column} ranges from {least} in group {low} to {most} in group {high}.", **values
        )
    return subject.language.gettext(
        "The mean of {column} ranges from {least} in group {low} to {most} in group {high}.", **values
    )


def assigned_later(subject: Subject) -> str:
    return subject.language.ngettext(
        "One row was assigned after the fit. It counts in all figures but those of the clustered columns.",
        "{count} rows were assigned after the fit. They count in all figures but those of the clustered columns.",
        subject.assigned,
    )


def _outcome(subject: Subject, outcome: Outcome) -> str:
    measure, _ = outcome.measure, subject.language.gettext
    profile = next(profile for profile in subject.result.outcome_profiles if profile.column == measure.column)
    if isinstance(profile.variable, Cycle):
        return _("The table shows the mean of {column} on its cycle.", column=subject.mention(measure))
    if not _is_marked(profile):
        column = subject.language.quoted(subject.labels[measure.column].text)
        return _("In {column}, no group differs from the rest by more than chance.", column=column)
    top = max(outcome.shares, key=lambda number: outcome.shares[number] - subject.shares[number])
    is_amount = measure.level is None and _AMOUNT.search(measure.column) and adds_up(subject, outcome)
    if not is_amount or not 1.25 * subject.shares[top] <= outcome.shares[top] <= 1:
        return extremes(subject, measure)
    return _(
        "Group {number} has {size:.0%} of the {units} and {share:.0%} of the total of {column}.",
        number=top,
        size=subject.shares[top],
        units=subject.units,
        share=outcome.shares[top],
        column=subject.mention(measure),
    )


def _differences(subject: Subject) -> Iterator[str]:
    result, labels, _ = subject.result, subject.labels, subject.language.gettext
    if result.curves is not None:
        first, *_between, last = (labels[column].short for column in result.curves.series.columns)
        yield _("The groups differ in their curves from {first:q} to {last:q}.", first=first, last=last)
    elif len(result.columns) <= 4:
        yield _(
            "The groups were formed on {columns:q}.",
            columns=_fitting([labels[c.name].short for c in result.columns], 4, 400),
        )
    else:
        leading = [labels[column].short for column in dict.fromkeys(measure.column for measure in result.telling)]
        yield _(
            "The groups were formed on {count} columns, and differ above all in {columns:q}.",
            count=len(result.columns),
            columns=_fitting(leading, 3, 110),
        )
    if others := [labels[profile.column].short for profile in telling_descriptors(subject)]:
        yield subject.language.ngettext(
            "They also differ in {columns:q}, which played no part in forming them.",
            "They also differ in {columns:q}, although these played no part in forming them.",
            len(others := _fitting(others, 3, 70)),
            columns=others,
        )


def _fitting(texts: list[str], most: int, characters: int) -> list[str]:
    """The first few, and at least one."""
    return next(texts[:n] for n in range(most, 0, -1) if n == 1 or sum(map(len, texts[:n])) <= characters)


def _is_marked(profile: Profile) -> bool:
    return any(any(measure.marks.values()) for measure in profile.measures)


def unplaced(outliers: int, ungrouped: int, language: Language) -> list[str]:
    """About new rows that fit no group."""
    far = language.ngettext(
        "One row lies far from every group. It has its nearest group and is marked as an outlier.",
        "{count} rows lie far from every group. They have their nearest group and are marked as outliers.",
        outliers,
    )
    blank = language.ngettext(
        "One row has no value to go by, and so no group.",
        "{count} rows have no value to go by, and so no group.",
        ungrouped,
    )
    return [far] * bool(outliers) + [blank] * bool(ungrouped)
