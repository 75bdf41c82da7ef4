"""Whether there are groups, in words that never sound like a discovery where there is none."""

from typing import NamedTuple

from zentroid.report.subject import Subject


class Verdict(NamedTuple):
    headline: str  # a sentence without its full stop
    meaning: str


def verdict(subject: Subject) -> Verdict:
    result, _ = subject.result, subject.language.gettext
    if result.k == 1:
        return Verdict(
            _("The rows were not divided"),
            _("With these settings there is a single group, so the figures describe the table as a whole."),
        )
    if result.verdict == "separated":
        return _separated(subject)
    if any(finding.code == "other_groups" for finding in result.findings):
        return Verdict(
            _("These {k} segments are not separated, though the data has groups that are", k=result.k),
            _(
                "With the settings that were given, the borders run through dense regions instead of along the gaps. "
                "The segments can organise work, but they are not the data’s own groups."
            ),
        )
    if result.verdict == "reproducible":
        return Verdict(
            _("No separated groups found: the {k} segments divide a continuum", k=result.k),
            _(
                "Resamples of the table give much the same division, so it is a reproducible way to organise the rows. "
                "But the segments run into one another without gaps: their borders are drawn rather than discovered."
            ),
        )
    return Verdict(
        _("No separated groups found"),
        _(
            "No gaps were found, and resamples of the table are divided differently. The {k} segments given here "
            "are one of many equally good divisions: they can organise work, but they are not a finding.",
            k=result.k,
        ),
    )


def _separated(subject: Subject) -> Verdict:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    apart = [group.number for group in result.groups if group.apart]
    if len(apart) == result.k:
        return Verdict(
            _("The rows fall into {k} separate groups", k=result.k),
            _("The data thins out between them, so the groups are in the data and not a product of the method."),
        )
    if not apart:
        return Verdict(
            _("The rows fall into {k} groups, with gaps between some of them", k=result.k),
            _(
                "The data thins out in places, so its structure is real. But each group touches at least one other, "
                "and there the border is drawn rather than discovered."
            ),
        )
    return Verdict(
        language.ngettext(
            "The rows fall into {k} groups, one of which stands apart",
            "The rows fall into {k} groups, {count} of which stand apart",
            len(apart),
            k=result.k,
        ),
        language.ngettext(
            "The data thins out around group {groups}.",
            "The data thins out around groups {groups}.",
            len(apart),
            groups=apart,
        )
        + " "
        + _(
            "The borders of groups {groups} are less clear.",
            groups=[group.number for group in result.groups if not group.apart],
        ),
    )
