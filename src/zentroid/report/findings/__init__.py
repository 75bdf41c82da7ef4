"""Findings in words, each with the option that overrides it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from zentroid.findings import Finding
from zentroid.report.findings import audit, change, judgement, reading, rollup, sql, steering  # noqa: F401  (they fill WORDINGS)
from zentroid.report.findings.wording import WORDINGS, Case, Note, Rank
from zentroid.report.language import Language

_MOST_OF_A_CODE = 10  # a wide table can have the same finding for hundreds of columns


def word(finding: Finding, language: Language) -> str:
    return str(_note(finding, language))


def alerts(findings: Iterable[Finding], language: Language) -> list[Note]:
    """The cautions that nobody should miss."""
    return _notes(findings, language, Rank.ALERT)


def cautions(findings: Iterable[Finding], language: Language) -> list[Note]:
    return _notes(findings, language, Rank.ALERT, Rank.CAUTION)


def steps(findings: Sequence[Finding], language: Language, set_aside: Mapping[str, str] | None = None) -> list[Note]:
    """What was done to the data. The columns that were set aside, for whatever reason, make one note."""
    codes = [finding.code for finding in findings]
    place = codes.index("set_aside") if "set_aside" in codes else len(codes)
    before, after = findings[:place], [finding for finding in findings[place:] if finding.code != "set_aside"]
    columns = [audit.not_clustered(set_aside, language)] if set_aside else []
    return [*_notes(before, language, Rank.STEP), *columns, *_notes(after, language, Rank.STEP)]


def _note(finding: Finding, language: Language) -> Note:
    if finding.code not in WORDINGS:
        return Note(f"{finding.code}: {finding.values}", rank=Rank.CAUTION)
    rank, wording = WORDINGS[finding.code]
    note = wording(Case(finding, language))
    return replace(note, rank=rank) if note.rank is None else note


def _notes(findings: Iterable[Finding], language: Language, *ranks: Rank) -> list[Note]:
    by_code: dict[str, list[Note]] = {}
    for finding in findings:
        if (note := _note(finding, language)).rank in ranks:
            by_code.setdefault(finding.code, []).append(note)
    notes = []
    for alike in sorted(by_code.values(), key=lambda alike: alike[0].rank or 0):
        if len(alike) > _MOST_OF_A_CODE + 1:
            more = language.gettext("There are {count} more of this kind.", count=len(alike) - _MOST_OF_A_CODE)
            alike[_MOST_OF_A_CODE:] = [Note(more)]
        notes += alike
    return notes
