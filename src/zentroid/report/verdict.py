"""Whether there are groups, in one sentence that never sounds like a discovery where there is none."""

from typing import NamedTuple

from zentroid.report.subject import Subject


class Verdict(NamedTuple):
    label: str  # a few words, without a full stop
    sentence: str

    def __str__(self) -> str:
        return f"{self.label}. {self.sentence}"


def verdict(subject: Subject) -> Verdict:
    result, _ = subject.result, subject.language.gettext
    if result.k == 1:
        return Verdict(
            _("Not divided"),
            _("With these settings there is a single group, so the figures describe the table as a whole."),
        )
    if result.verdict == "separated":
        return _separated(subject)
    if any(finding.code == "other_groups" for finding in result.findings):
        return Verdict(
            _("Not the data’s own groups"),
            _("The data has groups with gaps between them, but these borders run through dense regions instead."),
        )
    if result.verdict == "reproducible":
        return Verdict(
            _("A reproducible division"),
            _(
                "Much the same groups come back in resamples of the table, but they run into one another without "
                "gaps, so their borders are drawn rather than discovered."
            ),
        )
    return Verdict(
        _("One division of many"),
        _(
            "The data has no gaps and resamples divide it differently, so these groups can organise work but are "
            "not a finding."
        ),
    )


def _separated(subject: Subject) -> Verdict:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    apart = [group.number for group in result.groups if group.apart]
    if len(apart) == result.k:
        return Verdict(
            _("Clearly separated"),
            _("The data thins out between the groups, so they are in the data and not a product of the method."),
        )
    if not apart:
        sentence = _("There are real gaps between some of the groups, but each runs into at least one other.")
    else:
        sentence = language.ngettext(
            "Group {groups} stands clearly apart, while the borders between the others are less sharp.",
            "Groups {groups} stand clearly apart, while the borders of the others are less sharp.",
            len(apart),
            groups=apart,
        )
    return Verdict(_("Partly separated"), sentence)
