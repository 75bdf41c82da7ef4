"""A card for each column: its distribution, role and type."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from zentroid.analysis.result import Result
from zentroid.model.variables import OTHER, Cycle, Flag
from zentroid.report.findings.audit import REASONS
from zentroid.report.labels import clipped
from zentroid.report.language import later
from zentroid.report.subject import Subject
from zentroid.report.workbench.records import Outline

MOST_CARDS = 160
ROLES = {"cluster": later("forms groups"), "describe": later("describes"), "outcome": later("outcome")}
TYPES = {
    "number": later("numeric"),
    "rating": later("rating"),
    "category": later("category"),
    "key": later("identifier"),
    "cycle:24": later("hour of the day"),
    "cycle:7": later("day of the week"),
    "cycle:12": later("month"),
    "cycle:360": later("angle"),
}
# What a clustered column was taken for, by its type.
_KINDS = {
    "number": later("measurement"),
    "rating": later("answer on a scale"),
    "category": later("has few levels"),
    "cycle": later("cyclic"),
}


@dataclass(frozen=True)
class ColumnCard:
    column: str
    title: str
    heights: list[float]  # 0..1
    values: str
    reason: str
    role: str
    roles: dict[str, str]
    type: str
    types: dict[str, str]


def matching(result: Result, columns: Sequence[str], search: str) -> list[str]:
    """Those whose name or label holds the search, or any of its parts between commas."""
    parts = [part.strip() for part in search.casefold().split(",") if part.strip()] or [""]
    texts = {name: f"{name} {result.titles.get(name, '')}".casefold() for name in columns}
    return [name for name, text in texts.items() if any(part in text for part in parts)]


def left_out(subject: Subject, found: int) -> str:
    _ = subject.language.gettext
    if found > MOST_CARDS:
        return _("{count} more. Search for them by name.", count=found - MOST_CARDS)
    return "" if found else _("No column has such a name.")


def tally(subject: Subject) -> str:
    used = len(subject.result.columns)
    return subject.language.gettext("{used} of {count} used", used=used, count=used + len(subject.result.set_aside))


def changed_types(subject: Subject) -> list[str]:
    """Those that the user has set, each with its column."""
    given, _ = subject.result.options.types or {}, subject.language.gettext
    return [f"{column}: {_(TYPES[kind]) if kind in TYPES else kind}" for column, kind in given.items()]


def role_of(result: Result, column: str) -> str:
    if column not in result.set_aside:
        return "cluster"
    return "outcome" if any(profile.column == column for profile in result.outcome_profiles) else "describe"


def card(subject: Subject, outline: Outline, guessed: Mapping[str, str]) -> ColumnCard:
    """`guessed` are the reasons for which columns were set aside before the user chose any."""
    result, column, _ = subject.result, outline.column, subject.language.gettext
    roles = {role: _(words) for role, words in ROLES.items()}
    if column not in result.types:
        roles["describe"] = _("not used")
    reason = result.set_aside.get(column)
    reason = guessed.get(column, reason) if reason == "not_chosen" else reason
    kind, types = _type(subject, column, reason), {kind: _(words) for kind, words in TYPES.items()}
    types.setdefault(kind, kind or "–")
    return ColumnCard(
        column,
        clipped(" · ".join(filter(None, [column, result.titles.get(column)])), 120),
        [count / max(1, *outline.counts) for count in outline.counts],
        _values(subject, outline),
        _reason(subject, column, reason, guessed),
        role_of(result, column),
        roles,
        kind,
        types,
    )


def _type(subject: Subject, column: str, reason: str | None) -> str:
    profile = subject.profiles.get(column)
    if profile and isinstance(profile.variable, Cycle):
        return f"cycle:{profile.variable.period:g}"
    given = (subject.result.options.types or {}).get(column)
    return given or subject.result.types.get(column) or ("key" if reason in ("key", "running_number") else "")


def _reason(subject: Subject, column: str, reason: str | None, guessed: Mapping[str, str]) -> str:
    result, _ = subject.result, subject.language.gettext
    if reason in ("text", "flag", "code"):  # the report names just the type, which the card shows anyway
        return _("measurements have priority")
    if reason is not None:
        return _("left out by you") if reason == "not_chosen" else _(REASONS[reason])
    clustered = next(each for each in result.columns if each.name == column)
    words = _("added by you") if column in guessed else _(_KINDS[result.types[column]])
    return f"{words}, {_('on a log scale')}" if clustered.logged else words


def _values(subject: Subject, outline: Outline) -> str:
    language, _ = subject.language, subject.language.gettext
    profile = subject.profiles.get(outline.column)
    if outline.ends:
        is_year = 1800 < outline.ends[0] <= outline.ends[1] < 2200
        ends = (
            f"{x:.0f}" if is_year else language.significant(x) if x % 1 else language.number(x) for x in outline.ends
        )
        words = language.between(*ends)
    elif profile and isinstance(profile.variable, Flag):
        words = _("no, yes")
    else:
        words = clipped(", ".join(_("other") if text == OTHER else text for text in outline.texts), 80)
    missing = _("{share:.0%} missing", share=outline.missing) if outline.missing else ""
    return " · ".join(filter(None, [missing, words]))
