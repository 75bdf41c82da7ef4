"""Findings in words, each with the option that overrides it."""

from collections.abc import Iterable

from zentroid.findings import Finding
from zentroid.report.findings import audit, change, judgement, reading  # noqa: F401  (they fill WORDINGS)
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


def steps(findings: Iterable[Finding], language: Language) -> list[Note]:
    """What was done to the data."""
    return _notes(findings, language, Rank.STEP)


def _note(finding: Finding, language: Language) -> Note:
    if finding.code not in WORDINGS:
        return Note(f"{finding.code}: {finding.values}")
    return WORDINGS[finding.code][1](Case(finding, language))


def _rank(code: str) -> Rank:
    return WORDINGS[code][0] if code in WORDINGS else Rank.CAUTION


def _notes(findings: Iterable[Finding], language: Language, *ranks: Rank) -> list[Note]:
    by_code: dict[str, list[Finding]] = {}
    for finding in findings:
        if _rank(finding.code) in ranks:
            by_code.setdefault(finding.code, []).append(finding)
    notes = []
    for code in sorted(by_code, key=_rank):
        alike = by_code[code]
        shown = alike if len(alike) <= _MOST_OF_A_CODE + 1 else alike[:_MOST_OF_A_CODE]
        notes += [_note(finding, language) for finding in shown]
        if len(shown) < len(alike):
            notes.append(Note(language.gettext("There are {count} more of this kind.", count=len(alike) - len(shown))))
    return notes
